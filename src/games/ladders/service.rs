//! `GameService`: each RPC's policy, and its handler.

use std::sync::Arc;

use super::codec::request::{self, ANALYSIS_LISTS, NEW_GAME_LISTS};
use super::codec::show;
use super::error::Error;
use super::game::{Ladders, Output};
use super::rules::{Command, analyze};
use super::watch::watch;
use crate::common::budget::Account;
use crate::engine::{self, Creation, Engine, Registry, Requester};
use crate::transport::{Call, Caller, Permission, Responses, Role, Service, service};
use crate::v1::game_event::Kind;
use crate::v1::*;

type Result<T, E = Error> = std::result::Result<T, E>;

/// What a new game's answer can add to its request: the defaults and tokens of every seat.
const SEATS_BYTES: usize = 32 << 10;

service! {
    impl game_service_server::GameService for Handlers as GameServiceServer;

    hold_dice(HoldDiceRequest) -> HoldDiceResponse: Change(|r| Caller::player(r.player_id));
    roll_dice_and_move(RollDiceAndMoveRequest) -> RollDiceAndMoveResponse: Change(|r| Caller::player(r.player_id));
    create_game(CreateGameRequest) -> CreateGameResponse: Create, lists NEW_GAME_LISTS, adds SEATS_BYTES;
    watch_game(WatchGameRequest) -> Responses<WatchGameResponse> as WatchGameStream: Read;
    get_game(GetGameRequest) -> GetGameResponse: Read;
    list_games(ListGamesRequest) -> ListGamesResponse: List;
    join_game(JoinGameRequest) -> JoinGameResponse: Change(joiner);
    start_game(StartGameRequest) -> StartGameResponse: Change(|_| Caller::HOST);
    leave_game(LeaveGameRequest) -> LeaveGameResponse: Change(leaver);
    cancel_game(CancelGameRequest) -> CancelGameResponse: Change(|_| Caller::HOST);
    set_cell_capacity(SetCellCapacityRequest) -> SetCellCapacityResponse: Change(|_| Caller::HOST);
    analyze_board(AnalyzeBoardRequest) -> AnalyzeBoardResponse: Compute, lists ANALYSIS_LISTS;
}

/// Whoever sees a game may take a seat, but only the host may seat a bot.
fn joiner(request: &JoinGameRequest) -> Caller {
    let bot = request.player.as_ref().is_some_and(|player| player.bot);
    Caller { requester: Requester::Newcomer, ..if bot { Caller::HOST } else { Caller::VIEWER } }
}

fn leaver(request: &LeaveGameRequest) -> Caller {
    let permission = Permission::PlayerOrHost(request.player_id);
    Caller { permission, ..request.player_id.map_or(Caller::HOST, Caller::player) }
}

pub fn service(engine: &Engine) -> Service {
    Handlers { games: engine.register() }.into()
}

struct Handlers {
    games: Arc<Registry<Ladders>>,
}

impl Handlers {
    async fn hold_dice(&self, call: Call, request: HoldDiceRequest) -> Result<HoldDiceResponse> {
        let RollDiceAndMoveResponse { success, refusal, holder_id, sequence, .. } =
            turn(self.games.act(call, |_| Ok(request::hold(&request))).await)?;
        Ok(HoldDiceResponse { success, refusal, holder_id, sequence })
    }

    async fn roll_dice_and_move(
        &self,
        call: Call,
        request: RollDiceAndMoveRequest,
    ) -> Result<RollDiceAndMoveResponse> {
        turn(self.games.act(call, |_| Ok(request::roll(&request))).await)
    }

    async fn create_game(
        &self,
        creation: Creation,
        request: CreateGameRequest,
    ) -> Result<CreateGameResponse> {
        let (key, now) = (creation.key, self.games.shared.clock.now());
        let (game, secrets) = request::new_game(request, creation, now)?;
        let opening = |id, secrets: &_| show::created(Ladders::new(id, game, secrets).snapshot());
        let created = self.games.create(key, secrets, opening).await?;

        let game =
            if let Some(Kind::Created(game)) = created.opening.kind { Some(*game) } else { None };
        let key = created.secrets.token_key.as_ref();
        let people = (game.iter().flat_map(|game| &game.players))
            .filter(|player| key.is_some() && !player.bot);
        Ok(CreateGameResponse {
            game_id: created.id.to_string(),
            player_tokens: people
                .map(|player| (player.player_id, Role::Player(player.player_id).token(key)))
                .collect(),
            host_token: Role::Host.token(key),
            game,
        })
    }

    async fn watch_game(
        &self,
        call: Call,
        request: WatchGameRequest,
    ) -> Result<Responses<WatchGameResponse>> {
        watch(Arc::clone(&self.games), call, request.after_sequence).await
    }

    async fn get_game(&self, call: Call, _: GetGameRequest) -> Result<GetGameResponse> {
        Ok(GetGameResponse { game: Some(self.games.read(call, Ladders::snapshot).await?) })
    }

    async fn list_games(&self, request: ListGamesRequest) -> Result<ListGamesResponse> {
        let item = |game_id, status, summary| GameSummary { game_id, status, ..summary };
        let (games, next_page_token) = self.games.list(request::page(request), item).await?;
        Ok(ListGamesResponse { games, next_page_token })
    }

    async fn join_game(&self, call: Call, request: JoinGameRequest) -> Result<JoinGameResponse> {
        let mut key = None;
        let joining = self.games.act(call, |ladders| {
            key = ladders.token_key;
            request::join(request)
        });
        let GameEvent { sequence, kind, .. } = joining.await?.event().unwrap_or_default();
        let player = if let Some(Kind::Joined(player)) = kind { Some(player) } else { None };
        let person = player.as_ref().filter(|player| !player.bot);
        let token = person.map(|player| Role::Player(player.player_id).token(key.as_ref()));
        Ok(JoinGameResponse { player, player_token: token.unwrap_or_default(), sequence })
    }

    async fn start_game(&self, call: Call, _: StartGameRequest) -> Result<StartGameResponse> {
        let output = self.games.act(call, |_| Ok(Command::Start)).await?;
        Ok(StartGameResponse { event: output.event() })
    }

    async fn leave_game(&self, call: Call, request: LeaveGameRequest) -> Result<LeaveGameResponse> {
        let output = self.games.act(call, |_| request::leave(&request)).await?;
        Ok(LeaveGameResponse { event: output.event() })
    }

    async fn cancel_game(&self, call: Call, _: CancelGameRequest) -> Result<CancelGameResponse> {
        let output = self.games.act(call, |_| Ok(Command::Cancel)).await?;
        Ok(CancelGameResponse { event: output.event() })
    }

    async fn set_cell_capacity(
        &self,
        call: Call,
        request: SetCellCapacityRequest,
    ) -> Result<SetCellCapacityResponse> {
        let parse = |ladders: &Ladders| request::set_capacity(&request, &ladders.game.board);
        Ok(SetCellCapacityResponse { event: self.games.act(call, parse).await?.event() })
    }

    async fn analyze_board(
        &self,
        account: Account,
        request: AnalyzeBoardRequest,
    ) -> Result<AnalyzeBoardResponse, engine::Error> {
        self.games.shared.check_running()?;
        let (board, movement, start) = request::analysis(request)?;
        let worker = self.games.shared.workers.admit(account)?;
        worker.run(move || show::analysis(analyze(&board, movement, start))).await
    }
}

/// The answer to a hold or a roll, for which even a missing game is a plain refusal.
fn turn(output: Result<Output>) -> Result<RollDiceAndMoveResponse> {
    Ok(match output {
        Ok(Output::Event(event)) => {
            let GameEvent { sequence, holder_id, outcome, kind, .. } = Arc::unwrap_or_clone(event);
            let r#move = if let Some(Kind::Moved(moved)) = kind { Some(moved) } else { None };
            let success = Some(true);
            RollDiceAndMoveResponse { success, refusal: 0, holder_id, sequence, r#move, outcome }
        }
        Ok(Output::Unchanged { refusal, holder_id, sequence, outcome }) => {
            RollDiceAndMoveResponse {
                success: Some(refusal.is_none()),
                refusal: refusal.unwrap_or_default().into(),
                holder_id,
                sequence,
                r#move: None,
                outcome,
            }
        }
        Err(Error::Engine(engine::Error::GameNotFound)) => RollDiceAndMoveResponse {
            success: Some(false),
            refusal: Refusal::GameNotFound.into(),
            ..RollDiceAndMoveResponse::default()
        },
        Err(error) => return Err(error),
    })
}
