//! `GameService`: each RPC's policy, and its handler.

use std::sync::Arc;
use std::time::Duration;
use tokio::time::timeout;

use super::codec::request::{self, ANALYSIS_LISTS, NEW_GAME_LISTS, PAGE_LISTS};
use super::codec::{Draft, show};
use super::error::Error;
use super::game::Command::{End, Join, Play, Press};
use super::game::{Ladders, Output};
use super::presses::Verdict;
use super::rules::Command;
use super::seating::successors;
use super::watch::watch;
use super::{board_file, join_code};
use crate::common::budget::{Budget, Limit};
use crate::common::draws::Seed;
use crate::common::ids::GameId;
use crate::engine::{self, Creation, IdempotencyKey, Recalled, Registries, Registry, Sender, tags};
use crate::store::Aliased;
use crate::transport::{Admitted, Call, Permission, Principal, Responses, Role, service};
use crate::v1::game_event::Kind;
use crate::v1::*;

type Result<T, E = Error> = std::result::Result<T, E>;

/// What a new game's answer can add to its request: the defaults and tokens of every seat.
const SEATS_BYTES: usize = 32 << 10;
/// Presses that wait for a window to close count here, and not among the calls.
const MAX_IN_WINDOWS: usize = 65_536;
const IN_WINDOWS: Limit = Limit { name: "in_windows", message: "too many presses are waiting" };
/// There are a billion join codes, so even one more draw is rare.
const MAX_REDRAWS: u8 = 8;
/// How long a press waits for its verdict. Only a store that cannot take the verdict makes it so
/// late.
const VERDICT_WITHIN: Duration = Duration::from_secs(10);

service! {
    impl game_service_server::GameService for Handlers as GameServiceServer;

    hold_dice(HoldDiceRequest) -> HoldDiceResponse: Turn(|r| Permission::player(r.player_id));
    roll_dice_and_move(RollDiceAndMoveRequest) -> RollDiceAndMoveResponse: Turn(|r| Permission::player(r.player_id));
    create_game(CreateGameRequest) -> CreateGameResponse: Create, lists NEW_GAME_LISTS, adds SEATS_BYTES;
    watch_game(WatchGameRequest) -> Responses<WatchGameResponse> as WatchGameStream: Read(|r| r.player_id.map_or(Permission::View, Permission::player));
    get_game(GetGameRequest) -> GetGameResponse: Read;
    list_games(ListGamesRequest) -> ListGamesResponse: List, lists PAGE_LISTS;
    join_game(JoinGameRequest) -> JoinGameResponse: Change(joiner);
    start_game(StartGameRequest) -> StartGameResponse: Change(|_| Permission::Start);
    leave_game(LeaveGameRequest) -> LeaveGameResponse: Change(|r| Permission::PlayerOrHost(r.player_id));
    cancel_game(CancelGameRequest) -> CancelGameResponse: Change(|_| Permission::HOST);
    end_game(EndGameRequest) -> EndGameResponse: Change(|_| Permission::HOST);
    ask_question(AskQuestionRequest) -> AskQuestionResponse: Change(|_| Permission::HOST);
    judge_answer(JudgeAnswerRequest) -> JudgeAnswerResponse: Change(|_| Permission::HOST);
    find_game(FindGameRequest) -> FindGameResponse: Lookup;
    set_cell_capacity(SetCellCapacityRequest) -> SetCellCapacityResponse: Change(|_| Permission::HOST);
    delete_game(DeleteGameRequest) -> DeleteGameResponse: Trusted, at Owner;
    analyze_board(AnalyzeBoardRequest) -> AnalyzeBoardResponse: Compute, lists ANALYSIS_LISTS;
    read_board_file(ReadBoardFileRequest) -> ReadBoardFileResponse: Compute;
}

/// Only the host may seat a bot.
fn joiner(request: &JoinGameRequest) -> Permission {
    let bot = request.player.as_ref().is_some_and(|player| player.bot);
    if bot { Permission::HOST } else { Permission::Join }
}

pub struct Handlers {
    games: Arc<Registry<Ladders>>,
    every_kind: Registries,
    in_windows: Budget,
}

impl Handlers {
    pub fn new(games: Arc<Registry<Ladders>>, every_kind: Registries) -> Arc<Self> {
        let in_windows = games.shared.budget(&IN_WINDOWS, MAX_IN_WINDOWS);
        Arc::new(Self { games, every_kind, in_windows })
    }

    async fn hold_dice(&self, call: Call, request: HoldDiceRequest) -> Result<HoldDiceResponse> {
        let admitted = Arc::clone(&call.authorizer.admitted);
        let arrived = self.games.shared.clock.now();
        match self.games.act(call, |_| Ok(Press(request::hold(&request, arrived)?))).await {
            Ok(Output::InWindow(verdict)) => Box::pin(self.wait(verdict, admitted)).await,
            Ok(Output::Unchanged(answer, _)) => Ok(answer),
            other => {
                let RollDiceAndMoveResponse { success, refusal, holder_id, sequence, .. } =
                    turn(other)?;
                Ok(HoldDiceResponse { success, refusal, holder_id, sequence, wait: None })
            }
        }
    }

    /// Waits for the window's verdict, and meanwhile counts in `in_windows` and not among the
    /// calls. If that limit is reached it stays among the calls, since the press is in the window
    /// and can no longer be refused.
    async fn wait(&self, verdict: Verdict, admitted: Arc<Admitted>) -> Result<HoldDiceResponse> {
        admitted.release_lane();
        let permit = self.in_windows.take(admitted.principal.account, 1);
        let _waiting = permit.map(|permit| (permit, admitted.suspend()));
        let answer = timeout(VERDICT_WITHIN, verdict).await.ok().and_then(Result::ok);
        let lost =
            || self.games.shared.check_running().err().unwrap_or(engine::Error::StoreUnavailable);
        Ok(answer.ok_or_else(lost)?)
    }

    async fn roll_dice_and_move(
        &self,
        call: Call,
        request: RollDiceAndMoveRequest,
    ) -> Result<RollDiceAndMoveResponse> {
        turn(self.games.act(call, |_| Ok(Play(request::roll(&request)))).await)
    }

    async fn create_game(
        &self,
        creation: Creation,
        request: CreateGameRequest,
    ) -> Result<CreateGameResponse> {
        request::check_access(&request, &creation.sender)?;
        let (sender, key) = (creation.sender.clone(), creation.key);
        let now = self.games.shared.clock.now();
        let draft = request::new_game(request, creation, now, &self.games.shared.random)?;
        let created = match (draft.drawn(&self.games.shared).await, key) {
            (Ok(draft), _) => self.store(&sender, draft, key).await?,
            // A retry whose own board fails must still get the game that an earlier attempt made.
            (Err(error), Some(key)) => {
                self.games.recall(tags::request::<Ladders>(&key), &key, 0).await?.ok_or(error)?
            }
            (Err(error), None) => return Err(error.into()),
        };

        let game = if let Some(Kind::Created(game)) = created.first_fact.kind {
            Some(*game)
        } else {
            None
        };
        let key = created.secrets.token_key.as_ref();
        let people = (game.iter().flat_map(|game| &game.players))
            .filter(|player| key.is_some() && !player.bot);
        Ok(CreateGameResponse {
            game_id: created.id.to_string(),
            player_tokens: people
                .map(|player| (player.player_id, Role::Player(player.player_id).token(key)))
                .collect(),
            // Not by `key_of_host`, or a retry would give a dismissed host a token that works.
            host_token: Role::Host.token(key),
            game,
        })
    }

    /// Stores a new game, with another join code for as long as its own is taken.
    async fn store(
        &self,
        sender: &Sender,
        mut draft: Draft,
        key: Option<IdempotencyKey>,
    ) -> Result<Recalled<Ladders>, engine::Error> {
        let mut redraws = if draft.metadata.join_code.is_empty() { 0 } else { MAX_REDRAWS };
        loop {
            match self
                .games
                .create(sender, key, draft.secrets.clone(), |id| draft.first_fact(id))
                .await
            {
                Err(engine::Error::LostRace) if redraws > 0 => {
                    draft.metadata.join_code = join_code::draw(&self.games.shared.random);
                    redraws -= 1;
                }
                created => return created,
            }
        }
    }

    async fn watch_game(
        &self,
        call: Call,
        request: WatchGameRequest,
    ) -> Result<Responses<WatchGameResponse>> {
        watch(Arc::clone(&self.games), call, request).await
    }

    async fn get_game(&self, call: Call, _: GetGameRequest) -> Result<GetGameResponse> {
        let (id, game) =
            self.games.read(&call, |ladders, _| (ladders.id, ladders.snapshot())).await?;
        let rematch = match game.status() {
            GameStatus::Over => self.games.newest(successors(id)).await?,
            _ => None,
        };
        let rematch_game_id = rematch.map(|rematch| rematch.id.to_string()).unwrap_or_default();
        Ok(GetGameResponse { game: Some(game), rematch_game_id })
    }

    async fn list_games(
        &self,
        caller: Principal,
        request: ListGamesRequest,
    ) -> Result<ListGamesResponse> {
        let with_players = request.with_players;
        let item = |game_id, status, summary: GameSummary| {
            let players = if with_players { summary.players } else { Vec::new() };
            GameSummary { game_id, status, players, ..summary }
        };
        let (games, next_page_token) =
            self.games.list(&caller.sender(), request::page(request), item).await?;
        Ok(ListGamesResponse { games, next_page_token })
    }

    async fn join_game(&self, call: Call, request: JoinGameRequest) -> Result<JoinGameResponse> {
        let (sender, mut key) = (call.sender.clone(), None);
        let player = request::joiner(request, &sender);
        let user = player.as_ref().map(|player| player.user.clone()).unwrap_or_default();
        let admit = async || self.games.shared.admit(sender.user.as_deref(), &[&user]).await;
        let admitted = admit().await;
        let joining = self.games.act(call, |ladders| {
            key = ladders.token_key;
            Ok(Join(player?, admitted))
        });
        let joined = joining.await;
        // The race may have been with a ban.
        if let Err(Error::Engine(engine::Error::LostRace)) = joined {
            admit().await?;
        }
        let GameEvent { sequence, kind, .. } = joined?.event().unwrap_or_default();
        let player = if let Some(Kind::Joined(player)) = kind { Some(player) } else { None };
        let person = player.as_ref().filter(|player| !player.bot);
        let token = person.map(|player| Role::Player(player.player_id).token(key.as_ref()));
        Ok(JoinGameResponse { player, player_token: token.unwrap_or_default(), sequence })
    }

    async fn start_game(&self, call: Call, _: StartGameRequest) -> Result<StartGameResponse> {
        let output = self.games.act(call, |_| Ok(Play(Command::Start))).await?;
        Ok(StartGameResponse { event: output.event() })
    }

    async fn leave_game(&self, call: Call, request: LeaveGameRequest) -> Result<LeaveGameResponse> {
        let output = self.games.act(call, |_| Ok(Play(request::leave(&request)?))).await?;
        Ok(LeaveGameResponse { event: output.event() })
    }

    async fn cancel_game(&self, call: Call, _: CancelGameRequest) -> Result<CancelGameResponse> {
        let output = self.games.act(call, |_| Ok(Play(Command::Cancel))).await?;
        Ok(CancelGameResponse { event: output.event() })
    }

    async fn end_game(&self, call: Call, _: EndGameRequest) -> Result<EndGameResponse> {
        let end = End { is_trusted: call.sender.is_trusted() };
        Ok(EndGameResponse { event: self.games.act(call, |_| Ok(end)).await?.event() })
    }

    async fn ask_question(
        &self,
        call: Call,
        request: AskQuestionRequest,
    ) -> Result<AskQuestionResponse> {
        let output = self.games.act(call, |_| Ok(Play(request::ask(request)?))).await?;
        Ok(AskQuestionResponse { event: output.event() })
    }

    async fn judge_answer(
        &self,
        call: Call,
        request: JudgeAnswerRequest,
    ) -> Result<JudgeAnswerResponse> {
        let output = self.games.act(call, |_| Ok(Play(request::judge(&request)?))).await?;
        Ok(JudgeAnswerResponse { event: output.event() })
    }

    async fn find_game(&self, request: FindGameRequest) -> Result<FindGameResponse> {
        let shared = &self.games.shared;
        shared.check_running()?;
        let code = join_code::parse(&request.join_code).ok_or(Error::NotAJoinCode)?;
        let names = Vec::from_iter(join_code::alias(&code));
        match shared.read(shared.store.resolve(&names).await)?.pop().flatten() {
            Some(Aliased::Record { id, .. }) => Ok(FindGameResponse { game_id: id.to_string() }),
            Some(Aliased::Deleted) | None => Err(Error::JoinCodeNotFound),
        }
    }

    async fn set_cell_capacity(
        &self,
        call: Call,
        request: SetCellCapacityRequest,
    ) -> Result<SetCellCapacityResponse> {
        let parse =
            |ladders: &Ladders| Ok(Play(request::set_capacity(&request, &ladders.game.board)?));
        Ok(SetCellCapacityResponse { event: self.games.act(call, parse).await?.event() })
    }

    async fn delete_game(&self, request: DeleteGameRequest) -> Result<DeleteGameResponse> {
        if let Some(id) = GameId::parse(&request.game_id) {
            self.every_kind.delete(&self.games.shared, id).await?;
        }
        Ok(DeleteGameResponse {})
    }

    async fn analyze_board(
        &self,
        caller: Principal,
        request: AnalyzeBoardRequest,
    ) -> Result<AnalyzeBoardResponse, engine::Error> {
        self.games.shared.check_running()?;
        let analyze = request::analysis(request)?;
        let worker = self.games.shared.workers.enqueue(caller.account)?;
        let seed = Seed::random(self.games.shared.random.draw());
        Ok(worker.run(move || analyze(seed).map(show::analysis)).await??)
    }

    async fn read_board_file(
        &self,
        caller: Principal,
        request: ReadBoardFileRequest,
    ) -> Result<ReadBoardFileResponse, engine::Error> {
        self.games.shared.check_running()?;
        let worker = self.games.shared.workers.enqueue(caller.account)?;
        Ok(worker.run(move || board_file::answer(&request)).await??)
    }
}

/// The answer to a hold or a roll, for which even a missing game is a plain refusal.
fn turn(output: Result<Output>) -> Result<RollDiceAndMoveResponse> {
    Ok(match output {
        Ok(Output::Event(event)) => {
            let GameEvent { sequence, holder_id, outcome, kind, .. } = *event;
            let r#move = if let Some(Kind::Moved(moved)) = kind { Some(moved) } else { None };
            let success = Some(true);
            RollDiceAndMoveResponse { success, refusal: 0, holder_id, sequence, r#move, outcome }
        }
        Ok(Output::Unchanged(
            HoldDiceResponse { success, refusal, holder_id, sequence, .. },
            outcome,
        )) => {
            RollDiceAndMoveResponse { success, refusal, holder_id, sequence, r#move: None, outcome }
        }
        Ok(Output::InWindow(_) | Output::Seated(_) | Output::Done) => {
            return Err(engine::Error::bug("a hold or a roll gave another command's output").into());
        }
        Err(Error::Engine(engine::Error::GameNotFound)) => RollDiceAndMoveResponse {
            success: Some(false),
            refusal: Refusal::GameNotFound.into(),
            ..RollDiceAndMoveResponse::default()
        },
        Err(error) => return Err(error),
    })
}
