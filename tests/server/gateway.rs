//! `Multiplex` at one server: order, tags, limits, and how a stream ends.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use crate::support::answer::Response;
use crate::support::call::Request;
use crate::support::calls::{brief, heard, hold, roll, watch, with_token};
use crate::support::*;
use crate::with;

async fn is_quiet(gateway: &mut Gateway) -> bool {
    timeout(Duration::from_secs(1), gateway.try_next()).await.is_err()
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_on_a_game_take_effect_in_the_order_sent_and_mean_what_their_rpcs_mean() {
    let server = Harness::new().await;
    let (id, plain) =
        (server.create(endless(&[1, 2])).await, server.create(endless(&[1, 2])).await);
    server.evict();
    let mut gateway = server.gateway().await.unwrap();
    let turns = (0..300).flat_map(|turn| [hold(&id, 1 + turn % 2), roll(&id, 1 + turn % 2)]);
    gateway.send((1..).zip(turns).chain([(0, watch(&id, 1))]));
    let answers = gateway.take(1_200).await;
    let (events, answers) = answers.split_at(600);
    for (turn, pair) in (0..).zip(answers.chunks(2)) {
        assert_eq!(pair[0].1, Response::HoldDice(server.hold(&plain, 1 + turn % 2).await));
        assert_eq!(pair[1].1, Response::RollDiceAndMove(server.roll(&plain, 1 + turn % 2).await));
    }
    assert!(events.iter().map(brief).eq((2..602).map(|sequence| format!("0 saw {sequence}"))));
    assert_eq!(server.metric("calls_total{method=\"HoldDice\",code=\"OK\"}"), 600.0);
}

#[tokio::test]
async fn snake_is_steered_ticked_and_watched_and_a_request_id_holds_either_way_in() {
    let server = Harness::new().await;
    let game_id =
        server.running_snake(with!(SnakeSettings { manual_clock: true, wrap: true })).await;
    let tick = with!(TickSnakeGameRequest { game_id: game_id.clone(), request_id: "once".into() });
    let mut gateway = server.gateway().await.unwrap();
    gateway.send([
        (1, Request::WatchSnakeGame(with!(WatchSnakeGameRequest { game_id: game_id.clone() }))),
        (
            2,
            Request::SteerSnake(with!(SteerSnakeRequest {
                game_id: game_id.clone(),
                direction: Direction::Down.into()
            })),
        ),
        (3, Request::TickSnakeGame(tick.clone())),
    ]);
    let [_, (1, Response::WatchSnakeGame(step)), steered, ticked] = &gateway.take(4).await[..]
    else {
        panic!()
    };
    assert!(
        matches!(&step.update, Some(watch_snake_game_response::Update::Step(step)) if step.direction() == Direction::Down)
    );
    assert_eq!(steered.1, Response::SteerSnake(SteerSnakeResponse { tick: 1 }));
    assert_eq!(
        ticked.1,
        Response::TickSnakeGame(server.arcade().tick_snake_game(tick).await.ok_reply())
    );
    assert_eq!(server.snake(&game_id).await.tick, 1);
}

#[tokio::test(start_paused = true)]
async fn a_slow_game_holds_up_only_its_own_calls_and_a_window_not_even_those() {
    let server = Harness::paused().await;
    let buzzer = Some(with!(Buzzer { judge: BuzzerJudge::FastestReaction.into() }));
    let fair = server
        .create(CreateGameRequest { rules: Some(with!(Rules { buzzer })), ..seeded(&[1, 2]) })
        .await;
    let slow = server.create(seeded(&[1])).await;
    let (mut gateway, (gate, _)) =
        (server.gateway().await.unwrap(), server.store.gate_next_write());
    let began = Instant::now();
    gateway.send([
        (1, hold(&slow, 1)),
        (2, roll(&slow, 1)),
        (3, hold(&fair, 2)),
        (4, hold(&fair, 1)),
    ]);
    assert_eq!(heard(&mut gateway, 2).await, ["3 made 2", "4 DiceAlreadyHeld"]);
    assert!(began.elapsed().is_zero() && is_quiet(&mut gateway).await);
    gate.add_permits(1);
    assert_eq!(heard(&mut gateway, 2).await, ["1 made 2", "2 made 3"]);
}

#[tokio::test(start_paused = true)]
async fn a_call_has_its_own_token_or_the_streams_and_never_both() {
    let server = Harness::paused_with(|config| config.api_keys = vec!["key".into()]).await;
    let request = CreateGameRequest { require_tokens: true, ..seeded(&[1, 2]) };
    let created = server.bearing("key").games().create_game(request).await.ok_reply();
    let (id, tokens) = (&created.game_id, &created.player_tokens);
    let mut gateway = server.bearing("key").gateway().await.unwrap();
    let sent = [
        Some(""),
        Some("nonsense"),
        Some("user.61.1-00"),
        Some(&*tokens[&2]),
        Some(&*tokens[&1]),
        None,
    ];
    let call = |(tag, token): (u64, Option<&str>)| Call {
        tag,
        token: token.map(Into::into),
        request: Some(hold(id, 1)),
    };
    gateway.send_calls((1..).zip(sent).map(call).collect());
    assert_eq!(
        heard(&mut gateway, 6).await,
        [
            "1 Unauthenticated CredentialsNeeded",
            "2 Unauthenticated CredentialsNeeded",
            "3 Unauthenticated CredentialsNeeded",
            "4 PermissionDenied NotAllowed",
            "5 made 2",
            "6 DiceAlreadyHeld",
        ]
    );
    let mut stranger = server.gateway().await.unwrap();
    stranger.send([(1, roll(id, 1))]);
    assert_eq!(heard(&mut stranger, 1).await, ["1 Unauthenticated CredentialsNeeded"]);
}

#[tokio::test(start_paused = true)]
async fn a_watch_ends_with_the_key_in_its_token_even_before_it_has_opened() {
    let keys = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&keys, "old\nkept").unwrap();
    let server =
        Harness::paused_with(|config| config.api_key_file = Some(keys.path().into())).await;
    let (kept, mut gateway) = (server.bearing("kept"), server.gateway().await.unwrap());
    let id = kept.create(seeded(&[1])).await;
    gateway.send_calls(vec![
        with_token(1, "old", watch(&id, 0)),
        with_token(2, "old", watch(&id, 1)),
        with_token(3, "", Request::Unwatch(2)),
        with_token(2, "kept", watch(&id, 0)),
    ]);
    assert_eq!(heard(&mut gateway, 4).await, ["1 saw 1", "2 done", "2 saw 1", "3 done"]);
    let (gate, _) = server.store.gate_next_write();
    gateway
        .send_calls(vec![with_token(4, "kept", hold(&id, 1)), with_token(5, "old", watch(&id, 0))]);
    assert!(is_quiet(&mut gateway).await);

    std::fs::write(&keys, "kept").unwrap();
    let ended = [1, 5].map(|tag| format!("{tag} Unauthenticated CredentialsNeeded"));
    assert_eq!(timeout(Duration::from_secs(5), heard(&mut gateway, 2)).await.unwrap(), ended);
    gate.add_permits(1);
    assert_eq!(heard(&mut gateway, 2).await, ["2 saw 2", "4 made 2"]);
    assert!(is_quiet(&mut gateway).await);
    assert_eq!(server.metric("watchers"), 1.0);
}

#[tokio::test(start_paused = true)]
async fn one_calls_failure_leaves_the_others_alone() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let mut gateway = server.gateway().await.unwrap();
    server.store.once(Fault::Panic);
    gateway.send([
        (1, hold("none", 1)),
        (2, watch("none", 0)),
        (3, watch(&id, 9)),
        (4, hold(&id, 1)),
        (5, roll(&id, 1)),
    ]);
    gateway.send_calls(vec![with!(Call { tag: 6 })]);
    assert_eq!(
        heard(&mut gateway, 6).await,
        [
            "1 GameNotFound",
            "2 NotFound GameNotFound",
            "3 OutOfRange SequenceAhead",
            "4 Internal ServerFault",
            "5 made 3",
            "6 Unimplemented Unspecified",
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn unwatch_ends_a_watch_wherever_it_has_got_to_and_frees_its_tag() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let mut gateway = server.gateway().await.unwrap();
    gateway.send([(1, watch(&id, 0))]);
    assert_eq!(heard(&mut gateway, 1).await, ["1 saw 1"]);
    let unwatches = [1, 2, 3, 4, 9].map(|tag| (10 + tag, Request::Unwatch(tag)));
    gateway.send(
        [(2, watch(&id, 0)), (3, watch(&id, 0)), (4, hold(&id, 1))]
            .into_iter()
            .chain(unwatches)
            .chain([(2, roll(&id, 1))]),
    );
    assert_eq!(
        heard(&mut gateway, 10).await,
        [
            "1 done", "2 done", "2 made 3", "3 done", "4 made 2", "11 done", "12 done", "13 done",
            "14 done", "19 done"
        ]
    );
    assert!(is_quiet(&mut gateway).await);
    assert_eq!(server.metric("watchers"), 0.0);
}

#[tokio::test(start_paused = true)]
async fn a_closed_stream_ends_with_its_last_watch_and_a_dropped_one_ends_them() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let [mut closed, mut dropped] =
        [server.gateway().await.unwrap(), server.gateway().await.unwrap()];
    for gateway in [&mut closed, &mut dropped] {
        gateway.send([(1, watch(&id, 1))]);
        gateway.close();
        assert!(is_quiet(gateway).await);
    }
    drop(dropped);
    server.until_metric("watchers", 1).await;
    server.cancel(&id).await.unwrap();
    assert_eq!(heard(&mut closed, 2).await, ["1 saw 2", "1 done"]);
    assert_eq!(closed.try_next().await.unwrap(), None);
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_must_end_first_answers_the_calls_that_it_has_made() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let mut gateway = server.gateway().await.unwrap();
    server.store.once(Fault::Delay(Duration::from_secs(1)));
    gateway.send([(1, hold(&id, 1)), (1, roll(&id, 1)), (2, roll(&id, 1))]);
    assert_eq!(heard(&mut gateway, 1).await, ["1 made 2"]);
    gateway.try_next().await.invalid(&["calls.tag"]);

    let mut gateway = server.gateway().await.unwrap();
    gateway.send((0..1_001).map(|tag| (tag, roll(&id, 1))));
    gateway.try_next().await.invalid(&["calls"]);
    let mut gateway = server.gateway().await.unwrap();
    gateway.send([(1, roll(&"x".repeat(4 << 20), 1))]);
    assert_eq!(gateway.try_next().await.unwrap_err().code(), Code::OutOfRange);

    let (mut gateway, (gate, arrived)) =
        (server.gateway().await.unwrap(), server.store.gate_next_write());
    gateway.send([(1, roll(&id, 1))]);
    arrived.await;
    let stopping = tokio::spawn(server.server.stop());
    assert!(is_quiet(&mut gateway).await);
    gate.add_permits(1);
    assert_eq!(heard(&mut gateway, 1).await, ["1 made 3"]);
    gateway.try_next().await.failed(Code::Unavailable, "SHUTTING_DOWN");
    stopping.await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn its_calls_and_watches_count_among_the_servers() {
    let server =
        Harness::paused_with(|config| (config.max_calls, config.max_streams) = (2, 2)).await;
    let id = server.create(seeded(&[1])).await;
    let mut gateway = server.gateway().await.unwrap();
    gateway.send([
        (1, watch(&id, 1)),
        (2, watch(&id, 1)),
        (3, hold(&id, 1)),
        (4, roll(&id, 1)),
        (5, hold(&id, 1)),
    ]);
    let refused = "ResourceExhausted LimitReached";
    assert_eq!(
        heard(&mut gateway, 6).await,
        [
            "1 saw 2",
            "1 saw 3",
            &format!("2 {refused}"),
            "3 made 2",
            "4 made 3",
            &format!("5 {refused}")
        ]
    );
    assert_eq!([server.refusals("streams"), server.refusals("calls")], [1.0; 2]);
    limited(server.gateway().await, "streams");
}

#[tokio::test(start_paused = true)]
async fn it_reads_no_further_while_4096_calls_are_unanswered() {
    let server = Harness::paused_with(|config| config.max_calls = 4_097).await;
    let (id, other) = (server.create(seeded(&[1])).await, server.create(seeded(&[1])).await);
    let (mut gateway, (gate, _)) =
        (server.gateway().await.unwrap(), server.store.gate_next_write());
    for request in 0..5 {
        gateway.send((0..1_000).map(|n| (1_000 * request + n, hold(&id, 1))));
    }
    assert!(is_quiet(&mut gateway).await);
    server.turn(&other, 1).await;
    gate.add_permits(1);
    assert!(
        gateway.take(5_000).await.iter().all(|(_, answer)| matches!(answer, Response::HoldDice(_)))
    );
}

#[tokio::test(start_paused = true)]
async fn a_client_that_stops_reading_is_taken_no_more_from_delays_nobody_and_misses_nothing() {
    let server = Harness::paused().await;
    let (id, other) = (server.create(endless(&[1])).await, server.create(endless(&[1])).await);
    let mut gateway = server.connect_narrowly(1).gateway().await.unwrap();
    gateway.send([(0, watch(&id, 1))]);
    for _ in 0..1_500 {
        server.turn(&id, 1).await;
    }
    gateway.send([(1, hold(&other, 1))]);
    sleep(Duration::from_secs(1)).await;
    assert_eq!(server.get(&other).await.sequence, 1);

    let answers = gateway.take(3_001).await;
    let expected =
        (2..3_002).map(|sequence| format!("0 saw {sequence}")).chain(["1 made 2".into()]);
    assert!(answers.iter().map(brief).eq(expected));
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_ends_unread_keeps_no_games_lock() {
    let server = Harness::paused().await;
    let (id, long) = (server.create(seeded(&[1])).await, server.create(endless(&[1])).await);
    let gateway = server.connect_narrowly(1).gateway().await.unwrap();
    gateway.send([(0, watch(&long, 1))]);
    for _ in 0..100 {
        server.turn(&long, 1).await;
    }
    let (gate, arrived) = server.store.gate_next_write();
    let queueing = async {
        arrived.await;
        gateway.send([(1, watch(&id, 0)), (1, watch(&id, 0))]);
        sleep(Duration::from_secs(1)).await;
        gate.add_permits(1);
    };
    tokio::join!(server.hold(&id, 1), queueing);
    let rolled = timeout(Duration::from_secs(5), server.roll(&id, 1)).await;
    assert_eq!(rolled.expect("the game is locked").sequence, 3);
}

#[tokio::test(start_paused = true)]
async fn a_token_is_no_longer_than_a_header_can_be() {
    let server = Harness::paused_with(|config| config.api_keys = vec!["key".into()]).await;
    let id = server.bearing("key").create(seeded(&[1])).await;
    let mut gateway = server.gateway().await.unwrap();
    let padded = |tag, spaces| Call {
        tag,
        token: Some(format!("key{}", " ".repeat(spaces))),
        request: Some(hold(&id, 1)),
    };
    gateway.send_calls(vec![padded(1, 16_384), padded(2, 16_000)]);
    assert_eq!(heard(&mut gateway, 2).await, ["1 Unauthenticated CredentialsNeeded", "2 made 2"]);
}

#[tokio::test(start_paused = true)]
async fn with_no_room_for_unread_answers_it_takes_few_calls_at_once() {
    let server = Harness::paused().await;
    let cell_capacities = (7..10_000).map(|cell| (cell, 2)).collect();
    let large = CreateGameRequest { board_size: 100, cell_capacities, ..seeded(&[1]) };
    let (large, id) = (server.create(large).await, server.create(seeded(&[1])).await);
    let (narrow, mut unread) = (server.connect_narrowly(1), Vec::new());
    while server.refusals("large_answers") == 0.0 {
        unread.push(narrow.try_watch(&large, None).await);
    }
    let (mut gateway, (gate, _)) =
        (server.gateway().await.unwrap(), server.store.gate_next_write());
    gateway.send((0..64).map(|tag| (tag, hold(&id, 1))).chain([(64, Request::Unwatch(99))]));
    assert!(is_quiet(&mut gateway).await);
    gate.add_permits(1);
    assert_eq!(heard(&mut gateway, 65).await[64], "64 done");
}

#[tokio::test]
async fn a_flood_of_empty_requests_lets_the_streams_calls_go_on() {
    use futures_util::{FutureExt, StreamExt};
    use snakepit::internals::common::budget::{Account, Budget, Limit};
    use snakepit::internals::transport::multiplex::inbox;

    let empties = http_body_util::Full::new(bytes::Bytes::from(vec![0; 5 * 10_000]));
    let room = Budget::new(&Limit { name: "", message: "" }, 0, false);
    let body = tonic::body::Body::new(empties);
    let mut calls = Box::pin(inbox::calls(body, Vec::new(), room, Account::Trusted, || ()));
    assert!(calls.next().now_or_never().is_none());
    assert!(calls.next().await.is_none());
}
