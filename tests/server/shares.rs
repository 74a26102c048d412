//! A guest takes all that it can of each limit, and the key holder and other guests go on.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures_util::future::join_all;
use snakepit::Config;
use snakepit::internals::common::budget::{Account, GuestId};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep};

use crate::support::*;
use crate::with;

const KEY: &str = "key";
/// The hosts that callers come from. The key holder shares the greedy one's.
const GREEDY: u8 = 1;
const OTHER: u8 = 2;

async fn public_server(configure: impl FnOnce(&mut Config)) -> Harness {
    Harness::paused_with(|config| {
        (config.guests, config.api_keys) = (true, vec![KEY.into()]);
        configure(config);
    })
    .await
}

/// Creates a game, watches it and takes a turn.
async fn play(client: &Client, key: Option<&str>) -> Watcher {
    let created = client.games().create_game(seeded(&[1])).await.ok_reply();
    let mut watcher = client.watch(&created.game_id, 1).await;
    let secret = key.unwrap_or_else(|| &created.player_tokens[&1]);
    client.bearing(secret).turn(&created.game_id, 1).await;
    watcher.take(2).await;
    watcher
}

async fn the_others_are_served(server: &Harness) {
    for (client, key) in
        [(server.connect_from(GREEDY).bearing(KEY), Some(KEY)), (server.connect_from(OTHER), None)]
    {
        client.games().analyze_board(with!(AnalyzeBoardRequest { board_size: 2 })).await.unwrap();
        play(&client, key).await;
    }
    assert!(server.connect_from(GREEDY).is_serving().await);
}

/// All that `take` gives before it is refused.
async fn until_refused<T>(says: &str, take: impl AsyncFn() -> Result<T, Status>) -> Vec<T> {
    let mut taken = Vec::new();
    while taken.len() < 10_000 {
        match take().await {
            Ok(one) => taken.push(one),
            refused => {
                limited(refused, says);
                return taken;
            }
        }
    }
    panic!("no limit on {says}");
}

fn very_large() -> CreateGameRequest {
    let players = vec![with!(NewPlayer { name: "🐍".repeat(64) }); 256];
    CreateGameRequest { players, rules: None, ..heavy_bots() }
}

/// It is stored once, where players are in the summary and the feed too.
fn large_board() -> CreateGameRequest {
    CreateGameRequest { players: vec![NewPlayer::default()], ..heavy_bots() }
}

fn heavy_bots() -> CreateGameRequest {
    with!(CreateGameRequest {
        board_size: 100,
        cell_capacities: (1..10_000).map(|cell| (cell, i32::from(cell > 6) * 2)).collect(),
        players: vec![bot(); 256],
        rules: Some(with!(Rules { bot_delay: millis(10_000) }))
    })
}

#[tokio::test(start_paused = true)]
async fn a_guests_heavy_games_leave_memory_for_the_others_even_after_a_restart() {
    let mut server = public_server(|config| config.max_game_memory = 4 << 20).await;
    let keyed = server.bearing(KEY);
    let id = keyed.create(endless(&[1])).await;
    keyed.turn(&id, 1).await;
    let greedy = server.connect_from(GREEDY);
    let made =
        until_refused("games", async || greedy.games().create_game(heavy_bots()).await).await;
    assert!((4..10).contains(&made.len()), "{} games", made.len());
    assert_eq!(server.refusals("game_memory"), 1.0);
    let loads = server.store.loads.load(SeqCst);
    keyed.turn(&id, 1).await;
    assert_eq!(server.store.loads.load(SeqCst), loads, "the game in play was evicted");
    the_others_are_served(&server).await;

    server.crash(Duration::from_secs(20)).await;
    sleep(Duration::from_secs(5)).await;
    limited(server.connect_from(GREEDY).games().create_game(heavy_bots()).await, "games");
    keyed.turn(&id, 1).await;
    the_others_are_served(&server).await;
}

#[tokio::test(start_paused = true)]
async fn a_guest_cannot_grow_its_games_past_its_share_or_flush_others_out_by_asking() {
    let server = public_server(|config| config.max_game_memory = 400_000).await;
    for _ in 0..20 {
        server.bearing(KEY).create(seeded(&[1])).await;
    }
    sleep(Duration::from_secs(3)).await;
    let (greedy, mut lobbies) = (server.connect_from(GREEDY), Vec::new());
    for _ in 0..8 {
        let id = greedy.create(with!(CreateGameRequest { open_seats: 256 })).await;
        lobbies.push((greedy.watch(&id, 1).await, id));
    }
    for (_, id) in &lobbies {
        let player = with!(NewPlayer { name: "🐍".repeat(64) });
        while greedy.join(id, player.clone()).await.is_ok() {}
    }
    limited(greedy.join(&lobbies[7].1, NewPlayer::default()).await, "games");
    assert_eq!(server.metric("games_in_memory"), 28.0);
    the_others_are_served(&server).await;
}

#[tokio::test(start_paused = true)]
async fn a_guest_whose_share_is_full_has_a_third_of_its_idle_games_evicted() {
    let server = public_server(|config| config.max_game_memory = 400_000).await;
    let (guest, mut most) = (server.connect_from(GREEDY), -1.0);
    while server.metric("games_in_memory") > most {
        most = server.metric("games_in_memory");
        guest.create(seeded(&[1])).await;
    }
    let left = server.metric("games_in_memory");
    assert!((0.6..0.75).contains(&(left / most)), "{left} of {most}");
}

#[tokio::test(start_paused = true)]
async fn a_guest_gets_a_share_of_the_clocks_and_a_pause_gives_some_back() {
    let server = public_server(|_| {}).await;
    let settings = Some(with!(SnakeSettings {
        tick_interval: millis(10_000),
        min_tick_interval: millis(10),
        autopilot: Autopilot::FillBoard.into()
    }));
    let start = async |client: &Client| {
        let request = with!(CreateSnakeGameRequest { settings: settings.clone() });
        let created = client.arcade().create_snake_game(request).await.ok_reply();
        let player = client.bearing(&created.player_token);
        player.start_snake(&created.game_id).await.map(|_| (player, created.game_id))
    };
    let clocks = &server.server.engine().shared.clocks;
    let _nearly_all = clocks.overdraw(Account::Guest(GuestId(0)), clocks.total() - 10_000);
    let greedy = server.connect_from(GREEDY);
    let running = until_refused("server's clock", async || start(&greedy).await).await;
    assert_eq!(running.len(), 10);
    running[0].0.pause_snake(&running[0].1).await.unwrap();
    start(&greedy).await.unwrap();
    start(&server.connect_from(OTHER)).await.unwrap();
}

/// Sends requests on a connection that takes one byte of each answer, until one is `refused`.
async fn unread_until(
    server: &Harness,
    head: impl Fn() -> http::request::Builder,
    body: &[u8],
    limit: &str,
) -> usize {
    let pipe = server.server.pipes_from([192, 0, 2, GREEDY].into())();
    let (mut sender, connection) = h2::client::Builder::new()
        .initial_window_size(1)
        .data_frame_budget(1 << 20)
        .handshake(pipe)
        .await
        .unwrap();
    let connection = tokio::spawn(connection);
    let (before, mut unread) = (server.refusals(limit), Vec::new());
    while server.refusals(limit) == before {
        assert!(unread.len() < 1_000, "no limit on {limit}");
        let (response, mut stream) = sender.send_request(head().body(()).unwrap(), false).unwrap();
        stream.send_data(bytes::Bytes::copy_from_slice(body), true).unwrap();
        unread.push(response.await.unwrap());
    }
    the_others_are_served(server).await;
    connection.abort();
    unread.len() - 1
}

#[tokio::test(start_paused = true)]
async fn an_answer_that_a_guest_never_reads_stays_in_its_share() {
    let server = public_server(|config| (config.max_calls, config.max_streams) = (16, 16)).await;
    let request_for = |game_id| {
        let message = prost::Message::encode_to_vec(&GetGameRequest { game_id });
        [&[0, 0, 0, 0, message.len() as u8][..], &message].concat()
    };
    let small = request_for(server.create(seeded(&[1])).await);
    let get = |content_type| {
        http::Request::post("http://localhost/snakepit.v1.GameService/GetGame")
            .header("content-type", content_type)
    };
    for content_type in ["application/grpc", "application/grpc-web"] {
        assert_eq!(unread_until(&server, || get(content_type), &small, "calls").await, 6);
        server.until_metric("connections", 1).await;
    }
    let page = || http::Request::get("http://localhost/");
    assert_eq!(unread_until(&server, page, &[], "browser_requests").await, 396);

    let server = public_server(|_| {}).await;
    let large = request_for(server.create(very_large()).await);
    let as_text = || get("application/grpc-web").header("accept", "application/grpc-web-text");
    assert!(unread_until(&server, as_text, &large, "large_answers").await > 100);
}

#[tokio::test(start_paused = true)]
async fn a_guests_due_games_that_find_no_room_hold_up_nobody_elses_timer() {
    let mut server = public_server(|_| {}).await;
    for _ in 0..12 {
        server.connect_from(GREEDY).create(heavy_bots()).await;
    }
    let rules = Some(Rules { turn_timeout: millis(60_000), ..rotation() });
    let timed = server.bearing(KEY).create(CreateGameRequest { rules, ..seeded(&[1, 2]) }).await;
    server.config.max_game_memory = 1 << 20;
    server.crash(Duration::ZERO).await;

    sleep(Duration::from_secs(61)).await;
    let history = server.bearing(KEY).history(&timed).await;
    assert!(matches!(history[1].kind, Some(Kind::TimedOut(_))), "{history:?}");
    assert!(server.refusals("game_memory") > 0.0);
    assert!(server.metric("games_in_memory") < 6.0);
}

#[tokio::test(start_paused = true)]
async fn a_guest_gets_a_share_of_the_streams_and_all_guests_leave_a_reserve() {
    let server = public_server(|config| config.max_streams = 32).await;
    let id = server.create(seeded(&[1])).await;
    let take_all = async |host| {
        let guest = server.connect_from(host);
        until_refused("streams", async || guest.try_watch(&id, Some(1)).await).await
    };
    let mut watchers = take_all(GREEDY).await;
    assert_eq!((watchers.len(), server.refusals("streams")), (12, 1.0));
    the_others_are_served(&server).await;
    server.until_metric("watchers", 12).await;

    for host in 10..20 {
        watchers.extend(take_all(host).await);
    }
    let keyed = server.bearing(KEY);
    let reserved = until_refused("streams", async || keyed.try_watch(&id, Some(1)).await).await;
    assert_eq!((watchers.len(), reserved.len()), (24, 8));
}

#[tokio::test(start_paused = true)]
async fn a_guest_gets_a_share_of_the_calls() {
    let server = public_server(|config| config.max_calls = 16).await;
    let head = "POST /snakepit.v1.GameService/GetGame HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/grpc-web\r\ncontent-length: 9\r\n\r\n";
    let mut unfinished = Vec::new();
    for _ in 0..16 {
        let mut pipe = server.server.pipes_from([192, 0, 2, GREEDY].into())();
        pipe.write_all(head.as_bytes()).await.unwrap();
        unfinished.push(pipe);
    }
    server.until_metric(r#"refusals_total{limit="calls"}"#, 10).await;
    the_others_are_served(&server).await;
}

#[tokio::test(start_paused = true)]
async fn a_guest_gets_a_share_of_the_connections_and_a_flood_of_them_keeps_nobody_out() {
    let server = public_server(|config| config.max_connections = 32).await;
    let id = server.create(seeded(&[1])).await;
    let connections = until_refused("connections", async || {
        let client = server.connect_from(GREEDY);
        client.try_get(&id).await.map(|_| client)
    });
    let connections = connections.await;
    assert_eq!(connections.len(), 12);

    let pipes = server.server.pipes_from([192, 0, 2, GREEDY].into());
    let _flood: Vec<_> = (0..1_000).map(|_| pipes()).collect();
    assert!(server.refusals("connections") > 700.0);
    the_others_are_served(&server).await;

    // A connection that showed the key stays, when those that found no room have been closed.
    let keyed = server.connect_from(GREEDY).bearing(KEY);
    let mut watcher = keyed.watch(&id, 1).await;
    sleep(Duration::from_mins(1)).await;
    keyed.turn(&id, 1).await;
    assert_eq!(watcher.next().await.sequence, 2);
}

#[tokio::test(start_paused = true)]
async fn health_is_answered_with_no_room_for_a_connection_or_a_call() {
    let server =
        Harness::paused_with(|config| (config.max_calls, config.max_connections) = (1, 1)).await;
    let id = server.create(seeded(&[1])).await;
    let (gate, arrived) = server.store.gate_next_write();
    tokio::join!(server.hold(&id, 1), async {
        arrived.await;
        limited(server.try_get(&id).await, "calls");
        limited(server.connect().try_get(&id).await, "connections");
        assert!(server.is_serving().await && server.connect().is_serving().await);
        gate.add_permits(1);
    });
}

#[tokio::test(start_paused = true)]
async fn a_guest_gets_a_share_of_the_replays_and_of_the_computations() {
    let server = public_server(|_| {}).await;
    let settings = Some(with!(SnakeSettings { wrap: true }));
    let replay = Some(with!(SnakeReplay { settings, seed: "snakepit".into(), ticks: 1_000_000 }));
    let request = PlaySnakeReplayRequest { replay };
    let greedy = server.connect_narrowly(GREEDY);
    let play = async |client: &Client| client.arcade().play_snake_replay(request.clone()).await;
    let unread = until_refused("replays", async || play(&greedy).await).await;
    play(&server.connect_narrowly(OTHER)).await.unwrap();
    play(&greedy.bearing(KEY)).await.unwrap();

    let workers = &server.server.engine().shared.workers;
    let queued: Vec<_> =
        (0..32).map_while(|_| workers.enqueue(Account::Guest(GuestId(1))).ok()).collect();
    assert_eq!((unread.len(), queued.len()), (12, 12));
    the_others_are_served(&server).await;
}

#[tokio::test(start_paused = true)]
async fn a_guest_has_a_rate_of_stored_bytes_that_spares_its_moves() {
    let server = public_server(|_| {}).await;
    let greedy = server.connect_from(GREEDY);
    let game = greedy.games().create_game(seeded(&[1])).await.ok_reply();
    let large = large_board();
    let create = async || greedy.games().create_game(large.clone()).await;
    let size = prost::Message::encoded_len(&large);

    let burst = until_refused("store too much", create).await.len();
    assert!((7 << 20..9 << 20).contains(&(burst * size)), "{burst} games");
    assert_eq!(server.refusals("stored_bytes"), 1.0);
    greedy.bearing(&game.player_tokens[&1]).turn(&game.game_id, 1).await;
    the_others_are_served(&server).await;

    sleep(Duration::from_secs(20)).await;
    let later = until_refused("store too much", create).await.len();
    assert!((1_100_000..1_500_000).contains(&(later * size)), "{later} games");
}

#[tokio::test(start_paused = true)]
async fn a_guests_bots_keep_to_its_rate_of_stored_bytes() {
    let server = public_server(|_| {}).await;
    let greedy = server.connect_from(GREEDY);
    let rules = Some(with!(Rules { bot_delay: millis(0) }));
    for _ in 0..150 {
        greedy
            .create(CreateGameRequest {
                players: vec![bot(); 2],
                rules: rules.clone(),
                ..endless(&[])
            })
            .await;
    }
    let large = very_large();
    while server.refusals("stored_bytes") == 0.0 {
        greedy.games().create_game(large.clone()).await.ok();
        sleep(Duration::from_millis(1)).await;
    }
    let writes = *server.store.writes_begun.borrow();
    sleep(Duration::from_secs(10)).await;
    // Left alone, they would make 15,000.
    let made = *server.store.writes_begun.borrow() - writes;
    assert!((2_000..6_000).contains(&made), "{made} writes");
}

#[tokio::test(start_paused = true)]
async fn sixty_phones_at_one_address_fit_beside_a_guest_who_has_taken_its_whole_share() {
    let server = public_server(|_| {}).await;
    let (greedy, id) = (server.connect_from(GREEDY), server.create(seeded(&[1])).await);
    let _streams = until_refused("streams", async || greedy.try_watch(&id, Some(1)).await).await;
    let pipes = server.server.pipes_from([192, 0, 2, GREEDY].into());
    let _connections: Vec<_> = (0..4_096).map(|_| pipes()).collect();

    let began = Instant::now();
    let join = async |_| {
        // As many connections as a browser opens.
        let clients: Vec<_> = (0..6).map(|_| server.connect_from(OTHER)).collect();
        let watcher = play(&clients[0], None).await;
        let request =
            with!(CreateSnakeGameRequest { settings: Some(with!(SnakeSettings { wrap: true })) });
        let snake = clients[1].arcade().create_snake_game(request).await.ok_reply();
        for client in &clients {
            client.snake(&snake.game_id).await;
        }
        (clients, watcher, snake)
    };
    let phones = join_all((0..60).map(join)).await;
    assert!(
        began.elapsed() < Duration::from_secs(10),
        "the greedy guest's connections have timed out"
    );

    // With its burst of stored bytes spent, they all play Snake at four turns a second.
    let large = large_board();
    until_refused("store too much", async || {
        phones[0].0[0].games().create_game(large.clone()).await
    })
    .await;
    sleep(Duration::from_secs(2)).await;
    join_all(phones.iter().map(async |(clients, _, snake)| {
        let player = clients[0].bearing(&snake.player_token);
        player.start_snake(&snake.game_id).await.unwrap();
        for n in 0..40 {
            let request_id = n.to_string();
            let turn = with!(SteerSnakeRequest {
                game_id: snake.game_id.clone(),
                direction: Direction::Up.into(),
                request_id
            });
            player.arcade().steer_snake(turn).await.unwrap();
            sleep(Duration::from_millis(250)).await;
        }
    }))
    .await;
    assert_eq!(server.refusals("stored_bytes"), 1.0);
}

#[tokio::test(start_paused = true)]
async fn a_guests_ticks_that_wait_in_one_lane_set_aside_one_large_answer_between_them() {
    let server = public_server(|_| {}).await;
    let guest = server.connect_from(OTHER);
    let settings = Some(with!(SnakeSettings { manual_clock: true, wrap: true }));
    let request = with!(CreateSnakeGameRequest { settings });
    let created = guest.arcade().create_snake_game(request).await.ok_reply();
    let player = guest.bearing(&created.player_token);
    player.start_snake(&created.game_id).await.unwrap();
    let tick = with!(TickSnakeGameRequest { game_id: created.game_id });
    let (mut gateway, (gate, _)) =
        (player.gateway().await.unwrap(), server.store.gate_next_write());
    let ticks = (0..500).map(|tag| (tag, call::Request::TickSnakeGame(tick.clone())));
    gateway.send(ticks.chain([(500, call::Request::Unwatch(999))]));
    // With its share used up, the stream would be read no further until the first tick was stored.
    assert_eq!(calls::heard(&mut gateway, 1).await, ["500 done"]);
    gate.add_permits(1);
    gateway.take(500).await;
    assert_eq!(player.snake(&tick.game_id).await.tick, 500);
}
