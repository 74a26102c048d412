//! The handlers of `GameService`: parse, call the engine, convert.

use std::mem::take;
use std::sync::Arc;

use prost::Message;
use tonic::{Request, Response};

use super::access::{Need, Principal};
use super::handlers::{Handlers, Replies, Reply, game_id, replies};
use super::tokens::Role;
use crate::codec::enum_field;
use crate::codec::ladders::request;
use crate::codec::record::{self, Caller};
use crate::engine::ladders::Answer;
use crate::engine::{Call, Error, PageRequest};
use crate::rules::ladders::{Command, Game, PlayerId, Sequence};
use crate::rules::violations::Violations;
use crate::v1;
use crate::v1::game_event::Kind;

const HOST: Need = Need::Token(Role::Host);

/// A call on one game, less its other fields.
struct Envelope<'a> {
    principal: Principal<'a>,
    /// The RPC's name. It is part of stored fingerprints, so it never changes.
    name: &'static str,
    game_id: String,
    request_id: String,
    need: Need,
    caller: Caller,
}

/// Takes the two ids out of a request, which leaves the fields that its fingerprint is taken of.
macro_rules! envelope {
    ($principal:ident, $name:literal, $asked:ident, $need:expr, $caller:expr) => {
        Envelope {
            principal: $principal,
            name: $name,
            game_id: take(&mut $asked.game_id),
            request_id: take(&mut $asked.request_id),
            need: $need,
            caller: $caller,
        }
    };
}

/// The answer to a hold or a roll.
type Turn = v1::RollDiceAndMoveResponse;

impl Handlers {
    /// Returns the game's token key too.
    async fn play(
        &self,
        Envelope { principal, name, game_id: id, request_id, need, caller }: Envelope<'_>,
        fields: &impl Message,
        command: impl FnOnce(&Game) -> Result<Command, Violations>,
    ) -> Result<(Answer, Option<[u8; 32]>), Error> {
        let mut violations = Violations::default();
        let request = record::Request::new(&request_id, name, fields, caller, &mut violations);
        let mut token_key = None;
        let answer = self.engine.ladders.act(game_id(&id)?, |ladders, secrets| {
            let grant = principal
                .may(need, secrets, |id| ladders.game.active_player(PlayerId(id)).is_some())?;
            let command = violations
                .merge(command(&ladders.game))
                .filter(|_| violations.is_empty())
                .ok_or(violations)?;
            token_key = secrets.token_key;
            Ok(Call { grant, command, request })
        });
        Ok((answer.await?, token_key))
    }

    async fn take_turn(
        &self,
        envelope: Envelope<'_>,
        fields: &impl Message,
        command: Command,
    ) -> Result<Turn, Error> {
        let answer = match self.play(envelope, fields, |_| Ok(command)).await {
            Err(Error::GameNotFound) => {
                return Ok(Turn {
                    success: Some(false),
                    refusal: v1::Refusal::GameNotFound.into(),
                    ..Turn::default()
                });
            }
            answer => answer?.0,
        };
        Ok(match answer {
            Answer::Event(event) => {
                let v1::GameEvent { sequence, holder_id, outcome, kind, .. } =
                    Arc::unwrap_or_clone(event);
                let r#move = if let Some(Kind::Moved(moved)) = kind { Some(moved) } else { None };
                Turn { success: Some(true), refusal: 0, holder_id, sequence, r#move, outcome }
            }
            Answer::Unchanged { refusal, holder_id, sequence, outcome } => Turn {
                success: Some(refusal.is_none()),
                refusal: refusal.unwrap_or_default().into(),
                holder_id,
                sequence,
                r#move: None,
                outcome,
            },
        })
    }
}

fn event((answer, _): (Answer, Option<[u8; 32]>)) -> Option<v1::GameEvent> {
    match answer {
        Answer::Event(event) => Some(Arc::unwrap_or_clone(event)),
        Answer::Unchanged { .. } => None,
    }
}

#[tonic::async_trait]
impl v1::game_service_server::GameService for Handlers {
    type WatchGameStream = Replies<v1::WatchGameResponse>;

    async fn create_game(
        &self,
        request: Request<v1::CreateGameRequest>,
    ) -> Reply<v1::CreateGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let created = self.engine.ladders.create(asked, principal.may_create()?).await?;
        let game =
            if let Some(Kind::Created(game)) = created.creation.kind { Some(*game) } else { None };
        let key = created.secrets.token_key.as_ref();
        let people = game
            .iter()
            .flat_map(|game| &game.players)
            .filter(|player| key.is_some() && !player.bot);
        Ok(Response::new(v1::CreateGameResponse {
            game_id: created.id.to_string(),
            player_tokens: people
                .map(|player| (player.player_id, Role::Player(player.player_id).token(key)))
                .collect(),
            host_token: Role::Host.token(key),
            game,
        }))
    }

    async fn hold_dice(
        &self,
        request: Request<v1::HoldDiceRequest>,
    ) -> Reply<v1::HoldDiceResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let id = asked.player_id;
        let envelope = envelope!(
            principal,
            "HoldDice",
            asked,
            Need::Token(Role::Player(id)),
            Caller::Player(id)
        );
        let hold =
            Command::Hold { player: PlayerId(id), if_sequence: asked.if_sequence.map(Sequence) };
        let Turn { success, refusal, holder_id, sequence, .. } =
            self.take_turn(envelope, &asked, hold).await?;
        Ok(Response::new(v1::HoldDiceResponse { success, refusal, holder_id, sequence }))
    }

    async fn roll_dice_and_move(
        &self,
        request: Request<v1::RollDiceAndMoveRequest>,
    ) -> Reply<v1::RollDiceAndMoveResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let id = asked.player_id;
        let envelope = envelope!(
            principal,
            "RollDiceAndMove",
            asked,
            Need::Token(Role::Player(id)),
            Caller::Player(id)
        );
        let roll =
            Command::Roll { player: PlayerId(id), if_sequence: asked.if_sequence.map(Sequence) };
        Ok(Response::new(self.take_turn(envelope, &asked, roll).await?))
    }

    async fn watch_game(
        &self,
        request: Request<v1::WatchGameRequest>,
    ) -> Reply<Self::WatchGameStream> {
        let (principal, asked) = self.access.authenticate(request);
        let updates =
            self.engine.ladders.watch(game_id(&asked.game_id)?, asked.after_sequence, |secrets| {
                principal.may_look(secrets)
            });
        Ok(replies(updates.await?, |update| v1::WatchGameResponse { update: Some(update) }))
    }

    async fn get_game(&self, request: Request<v1::GetGameRequest>) -> Reply<v1::GetGameResponse> {
        let (principal, asked) = self.access.authenticate(request);
        let game = self.engine.ladders.read(game_id(&asked.game_id)?, |ladders, secrets| {
            principal.may_look(secrets).map(|()| ladders.snapshot())
        });
        Ok(Response::new(v1::GetGameResponse { game: Some(game.await?) }))
    }

    async fn list_games(
        &self,
        request: Request<v1::ListGamesRequest>,
    ) -> Reply<v1::ListGamesResponse> {
        let (principal, asked) = self.access.authenticate(request);
        principal.may_list()?;
        let mut violations = Violations::default();
        let status = enum_field::<v1::GameStatus>("status", asked.status, &mut violations).into();
        let page = PageRequest { size: asked.page_size, token: &asked.page_token, status };
        let item = |game_id, status, summary| v1::GameSummary { game_id, status, ..summary };
        let (games, next_page_token) = self.engine.ladders.list(page, violations, item).await?;
        Ok(Response::new(v1::ListGamesResponse { games, next_page_token }))
    }

    async fn join_game(
        &self,
        request: Request<v1::JoinGameRequest>,
    ) -> Reply<v1::JoinGameResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let need = if asked.player.as_ref().is_some_and(|player| player.bot) {
            HOST
        } else {
            Need::GameId
        };
        let envelope = envelope!(principal, "JoinGame", asked, need, Caller::Newcomer);
        let played = self.play(envelope, &asked, |_| request::join(asked.clone())).await?;
        let key = played.1;
        let v1::GameEvent { sequence, kind, .. } = event(played).unwrap_or_default();
        let player = if let Some(Kind::Joined(player)) = kind { Some(player) } else { None };
        let person = player.as_ref().filter(|player| !player.bot);
        let player_token = person
            .map(|player| Role::Player(player.player_id).token(key.as_ref()))
            .unwrap_or_default();
        Ok(Response::new(v1::JoinGameResponse { player, player_token, sequence }))
    }

    async fn start_game(
        &self,
        request: Request<v1::StartGameRequest>,
    ) -> Reply<v1::StartGameResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let envelope = envelope!(principal, "StartGame", asked, HOST, Caller::Host);
        let event = event(self.play(envelope, &asked, |_| Ok(Command::Start)).await?);
        Ok(Response::new(v1::StartGameResponse { event }))
    }

    async fn leave_game(
        &self,
        request: Request<v1::LeaveGameRequest>,
    ) -> Reply<v1::LeaveGameResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let id = asked.player_id;
        let envelope = envelope!(
            principal,
            "LeaveGame",
            asked,
            Need::PlayerOrHost(id),
            id.map_or(Caller::Host, Caller::Player)
        );
        let event = event(self.play(envelope, &asked, |_| request::leave(&asked)).await?);
        Ok(Response::new(v1::LeaveGameResponse { event }))
    }

    async fn cancel_game(
        &self,
        request: Request<v1::CancelGameRequest>,
    ) -> Reply<v1::CancelGameResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let envelope = envelope!(principal, "CancelGame", asked, HOST, Caller::Host);
        let event = event(self.play(envelope, &asked, |_| Ok(Command::Cancel)).await?);
        Ok(Response::new(v1::CancelGameResponse { event }))
    }

    async fn set_cell_capacity(
        &self,
        request: Request<v1::SetCellCapacityRequest>,
    ) -> Reply<v1::SetCellCapacityResponse> {
        let (principal, mut asked) = self.access.authenticate(request);
        let envelope = envelope!(principal, "SetCellCapacity", asked, HOST, Caller::Host);
        let event = event(
            self.play(envelope, &asked, |game| request::set_capacity(&asked, &game.board)).await?,
        );
        Ok(Response::new(v1::SetCellCapacityResponse { event }))
    }

    async fn analyze_board(
        &self,
        request: Request<v1::AnalyzeBoardRequest>,
    ) -> Reply<v1::AnalyzeBoardResponse> {
        let (principal, asked) = self.access.authenticate(request);
        principal.may_create()?;
        Ok(Response::new(self.engine.ladders.analyze(asked).await?))
    }
}
