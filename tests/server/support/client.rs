//! The generated clients, with a short method for each common call.

use snakepit::v1::arcade_service_client::ArcadeServiceClient;
use snakepit::v1::feed_service_client::FeedServiceClient;
use snakepit::v1::game_service_client::GameServiceClient;
use snakepit::v1::leaderboard_service_client::LeaderboardServiceClient;
use snakepit::v1::match_service_client::MatchServiceClient;
use snakepit::v1::user_service_client::UserServiceClient;
use snakepit::v1::*;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_types::StatusExt;

use crate::with;

#[derive(Clone)]
pub struct Bearer(Option<String>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(secret) = &self.0 {
            request
                .metadata_mut()
                .insert("authorization", format!("Bearer {secret}").parse().unwrap());
        }
        Ok(request)
    }
}

#[derive(Clone)]
pub struct Client {
    pub channel: Channel,
    pub(super) bearer: Bearer,
}

impl Client {
    pub fn over(channel: Channel) -> Self {
        Self { channel, bearer: Bearer(None) }
    }

    /// A connection of its own, made when it is first used and again whenever it breaks.
    pub fn to(url: &str) -> Self {
        Self::over(Endpoint::from_shared(url.to_owned()).unwrap().connect_lazy())
    }

    pub fn bearing(&self, secret: &str) -> Self {
        Self { channel: self.channel.clone(), bearer: Bearer(Some(secret.into())) }
    }

    pub fn games(&self) -> GameServiceClient<InterceptedService<Channel, Bearer>> {
        GameServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub fn arcade(&self) -> ArcadeServiceClient<InterceptedService<Channel, Bearer>> {
        ArcadeServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub fn feed(&self) -> FeedServiceClient<InterceptedService<Channel, Bearer>> {
        FeedServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub fn users(&self) -> UserServiceClient<InterceptedService<Channel, Bearer>> {
        UserServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub fn matches(&self) -> MatchServiceClient<InterceptedService<Channel, Bearer>> {
        MatchServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    pub fn leaderboards(&self) -> LeaderboardServiceClient<InterceptedService<Channel, Bearer>> {
        LeaderboardServiceClient::with_interceptor(self.channel.clone(), self.bearer.clone())
    }

    /// Sends these bytes as a call's message. Gives the error if the call is refused outright.
    pub async fn send(&self, method: &str, message: &[u8]) -> Result<(), Status> {
        let framed = [&[0][..], &(message.len() as u32).to_be_bytes(), message].concat();
        let request = http::Request::post(format!("http://localhost/snakepit.v1.{method}"))
            .header("content-type", "application/grpc");
        let request = request
            .body(tonic::body::Body::new(http_body_util::Full::new(bytes::Bytes::from(framed))))
            .unwrap();
        let service = InterceptedService::new(self.channel.clone(), self.bearer.clone());
        let response = tower::ServiceExt::oneshot(service, request).await.unwrap();
        Status::from_header_map(response.headers()).map_or(Ok(()), Err)
    }

    pub async fn is_serving(&self) -> bool {
        let checked =
            HealthClient::new(self.channel.clone()).check(HealthCheckRequest::default()).await;
        checked.unwrap().into_inner().status() == ServingStatus::Serving
    }

    pub async fn create(&self, request: CreateGameRequest) -> String {
        self.games().create_game(request).await.ok_reply().game_id
    }

    pub async fn try_hold(
        &self,
        id: &str,
        player_id: i32,
        request_id: &str,
    ) -> Result<HoldDiceResponse, Status> {
        let request =
            with!(HoldDiceRequest { game_id: id.into(), player_id, request_id: request_id.into() });
        self.games().hold_dice(request).await.map(Response::into_inner)
    }

    pub async fn try_roll(
        &self,
        id: &str,
        player_id: i32,
        request_id: &str,
    ) -> Result<RollDiceAndMoveResponse, Status> {
        let request = with!(RollDiceAndMoveRequest {
            game_id: id.into(),
            player_id,
            request_id: request_id.into()
        });
        self.games().roll_dice_and_move(request).await.map(Response::into_inner)
    }

    pub async fn hold(&self, id: &str, player: i32) -> HoldDiceResponse {
        self.try_hold(id, player, "").await.unwrap()
    }

    pub async fn roll(&self, id: &str, player: i32) -> RollDiceAndMoveResponse {
        self.try_roll(id, player, "").await.unwrap()
    }

    /// Holds and rolls, both of which must succeed.
    pub async fn turn(&self, id: &str, player: i32) -> RollDiceAndMoveResponse {
        assert_eq!(self.hold(id, player).await.refusal(), Refusal::Unspecified);
        let rolled = self.roll(id, player).await;
        assert_eq!(rolled.success, Some(true), "{rolled:?}");
        rolled
    }

    pub async fn try_get(&self, id: &str) -> Result<Game, Status> {
        Ok(self
            .games()
            .get_game(GetGameRequest { game_id: id.into() })
            .await?
            .into_inner()
            .game
            .unwrap())
    }

    pub async fn get(&self, id: &str) -> Game {
        self.try_get(id).await.unwrap()
    }

    pub async fn list(&self) -> Vec<GameSummary> {
        self.games().list_games(with!(ListGamesRequest { page_size: 1_000 })).await.ok_reply().games
    }

    pub async fn join(&self, id: &str, player: NewPlayer) -> Result<JoinGameResponse, Status> {
        self.games()
            .join_game(with!(JoinGameRequest { game_id: id.into(), player: Some(player) }))
            .await
            .map(Response::into_inner)
    }

    pub async fn start(&self, id: &str) -> Result<GameEvent, Status> {
        Ok(self
            .games()
            .start_game(with!(StartGameRequest { game_id: id.into() }))
            .await?
            .into_inner()
            .event
            .unwrap())
    }

    pub async fn leave(&self, id: &str, player: i32) -> Result<GameEvent, Status> {
        let request = with!(LeaveGameRequest { game_id: id.into(), player_id: Some(player) });
        Ok(self.games().leave_game(request).await?.into_inner().event.unwrap())
    }

    pub async fn cancel(&self, id: &str) -> Result<GameEvent, Status> {
        Ok(self
            .games()
            .cancel_game(with!(CancelGameRequest { game_id: id.into() }))
            .await?
            .into_inner()
            .event
            .unwrap())
    }

    pub async fn end_game(&self, id: &str, request_id: &str) -> Result<GameEvent, Status> {
        let request = EndGameRequest { game_id: id.into(), request_id: request_id.into() };
        Ok(self.games().end_game(request).await?.into_inner().event.unwrap())
    }

    pub async fn set_capacity(
        &self,
        id: &str,
        cell: i32,
        capacity: Option<i32>,
    ) -> Result<GameEvent, Status> {
        let request = with!(SetCellCapacityRequest { game_id: id.into(), cell, capacity });
        Ok(self.games().set_cell_capacity(request).await?.into_inner().event.unwrap())
    }

    pub async fn try_watch(
        &self,
        id: &str,
        after_sequence: Option<u32>,
    ) -> Result<Watcher, Status> {
        Ok(Watcher(
            self.games()
                .watch_game(WatchGameRequest {
                    game_id: id.into(),
                    after_sequence,
                    ..Default::default()
                })
                .await?
                .into_inner(),
        ))
    }

    pub async fn watch(&self, id: &str, after: u32) -> Watcher {
        self.try_watch(id, Some(after)).await.unwrap()
    }

    /// Every event so far.
    pub async fn history(&self, id: &str) -> Vec<GameEvent> {
        let newest = self.get(id).await.sequence;
        self.watch(id, 0).await.take(newest).await
    }

    pub async fn create_snake(&self, settings: SnakeSettings) -> String {
        let request =
            with!(CreateSnakeGameRequest { settings: Some(settings), seed: "snakepit".into() });
        self.arcade().create_snake_game(request).await.ok_reply().game_id
    }

    pub async fn running_snake(&self, settings: SnakeSettings) -> String {
        let id = self.create_snake(settings).await;
        self.start_snake(&id).await.unwrap();
        id
    }

    pub async fn start_snake(&self, id: &str) -> Result<SnakeGame, Status> {
        Ok(self
            .arcade()
            .start_snake_game(with!(StartSnakeGameRequest { game_id: id.into() }))
            .await?
            .into_inner()
            .game
            .unwrap())
    }

    pub async fn pause_snake(&self, id: &str) -> Result<SnakeGame, Status> {
        Ok(self
            .arcade()
            .pause_snake_game(with!(PauseSnakeGameRequest { game_id: id.into() }))
            .await?
            .into_inner()
            .game
            .unwrap())
    }

    pub async fn end_snake(&self, id: &str) -> Result<SnakeGame, Status> {
        Ok(self
            .arcade()
            .end_snake_game(EndSnakeGameRequest { game_id: id.into() })
            .await?
            .into_inner()
            .game
            .unwrap())
    }

    pub async fn steer(&self, id: &str, direction: Direction) -> Result<u32, Status> {
        let request = with!(SteerSnakeRequest { game_id: id.into(), direction: direction.into() });
        Ok(self.arcade().steer_snake(request).await?.into_inner().tick)
    }

    pub async fn tick(
        &self,
        id: &str,
        count: i32,
        direction: Direction,
    ) -> Result<SnakeGame, Status> {
        let request =
            with!(TickSnakeGameRequest { game_id: id.into(), count, direction: direction.into() });
        Ok(self.arcade().tick_snake_game(request).await?.into_inner().game.unwrap())
    }

    pub async fn try_snake(&self, id: &str) -> Result<SnakeGame, Status> {
        Ok(self
            .arcade()
            .get_snake_game(GetSnakeGameRequest { game_id: id.into() })
            .await?
            .into_inner()
            .game
            .unwrap())
    }

    pub async fn snake(&self, id: &str) -> SnakeGame {
        self.try_snake(id).await.unwrap()
    }

    pub async fn list_snakes(&self, status: SnakeStatus) -> Vec<SnakeGameSummary> {
        self.arcade()
            .list_snake_games(with!(ListSnakeGamesRequest { status: status.into() }))
            .await
            .ok_reply()
            .games
    }

    pub async fn replay(&self, id: &str) -> Result<SnakeReplay, Status> {
        Ok(self
            .arcade()
            .get_snake_replay(GetSnakeReplayRequest { game_id: id.into() })
            .await?
            .into_inner()
            .replay
            .unwrap())
    }

    pub async fn watch_snake(&self, id: &str) -> SnakeWatcher {
        SnakeWatcher(
            self.arcade()
                .watch_snake_game(WatchSnakeGameRequest {
                    game_id: id.into(),
                    ..Default::default()
                })
                .await
                .ok_reply(),
        )
    }
}

pub struct Watcher(pub Streaming<WatchGameResponse>);

impl Watcher {
    /// `None` at the stream's end.
    pub async fn try_next(&mut self) -> Result<Option<GameEvent>, Status> {
        Ok(self.0.message().await?.map(|response| match response.update {
            Some(watch_game_response::Update::Event(event)) => event,
            other => panic!("expected an event, got {other:?}"),
        }))
    }

    pub async fn next(&mut self) -> GameEvent {
        self.try_next().await.unwrap().expect("the stream ended")
    }

    pub async fn take(&mut self, count: u32) -> Vec<GameEvent> {
        let mut events = Vec::new();
        for _ in 0..count {
            events.push(self.next().await);
        }
        events
    }

    pub async fn until_the_end(mut self) -> Vec<GameEvent> {
        let mut events = Vec::new();
        while let Some(event) = self.try_next().await.unwrap() {
            events.push(event);
        }
        events
    }
}

pub struct SnakeWatcher(pub Streaming<WatchSnakeGameResponse>);

impl SnakeWatcher {
    pub async fn next(&mut self) -> Option<watch_snake_game_response::Update> {
        self.0.message().await.unwrap().map(|response| response.update.unwrap())
    }

    pub async fn step(&mut self) -> SnakeStep {
        match self.next().await {
            Some(watch_snake_game_response::Update::Step(step)) => step,
            other => panic!("expected a step, got {other:?}"),
        }
    }

    pub async fn snapshot(&mut self) -> SnakeGame {
        match self.next().await {
            Some(watch_snake_game_response::Update::Snapshot(game)) => game,
            other => panic!("expected a snapshot, got {other:?}"),
        }
    }
}

pub trait Answered<T> {
    fn ok_reply(self) -> T;
}

impl<T> Answered<T> for Result<Response<T>, Status> {
    #[track_caller]
    fn ok_reply(self) -> T {
        self.unwrap().into_inner()
    }
}

pub trait Failed {
    /// The call must have failed with this code and this reason.
    fn failed(self, code: Code, reason: &str) -> Status;
    /// The call must have failed for exactly these fields. Gives the message.
    fn invalid(self, fields: &[&str]) -> String;
}

impl<T> Failed for Result<T, Status> {
    #[track_caller]
    fn failed(self, code: Code, reason: &str) -> Status {
        let Err(status) = self else { panic!("expected {reason}, but the call succeeded") };
        let info = status
            .get_details_error_info()
            .unwrap_or_else(|| panic!("expected {reason}, got {status}"));
        assert_eq!(
            (status.code(), info.domain.as_str(), info.reason.as_str()),
            (code, "snakepit", reason),
            "{}",
            status.message()
        );
        status
    }

    #[track_caller]
    fn invalid(self, fields: &[&str]) -> String {
        let status = self.failed(Code::InvalidArgument, "INVALID_FIELD");
        let violations = status.get_details_bad_request().unwrap().field_violations;
        assert_eq!(
            violations.iter().map(|violation| violation.field.as_str()).collect::<Vec<_>>(),
            fields,
            "{}",
            status.message()
        );
        status.message().into()
    }
}
