//! `ArcadeService`: each RPC's policy, and its handler.

use std::sync::Arc;

use super::codec::request::{self, NEW_GAME_LISTS, PAGE_LISTS, REPLAY_LISTS};
use super::codec::show;
use super::error::Error;
use super::game::Snake;
use super::replays::Replays;
use super::rules::Command;
use super::watch::watch;
use crate::common::ids::GameId;
use crate::engine::{self, Creation, Registry};
use crate::transport::{Call, Permission, Principal, Responses, Role, service};
use crate::v1::*;

type Result<T, E = Error> = std::result::Result<T, E>;

/// The one player, who is the host too.
pub const ROLE: Role = Role::Player(1);
const PLAYER: Permission = Permission::Token(ROLE);
/// The snapshot of the largest board, with every cell taken.
const SNAPSHOT_BYTES: usize = 80 << 10;
/// The longest replay has 250,000 inputs, of up to 47 bytes each in JSON.
const REPLAY_JSON_BYTES: usize = 12 << 20;

service! {
    impl arcade_service_server::ArcadeService for Handlers as ArcadeServiceServer;

    steer_snake(SteerSnakeRequest) -> SteerSnakeResponse: Change(|_| PLAYER);
    tick_snake_game(TickSnakeGameRequest) -> TickSnakeGameResponse: Change(|_| PLAYER), adds SNAPSHOT_BYTES;
    create_snake_game(CreateSnakeGameRequest) -> CreateSnakeGameResponse: Create, lists NEW_GAME_LISTS, adds SNAPSHOT_BYTES;
    start_snake_game(StartSnakeGameRequest) -> StartSnakeGameResponse: Change(|_| PLAYER), adds SNAPSHOT_BYTES;
    pause_snake_game(PauseSnakeGameRequest) -> PauseSnakeGameResponse: Change(|_| PLAYER), adds SNAPSHOT_BYTES;
    end_snake_game(EndSnakeGameRequest) -> EndSnakeGameResponse: Idempotent(|_| PLAYER), adds SNAPSHOT_BYTES;
    get_snake_game(GetSnakeGameRequest) -> GetSnakeGameResponse: Read;
    list_snake_games(ListSnakeGamesRequest) -> ListSnakeGamesResponse: List, lists PAGE_LISTS;
    watch_snake_game(WatchSnakeGameRequest) -> Responses<WatchSnakeGameResponse> as WatchSnakeGameStream: Read;
    get_snake_replay(GetSnakeReplayRequest) -> GetSnakeReplayResponse: Read;
    play_snake_replay(PlaySnakeReplayRequest) -> Responses<PlaySnakeReplayResponse> as PlaySnakeReplayStream: Browse, lists REPLAY_LISTS, json REPLAY_JSON_BYTES;
}

pub struct Handlers {
    games: Arc<Registry<Snake>>,
    replays: Replays,
}

impl Handlers {
    pub fn new(games: Arc<Registry<Snake>>) -> Arc<Self> {
        Arc::new(Self { replays: Replays::new(Arc::clone(&games)), games })
    }

    async fn steer_snake(
        &self,
        call: Call,
        request: SteerSnakeRequest,
    ) -> Result<SteerSnakeResponse> {
        let output = self.games.act(call, |_| Ok(request::steer(&request)?)).await?;
        Ok(SteerSnakeResponse { tick: output.steered_tick })
    }

    async fn tick_snake_game(
        &self,
        call: Call,
        request: TickSnakeGameRequest,
    ) -> Result<TickSnakeGameResponse> {
        let output = self.games.act(call, |_| Ok(request::tick(&request)?)).await?;
        Ok(TickSnakeGameResponse { game: output.game })
    }

    async fn create_snake_game(
        &self,
        creation: Creation,
        request: CreateSnakeGameRequest,
    ) -> Result<CreateSnakeGameResponse, engine::Error> {
        let (sender, key) = (creation.sender.clone(), creation.key);
        let now = self.games.shared.clock.now();
        let (game, metadata, secrets) =
            request::new_game(request, creation, now, &self.games.shared.random)?;
        let first_fact = |id: GameId| show::game(&game, id.to_string(), &metadata);
        let created = self.games.create(&sender, key, secrets, first_fact).await?;
        Ok(CreateSnakeGameResponse {
            game_id: created.id.to_string(),
            game: Some(created.first_fact),
            player_token: ROLE.token(created.secrets.token_key.as_ref()),
        })
    }

    async fn start_snake_game(
        &self,
        call: Call,
        _: StartSnakeGameRequest,
    ) -> Result<StartSnakeGameResponse> {
        let output = self.games.act(call, |_| Ok(Command::Start)).await?;
        Ok(StartSnakeGameResponse { game: output.game })
    }

    async fn pause_snake_game(
        &self,
        call: Call,
        _: PauseSnakeGameRequest,
    ) -> Result<PauseSnakeGameResponse> {
        let output = self.games.act(call, |_| Ok(Command::Pause)).await?;
        Ok(PauseSnakeGameResponse { game: output.game })
    }

    async fn end_snake_game(
        &self,
        call: Call,
        _: EndSnakeGameRequest,
    ) -> Result<EndSnakeGameResponse> {
        let output = self.games.act(call, |_| Ok(Command::End)).await?;
        Ok(EndSnakeGameResponse { game: output.game })
    }

    async fn get_snake_game(
        &self,
        call: Call,
        _: GetSnakeGameRequest,
    ) -> Result<GetSnakeGameResponse> {
        Ok(GetSnakeGameResponse {
            game: Some(self.games.read(&call, |snake, _| snake.snapshot()).await?),
        })
    }

    async fn list_snake_games(
        &self,
        caller: Principal,
        request: ListSnakeGamesRequest,
    ) -> Result<ListSnakeGamesResponse> {
        let item = |game_id, status, summary| SnakeGameSummary { game_id, status, ..summary };
        let (games, next_page_token) =
            self.games.list(&caller.sender(), request::page(request), item).await?;
        Ok(ListSnakeGamesResponse { games, next_page_token })
    }

    async fn watch_snake_game(
        &self,
        call: Call,
        request: WatchSnakeGameRequest,
    ) -> Result<Responses<WatchSnakeGameResponse>> {
        watch(Arc::clone(&self.games), call, request.heartbeats).await
    }

    async fn get_snake_replay(
        &self,
        call: Call,
        _: GetSnakeReplayRequest,
    ) -> Result<GetSnakeReplayResponse> {
        Ok(GetSnakeReplayResponse { replay: Some(show::replay(self.replays.read(call).await?)) })
    }

    async fn play_snake_replay(
        &self,
        caller: Principal,
        request: PlaySnakeReplayRequest,
    ) -> Result<Responses<PlaySnakeReplayResponse>, engine::Error> {
        self.games.shared.check_running()?;
        self.replays.play(caller.account, request::playback(request)?.into())
    }
}
