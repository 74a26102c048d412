//! A program written against `snakepit::pb`, as first released. Every struct literal names every
//! field and every `match` names every case, so it stops compiling if that module ever grows.

#![deny(clippy::wildcard_enum_match_arm)]

use snakepit::pb::arcade_service_client::ArcadeServiceClient;
use snakepit::pb::game_event::Kind;
use snakepit::pb::game_service_client::GameServiceClient;
use snakepit::pb::game_service_server::{GameService, GameServiceServer};
use snakepit::pb::*;
use snakepit::{Config, Server};
use tonic::transport::Channel;
use tonic::{Request, Response, Status, Streaming};
use tonic_types::StatusExt;

/// Implements every method that the service had, by passing it on to a server.
macro_rules! relay {
    ($($method:ident($request:ty) -> $response:ty;)+) => {
        #[tonic::async_trait]
        impl GameService for Relay {
            type WatchGameStream = Streaming<WatchGameResponse>;

            $(async fn $method(&self, call: Request<$request>) -> Result<Response<$response>, Status> {
                self.0.clone().$method(call.into_inner()).await
            })+
        }
    };
}

struct Relay(GameServiceClient<Channel>);

relay! {
    create_game(CreateGameRequest) -> CreateGameResponse;
    hold_dice(HoldDiceRequest) -> HoldDiceResponse;
    roll_dice_and_move(RollDiceAndMoveRequest) -> RollDiceAndMoveResponse;
    watch_game(WatchGameRequest) -> Self::WatchGameStream;
    get_game(GetGameRequest) -> GetGameResponse;
    list_games(ListGamesRequest) -> ListGamesResponse;
    join_game(JoinGameRequest) -> JoinGameResponse;
    start_game(StartGameRequest) -> StartGameResponse;
    leave_game(LeaveGameRequest) -> LeaveGameResponse;
    cancel_game(CancelGameRequest) -> CancelGameResponse;
    set_cell_capacity(SetCellCapacityRequest) -> SetCellCapacityResponse;
    analyze_board(AnalyzeBoardRequest) -> AnalyzeBoardResponse;
}

fn may_press_again(refusal: Refusal) -> bool {
    match refusal {
        Refusal::GameNotStarted
        | Refusal::DiceAlreadyHeld
        | Refusal::DiceNotHeld
        | Refusal::NotTheHolder
        | Refusal::Stale => true,
        Refusal::Unspecified
        | Refusal::GameNotFound
        | Refusal::GameEnded
        | Refusal::PlayerNotInGame => false,
    }
}

fn may_retry(status: &Status) -> bool {
    use ErrorReason::*;
    let reason = status.get_details_error_info().unwrap().reason;
    match ErrorReason::from_str_name(&format!("ERROR_REASON_{reason}")).unwrap() {
        LimitReached | StoreUnavailable | ShuttingDown | OwnerChanged => true,
        Unspecified | InvalidField | BoardUnwinnable | RequestIdReused | GameNotFound
        | PlayerNotInGame | WrongStatus | GameFull | ClockNotManual | SequenceAhead
        | CredentialsNeeded | NotAllowed | GameCorrupt => false,
    }
}

fn narrate(event: GameEvent) -> String {
    let GameEvent {
        sequence: _,
        time: _,
        status: _,
        holder_id: _,
        turn_deadline: _,
        outcome: _,
        kind,
    } = event;
    match kind.unwrap() {
        Kind::Created(game) => format!("{} seat open", game.open_seats),
        Kind::Joined(Player { player_id, name, piece: _, bot: _, position: _, left: _ }) => {
            format!("{name} is {player_id}")
        }
        Kind::DiceHeld(DiceHeld { player_id }) => format!("{player_id} holds"),
        Kind::Moved(moved) => format!("{} rolls {}", moved.player_id, moved.die),
        Kind::Cancelled(GameCancelled {}) => "cancelled".into(),
        other @ (Kind::StartedEarly(_)
        | Kind::TimedOut(_)
        | Kind::Left(_)
        | Kind::CapacityChanged(_)
        | Kind::TurnRestarted(_)) => format!("{other:?}"),
    }
}

#[tokio::test]
async fn it_plays_snakes_and_ladders_through_its_own_implementation_of_the_service() {
    let server = Server::start(Config::in_memory()).await.unwrap();
    let relay = Relay(GameServiceClient::connect(server.url()).await.unwrap());
    let mut games = GameServiceClient::new(GameServiceServer::new(relay));
    let rules = Rules {
        turn_order: TurnOrder::Buzzer.into(),
        default_capacity: 1,
        when_full: WhenFull::Bump.into(),
        overshoot: Overshoot::Bounce.into(),
        chain_jumps: true,
        roll_again_on_six: false,
        turn_timeout: None,
        bot_delay: Some(prost_types::Duration { seconds: 2, nanos: 0 }),
    };
    let create = CreateGameRequest {
        board_size: 6,
        snakes: [(17, 4)].into(),
        ladders: [(6, 15)].into(),
        player_ids: vec![1],
        cell_count: 0,
        players: Vec::new(),
        open_seats: 1,
        rules: Some(rules),
        cell_capacities: [].into(),
        seed: "snakepit".into(),
        require_tokens: false,
        request_id: "create".into(),
    };
    let CreateGameResponse { game_id, game, player_tokens: _, host_token: _ } =
        games.create_game(create).await.unwrap().into_inner();
    assert_eq!(game.unwrap().rules, Some(rules));
    let (id, none) = (|| game_id.clone(), String::new);

    let hold =
        HoldDiceRequest { game_id: id(), player_id: 1, request_id: none(), if_sequence: None };
    assert!(may_press_again(games.hold_dice(hold.clone()).await.unwrap().into_inner().refusal()));
    let player = Some(NewPlayer { player_id: None, name: "Ada".into(), piece: none(), bot: false });
    let join = JoinGameRequest { game_id: id(), player, request_id: none() };
    games.join_game(join.clone()).await.unwrap();
    assert!(!may_retry(&games.join_game(join).await.unwrap_err()));
    assert_eq!(
        games.hold_dice(hold).await.unwrap().into_inner(),
        HoldDiceResponse { success: Some(true), refusal: 0, holder_id: Some(1), sequence: 3 }
    );
    let roll = RollDiceAndMoveRequest {
        game_id: id(),
        player_id: 1,
        request_id: none(),
        if_sequence: Some(3),
    };
    let rolled = games.roll_dice_and_move(roll).await.unwrap().into_inner();
    assert_eq!(rolled.r#move.unwrap().jumps, [Jump { from_cell: 6, to_cell: 15 }]);
    games.cancel_game(CancelGameRequest { game_id: id(), request_id: none() }).await.unwrap();

    let watch = WatchGameRequest { game_id: id(), after_sequence: Some(0) };
    let (mut events, mut story) = (games.watch_game(watch).await.unwrap().into_inner(), Vec::new());
    while let Some(WatchGameResponse { update }) = events.message().await.unwrap() {
        match update.unwrap() {
            watch_game_response::Update::Event(event) => story.push(narrate(event)),
            watch_game_response::Update::Snapshot(game) => panic!("{game:?}"),
        }
    }
    assert_eq!(story, ["1 seat open", "Ada is 2", "1 holds", "1 rolls 6", "cancelled"]);

    let over =
        ListGamesRequest { page_size: 5, page_token: none(), status: GameStatus::Over.into() };
    assert_eq!(games.list_games(over).await.unwrap().into_inner().games[0].game_id, game_id);
}

#[tokio::test]
async fn it_plays_snake() {
    let server = Server::start(Config::in_memory()).await.unwrap();
    let mut arcade = ArcadeServiceClient::connect(server.url()).await.unwrap();
    let settings = SnakeSettings {
        rows: 4,
        columns: 4,
        start: Some(GridCell { row: 2, column: 0 }),
        wrap: false,
        obstacles: Vec::new(),
        food_kinds: Vec::new(),
        manual_clock: true,
        tick_interval: None,
        min_tick_interval: None,
        autopilot: Autopilot::None.into(),
    };
    let create = CreateSnakeGameRequest {
        settings: Some(settings),
        seed: "snakepit".into(),
        require_tokens: false,
        request_id: String::new(),
    };
    let game_id = arcade.create_snake_game(create).await.unwrap().into_inner().game_id;
    let (id, none, up) = (|| game_id.clone(), String::new, Direction::Up.into());

    arcade.start_snake_game(StartSnakeGameRequest { game_id: id() }).await.unwrap();
    arcade.pause_snake_game(PauseSnakeGameRequest { game_id: id() }).await.unwrap();
    let steer = SteerSnakeRequest { game_id: id(), direction: up, request_id: none() };
    let steered = arcade.steer_snake(steer).await.unwrap().into_inner();
    assert_eq!(steered, SteerSnakeResponse { tick: 1 });
    let tick = TickSnakeGameRequest { game_id: id(), count: 9, direction: 0, request_id: none() };
    assert!(!may_retry(&arcade.tick_snake_game(tick.clone()).await.unwrap_err()));
    arcade.start_snake_game(StartSnakeGameRequest { game_id: id() }).await.unwrap();
    let TickSnakeGameResponse { game } = arcade.tick_snake_game(tick).await.unwrap().into_inner();
    assert_eq!(game.map(|game| (game.tick, game.end())), Some((3, SnakeEnd::HitWall)));

    let replay = arcade.get_snake_replay(GetSnakeReplayRequest { game_id: id() }).await.unwrap();
    let SnakeReplay { settings: _, seed, inputs, ticks } = replay.into_inner().replay.unwrap();
    assert_eq!(
        (&*seed, inputs, ticks),
        ("snakepit", vec![SnakeInput { tick: 1, direction: up }], 3)
    );
}
