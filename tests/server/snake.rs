//! Playing Snake on the manual clock, and its replays.

use rand::prelude::*;

use crate::support::*;
use crate::with;

const STRAIGHT: Direction = Direction::Unspecified;

fn manual() -> SnakeSettings {
    with!(SnakeSettings { manual_clock: true })
}

fn cell(row: i32, column: i32) -> GridCell {
    GridCell { row, column }
}

/// Follows a step as the contract says a client should.
fn follow(game: &mut SnakeGame, step: SnakeStep) {
    assert_eq!(step.tick, game.tick + 1);
    game.body.insert(0, step.head.unwrap());
    game.body.truncate(step.length as usize);
    (game.tick, game.direction, game.score) = (step.tick, step.direction, step.score);
    game.food = step.food.or(game.food.take());
    game.tick_interval = step.tick_interval.or(game.tick_interval);
}

/// The steps of a replay, and its last snapshot.
async fn play(client: &Client, replay: SnakeReplay) -> Result<(u32, SnakeGame), Status> {
    use play_snake_replay_response::Update;
    let mut stream = client
        .arcade()
        .play_snake_replay(PlaySnakeReplayRequest { replay: Some(replay) })
        .await?
        .into_inner();
    let Some(Update::Snapshot(mut game)) = stream.message().await?.unwrap().update else {
        panic!("no first snapshot")
    };
    loop {
        match stream.message().await?.unwrap().update.unwrap() {
            Update::Step(step) => follow(&mut game, step),
            Update::Snapshot(last) => {
                assert!(stream.message().await?.is_none());
                assert!(
                    last.body == game.body
                        || matches!(last.end(), SnakeEnd::BoardFull | SnakeEnd::Limit)
                );
                return Ok((game.tick, last));
            }
        }
    }
}

#[tokio::test]
async fn a_game_goes_from_ready_to_over_and_only_then_shows_its_seed() {
    let server = Harness::new().await;
    let id = server.create_snake(manual()).await;
    let ready = server.snake(&id).await;
    let settings = ready.settings.clone().unwrap();
    assert_eq!(
        (ready.status(), ready.direction(), &ready.body[..]),
        (SnakeStatus::Ready, Direction::Right, &[cell(10, 10)][..])
    );
    assert_eq!(
        (settings.rows, settings.tick_interval, settings.min_tick_interval, settings.autopilot()),
        (20, millis(200), millis(40), Autopilot::None)
    );
    assert_eq!(
        settings.food_kinds,
        [FoodKind {
            name: "apple".into(),
            points: Some(10),
            effect: FoodEffect::Grow.into(),
            weight: 1,
            lifetime_ticks: 0
        }]
    );

    let wrong_status =
        |result: Result<SnakeGame, Status>| result.failed(Code::FailedPrecondition, "WRONG_STATUS");
    wrong_status(server.pause_snake(&id).await);
    wrong_status(server.tick(&id, 1, Direction::Up).await);
    server.replay(&id).await.failed(Code::FailedPrecondition, "WRONG_STATUS");
    assert_eq!(server.start_snake(&id).await.unwrap(), server.start_snake(&id).await.unwrap());
    let paused = server.pause_snake(&id).await.unwrap();
    assert_eq!(
        server.pause_snake(&id).await.unwrap(),
        SnakeGame { status: SnakeStatus::Paused.into(), ..ready }
    );
    assert_eq!(paused.randomness.unwrap().seed, "");

    let over = server.end_snake(&id).await.unwrap();
    assert_eq!(
        (over.end(), over.randomness.as_ref().unwrap().seed.as_str()),
        (SnakeEnd::GaveUp, "snakepit")
    );
    assert_eq!(server.end_snake(&id).await.unwrap(), over);
    wrong_status(server.start_snake(&id).await);
    server.steer(&id, Direction::Up).await.failed(Code::FailedPrecondition, "WRONG_STATUS");
    let listed = server.list_snakes(SnakeStatus::Over).await;
    assert_eq!(
        listed,
        [SnakeGameSummary {
            game_id: id,
            status: over.status,
            create_time: over.create_time,
            score: 0,
            end: over.end,
            end_time: listed[0].end_time,
            ..Default::default()
        }]
    );
    assert!(!between(over.create_time, listed[0].end_time).is_zero());
}

#[tokio::test]
async fn each_tick_takes_one_queued_input_and_a_reverse_uses_up_its_tick() {
    let server = Harness::new().await;
    let id = server.running_snake(manual()).await;
    for (tick, direction) in (1..).zip([Direction::Up, Direction::Down, Direction::Left]) {
        assert_eq!(server.steer(&id, direction).await.unwrap(), tick);
    }
    server.evict();
    assert_eq!(server.tick(&id, 4, Direction::Down).await.unwrap().body[0], cell(9, 9));
    let crashed = server.tick(&id, 10_000, STRAIGHT).await.unwrap();
    assert_eq!(
        (crashed.end(), crashed.tick, crashed.body[0]),
        (SnakeEnd::HitWall, 15, cell(19, 9))
    );
}

#[tokio::test]
async fn an_input_is_taken_by_the_tick_that_it_names_or_the_first_free_one_after() {
    use Direction::{Down, Left, Right, Up};
    let server = Harness::new().await;
    let id = server.running_snake(manual()).await;
    server.tick(&id, 2, STRAIGHT).await.unwrap();
    let steer = async |tick: u32, direction: Direction| {
        let (game_id, request_id) = (id.clone(), format!("{tick} {direction:?}"));
        let request = SteerSnakeRequest { game_id, direction: direction.into(), request_id, tick };
        server.arcade().steer_snake(request).await.map(|answer| answer.into_inner().tick)
    };
    // Ahead, passed, taken, into a gap, unset, and as far as may be.
    let inputs =
        [(6, Left, 6), (1, Up, 3), (6, Down, 7), (5, Up, 5), (0, Right, 8), (258, Up, 258)];
    for _ in ["first attempts", "retries"] {
        for (wanted, direction, granted) in inputs {
            assert_eq!(steer(wanted, direction).await.unwrap(), granted);
            server.evict();
        }
    }
    steer(259, Up).await.invalid(&["tick"]);
    let game = server.snake(&id).await;
    assert_eq!(game.queued_ticks, [3, 5, 6, 7, 8, 258]);
    assert_eq!(Vec::from_iter(game.queued()), [Up, Up, Left, Down, Right, Up]);

    let game = server.tick(&id, 4, STRAIGHT).await.unwrap();
    assert_eq!((game.body[0], &game.queued_ticks[..]), (cell(7, 11), &[7, 8, 258][..]));
    server.evict();
    assert_eq!(server.snake(&id).await, game);
}

#[tokio::test]
async fn bad_controls_are_refused_and_change_nothing() {
    let server = Harness::new().await;
    let id = server.running_snake(manual()).await;
    server.steer(&id, STRAIGHT).await.invalid(&["direction"]);
    for count in [-1, 10_001] {
        server.tick(&id, count, Direction::Up).await.invalid(&["count"]);
    }
    for _ in 0..256 {
        server.steer(&id, Direction::Up).await.unwrap();
    }
    server.steer(&id, Direction::Up).await.failed(Code::ResourceExhausted, "LIMIT_REACHED");
    server.tick(&id, 1, Direction::Up).await.failed(Code::ResourceExhausted, "LIMIT_REACHED");
    let game = server.snake(&id).await;
    assert_eq!((game.tick, game.queued.len()), (0, 256));

    let clocked = server
        .create_snake(with!(SnakeSettings { autopilot: Autopilot::ShortestPath.into() }))
        .await;
    server.tick(&clocked, 1, STRAIGHT).await.failed(Code::FailedPrecondition, "CLOCK_NOT_MANUAL");
    server.steer(&clocked, Direction::Up).await.failed(Code::FailedPrecondition, "WRONG_STATUS");
    server
        .try_snake(&server.create(seeded(&[1])).await)
        .await
        .failed(Code::NotFound, "GAME_NOT_FOUND");
}

#[tokio::test]
async fn a_retry_neither_steers_nor_ticks_twice() {
    let server = Harness::new().await;
    let create =
        with!(CreateSnakeGameRequest { settings: Some(manual()), request_id: "create".into() });
    let created = server.arcade().create_snake_game(create.clone()).await.ok_reply();
    let game_id = created.game_id.clone();
    server.start_snake(&game_id).await.unwrap();
    let steer = SteerSnakeRequest {
        game_id: game_id.clone(),
        direction: Direction::Up.into(),
        request_id: "steer".into(),
        tick: 0,
    };
    let tick = with!(TickSnakeGameRequest { game_id, count: 3, request_id: "tick".into() });
    for _ in 0..3 {
        assert_eq!(server.arcade().create_snake_game(create.clone()).await.ok_reply(), created);
        assert_eq!(server.arcade().steer_snake(steer.clone()).await.ok_reply().tick, 1);
        let game = server.arcade().tick_snake_game(tick.clone()).await.ok_reply().game.unwrap();
        assert_eq!((game.tick, game.queued.len()), (3, 0));
        server.evict();
    }
    server
        .arcade()
        .tick_snake_game(TickSnakeGameRequest { count: 4, ..tick })
        .await
        .failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
}

#[tokio::test]
async fn a_retried_start_or_pause_undoes_no_later_call() {
    let server = Harness::new().await;
    let id = server.create_snake(manual()).await;
    let start = async |request_id: &str| {
        let request = StartSnakeGameRequest { game_id: id.clone(), request_id: request_id.into() };
        server.arcade().start_snake_game(request).await.map(|got| got.into_inner().game.unwrap())
    };
    let pause = async || {
        let request = PauseSnakeGameRequest { game_id: id.clone(), request_id: "pause".into() };
        server.arcade().pause_snake_game(request).await.ok_reply().game.unwrap()
    };
    start("start").await.unwrap();
    let paused = pause().await;
    assert_eq!(start("start").await.unwrap(), paused);
    let running = start("resume").await.unwrap();
    server.evict();
    assert_eq!((running.status(), pause().await), (SnakeStatus::Running, running));
    start("pause").await.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
    let over = server.end_snake(&id).await.unwrap();
    assert_eq!(start("resume").await.unwrap(), over);
}

#[tokio::test]
async fn bad_settings_name_their_field_and_create_nothing() {
    type Spoil = fn(&mut SnakeSettings);
    fn food(settings: &mut SnakeSettings) -> &mut FoodKind {
        settings.food_kinds =
            ["apple", "pear"].map(|name| with!(FoodKind { name: name.into() })).into();
        &mut settings.food_kinds[1]
    }
    const FILL: i32 = Autopilot::FillBoard as i32;
    #[rustfmt::skip]
    let cases: &[(&str, &str, Spoil)] = &[
        ("rows", "use 2 to 100", |s| s.rows = 1),
        ("columns", "use 2 to 100", |s| s.columns = 101),
        ("start", "row 20, column 0 is off the board", |s| s.start = Some(cell(20, 0))),
        ("start", "row 10, column 10 is on an obstacle", |s| s.obstacles = vec![cell(10, 10)]),
        ("obstacles[1]", "listed twice", |s| s.obstacles = vec![cell(1, 1); 2]),
        ("obstacles[0]", "off the board", |s| s.obstacles = vec![cell(0, -1)]),
        ("obstacles", "no room", |s| (s.rows, s.columns, s.obstacles) = (2, 2, vec![cell(0, 0), cell(0, 1), cell(1, 0)])),
        ("food_kinds", "at most 16", |s| s.food_kinds = vec![FoodKind::default(); 17]),
        ("food_kinds[1].name", "missing", |s| food(s).name.clear()),
        ("food_kinds[1].name", "missing", |s| food(s).name = " \u{200B}".into()),
        ("food_kinds[1].name", "used twice", |s| food(s).name = "apple".into()),
        ("food_kinds[1].name", "at most 32", |s| food(s).name = "x".repeat(33)),
        ("food_kinds[1].points", "-1000 to 1000", |s| food(s).points = Some(1_001)),
        ("food_kinds[1].weight", "1 to 1000", |s| food(s).weight = -1),
        ("food_kinds[1].lifetime_ticks", "out of range", |s| food(s).lifetime_ticks = -1),
        ("food_kinds[1].effect", "not one of its values", |s| food(s).effect = 9),
        ("tick_interval", "use 10ms to 10s", |s| s.tick_interval = millis(9)),
        ("tick_interval", "whole milliseconds", |s| s.tick_interval = Some(prost_types::Duration { seconds: 1, nanos: 1 })),
        ("min_tick_interval", "use 10ms to 200ms", |s| s.min_tick_interval = millis(201)),
        ("autopilot", "even rows and columns", |s| (s.autopilot, s.rows) = (FILL, 5)),
        ("autopilot", "1,600 cells", |s| (s.autopilot, s.rows) = (FILL, 82)),
        ("autopilot", "without obstacles", |s| (s.autopilot, s.obstacles) = (FILL, vec![cell(0, 0)])),
        ("autopilot", "stays until eaten", |s| { s.autopilot = FILL; food(s).lifetime_ticks = 5 }),
    ];
    let server = Harness::new().await;
    for (field, says, spoil) in cases {
        let mut settings = SnakeSettings::default();
        spoil(&mut settings);
        let refused = server
            .arcade()
            .create_snake_game(with!(CreateSnakeGameRequest { settings: Some(settings) }))
            .await;
        let message = refused.invalid(&[&format!("settings.{field}")]);
        assert!(message.contains(says), "{message}");
    }
    assert_eq!(server.list_snakes(SnakeStatus::Unspecified).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_watcher_follows_every_step_to_a_full_board() {
    let server = Harness::paused().await;
    let id = server
        .create_snake(SnakeSettings {
            rows: 6,
            columns: 6,
            autopilot: Autopilot::FillBoard.into(),
            ..manual()
        })
        .await;
    let mut watcher = server.watch_snake(&id).await;
    assert_eq!(watcher.snapshot().await.status(), SnakeStatus::Ready);
    server.start_snake(&id).await.unwrap();
    let mut game = watcher.snapshot().await;
    let midway = server.tick(&id, 50, STRAIGHT).await.unwrap();
    for _ in 0..50 {
        follow(&mut game, watcher.step().await);
    }
    assert_eq!(game, midway);

    server.tick(&id, 10_000, STRAIGHT).await.unwrap();
    let won = server.snake(&id).await;
    assert_eq!(
        (won.end(), won.body.len(), won.score, &won.food),
        (SnakeEnd::BoardFull, 36, 350, &None)
    );
    while game.tick + 1 < won.tick {
        follow(&mut game, watcher.step().await);
    }
    assert_eq!((watcher.snapshot().await, watcher.next().await), (won, None));
}

#[tokio::test]
async fn a_slow_watcher_skips_to_a_fresh_snapshot() {
    use watch_snake_game_response::Update;
    let server = Harness::new().await;
    let id = server.running_snake(SnakeSettings { wrap: true, ..manual() }).await;
    let narrow = tonic::transport::Endpoint::from_shared(server.server.url())
        .unwrap()
        .initial_stream_window_size(1_024);
    let mut watcher = Client::over(narrow.connect_lazy()).watch_snake(&id).await;
    let mut game = watcher.snapshot().await;
    for _ in 0..100 {
        server.tick(&id, 100, STRAIGHT).await.unwrap();
    }
    let mut steps = 0;
    while game.tick < 10_000 {
        match watcher.next().await.unwrap() {
            Update::Snapshot(fresh) => game = fresh,
            Update::Step(step) => {
                follow(&mut game, step);
                steps += 1;
            }
        }
    }
    assert!(steps < 5_000, "{steps} steps were kept for a watcher that was not reading");
    assert_eq!(game, server.snake(&id).await);
}

fn random_settings(rng: &mut StdRng) -> SnakeSettings {
    let kind = |(name, rng): (&str, &mut StdRng)| FoodKind {
        name: name.into(),
        points: Some(rng.random_range(-50..50)),
        effect: *[1, 1, 2, 3].choose(rng).unwrap(),
        weight: rng.random_range(0..5),
        lifetime_ticks: rng.random_range(0..3) * 6,
    };
    SnakeSettings {
        rows: rng.random_range(3..9),
        columns: rng.random_range(3..9),
        wrap: rng.random_bool(0.8),
        obstacles: [cell(0, 0), cell(0, 2)][..rng.random_range(0..3)].into(),
        food_kinds: ["apple", "gold", "poison"].map(|name| kind((name, rng))).into(),
        autopilot: rng.random_range(1..3),
        ..manual()
    }
}

#[tokio::test]
async fn a_replay_plays_to_the_same_body_score_and_ending_on_another_server() {
    let (server, elsewhere) = (Harness::new().await, Harness::new().await);
    let mut endings = std::collections::BTreeSet::new();
    for seed in 0..80 {
        let mut rng = StdRng::seed_from_u64(seed);
        let id = server.running_snake(random_settings(&mut rng)).await;
        for _ in 0..rng.random_range(0..25) {
            // A game that is over, or has an autopilot, refuses some of these.
            server.steer(&id, Direction::try_from(rng.random_range(1..5)).unwrap()).await.ok();
            server.tick(&id, rng.random_range(0..6), STRAIGHT).await.ok();
            let before = server.snake(&id).await;
            server.evict();
            assert_eq!(server.snake(&id).await, before, "seed {seed}");
        }
        let over = server.end_snake(&id).await.unwrap();
        let (_, again) = play(&elsewhere, server.replay(&id).await.unwrap()).await.unwrap();
        endings.insert(over.end);
        assert_eq!(
            again,
            SnakeGame { game_id: String::new(), create_time: None, ..over },
            "seed {seed}"
        );
    }
    assert!(endings.len() >= 5, "only the endings {endings:?} happened");
}

#[tokio::test]
async fn a_game_longer_than_a_checkpoint_reloads_and_replays() {
    let server = Harness::new().await;
    let id = server
        .running_snake(SnakeSettings { autopilot: Autopilot::FillBoard.into(), ..manual() })
        .await;
    for _ in 0..1_100 {
        server.tick(&id, 1, STRAIGHT).await.unwrap();
    }
    let before = server.snake(&id).await;
    server.evict();
    assert_eq!(server.snake(&id).await, before);
    server.tick(&id, 200, STRAIGHT).await.unwrap();
    let over = server.end_snake(&id).await.unwrap();
    let (steps, again) = play(&server, server.replay(&id).await.unwrap()).await.unwrap();
    assert_eq!((steps, again.body, again.score), (1_300, over.body, over.score));
}

#[tokio::test]
async fn a_replay_runs_no_autopilot_and_a_malformed_one_is_refused_by_field() {
    let server = Harness::new().await;
    let replay = |ticks, inputs: &[(u32, i32)]| SnakeReplay {
        settings: Some(with!(SnakeSettings { autopilot: Autopilot::FillBoard.into() })),
        seed: "snakepit".into(),
        inputs: inputs.iter().map(|&(tick, direction)| SnakeInput { tick, direction }).collect(),
        ticks,
        rules_version: 1,
    };
    let (steps, last) = play(&server, replay(500, &[])).await.unwrap();
    assert_eq!((steps, last.tick, last.end()), (9, 10, SnakeEnd::HitWall));

    for (field, bad) in [
        ("replay.ticks", replay(1_000_001, &[])),
        ("replay.inputs[0].tick", replay(5, &[(0, 1)])),
        ("replay.inputs[1].tick", replay(5, &[(2, 1), (2, 3)])),
        ("replay.inputs[0].tick", replay(5, &[(6, 1)])),
        ("replay.inputs[0].direction", replay(5, &[(1, 0)])),
        ("replay.rules_version", SnakeReplay { rules_version: u32::MAX, ..replay(5, &[]) }),
        ("replay.seed", SnakeReplay { seed: String::new(), ..replay(5, &[]) }),
        (
            "replay.settings.rows",
            SnakeReplay { settings: Some(with!(SnakeSettings { rows: 1 })), ..replay(5, &[]) },
        ),
    ] {
        play(&server, bad).await.invalid(&[field]);
    }
    server.arcade().play_snake_replay(PlaySnakeReplayRequest::default()).await.invalid(&["replay"]);
}
