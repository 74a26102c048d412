//! Creating games, and ending Snake, over `Multiplex`.

use std::sync::Arc;

use prost::Message;
use snakepit::internals::common::budget::{Account, Budget, Limit};
use snakepit::internals::contract::fields;
use snakepit::internals::transport::ListLimit;
use snakepit::internals::transport::multiplex::inbox;
use tokio::sync::Semaphore;

use crate::support::answer::Response;
use crate::support::call::Request;
use crate::support::calls::{create, create_snake, end_snake, heard, hold, with_token};
use crate::support::*;
use crate::with;

const REFUSED: &str = "1 ResourceExhausted LimitReached";

fn started() -> CreateSnakeGameRequest {
    let settings = Some(with!(SnakeSettings { manual_clock: true }));
    with!(CreateSnakeGameRequest { settings, start: true })
}

async fn public_server() -> Harness {
    Harness::paused_with(|config| (config.guests, config.api_keys) = (true, vec!["key".into()]))
        .await
}

#[test]
fn the_rare_calls_make_no_other_larger() {
    assert!(size_of::<Request>() <= size_of::<HoldDiceRequest>() + size_of::<usize>());
    let snapshot = size_of::<WatchGameResponse>().max(size_of::<WatchSnakeGameResponse>());
    assert!(size_of::<Response>() <= snapshot + size_of::<usize>());
}

#[tokio::test(start_paused = true)]
async fn a_request_id_gives_one_game_either_way_in_and_an_end_keeps_its_place() {
    let server = Harness::paused().await;
    let ladders = CreateGameRequest { request_id: "l".into(), ..seeded(&[1]) };
    let snake = CreateSnakeGameRequest { request_id: "s".into(), ..started() };
    let mut gateway = server.gateway().await.unwrap();
    gateway.send([
        (1, create(ladders.clone())),
        (2, create_snake(snake.clone())),
        (3, create_snake(snake.clone())),
    ]);
    let answers = gateway.take(3).await;
    let ladders = server.games().create_game(ladders).await.ok_reply();
    let created = server.arcade().create_snake_game(snake.clone()).await.ok_reply();
    let game_id = created.game_id.clone();
    let same = Response::CreateSnakeGame(created.into());
    assert_eq!(answers, [(1, Response::CreateGame(ladders.into())), (2, same.clone()), (3, same)]);

    let tick = Request::TickSnakeGame(with!(TickSnakeGameRequest { game_id: game_id.clone() }));
    let other = create_snake(CreateSnakeGameRequest { start: false, ..snake });
    gateway.send([(1, tick.clone()), (2, end_snake(&game_id)), (3, tick), (4, other)]);
    assert_eq!(
        heard(&mut gateway, 4).await,
        [
            "1 Running at 1",
            "2 Over at 1",
            "3 FailedPrecondition WrongStatus",
            "4 InvalidArgument RequestIdReused"
        ]
    );
}

#[tokio::test(start_paused = true)]
async fn a_slow_create_holds_up_no_other() {
    let server = Harness::paused().await;
    let (mut gateway, (gate, arrived)) =
        (server.gateway().await.unwrap(), server.store.gate_next_write());
    gateway.send([(1, create_snake(started()))]);
    arrived.await;
    gateway.send([(2, create_snake(started()))]);
    assert_eq!(heard(&mut gateway, 1).await, ["2 created"]);
    gate.add_permits(1);
    assert_eq!(heard(&mut gateway, 1).await, ["1 created"]);
}

#[tokio::test(start_paused = true)]
async fn a_create_and_an_end_take_the_credentials_that_their_rpcs_take() {
    let server = Harness::paused_with(|config| config.api_keys = vec!["key".into()]).await;
    let trusted = server.bearing("key");
    let request = CreateSnakeGameRequest { require_tokens: true, ..started() };
    let created = trusted.arcade().create_snake_game(request).await.ok_reply();
    let mut gateway = trusted.gateway().await.unwrap();
    gateway.send_calls(vec![
        with_token(1, "", create(seeded(&[1]))),
        with_token(2, "", create_snake(started())),
        with_token(3, "", end_snake(&created.game_id)),
        with_token(4, &created.player_token, end_snake(&created.game_id)),
        with_token(5, "key", create(seeded(&[1]))),
    ]);
    let refused = [1, 2, 3].map(|tag| format!("{tag} Unauthenticated CredentialsNeeded"));
    let answers = heard(&mut gateway, 5).await;
    assert_eq!(answers[..3], refused);
    assert_eq!(answers[3..], ["4 Over at 0", "5 created"]);
}

#[tokio::test(start_paused = true)]
async fn a_create_for_a_banned_user_names_them() {
    let server = Harness::paused().await;
    server.users().ban_user(with!(BanUserRequest { user_id: "ada".into() })).await.unwrap();
    let mut gateway = server.gateway().await.unwrap();
    gateway
        .send([(1, create_snake(CreateSnakeGameRequest { user_id: "ada".into(), ..started() }))]);
    let (_, Response::Error(error)) = gateway.next().await else { panic!("it was created") };
    assert_eq!(
        (error.reason(), error.metadata),
        (ErrorReason::UserBanned, labels(&[("user_id", "ada")]))
    );
}

#[tokio::test(start_paused = true)]
async fn a_guests_creates_count_against_its_rate() {
    let server = public_server().await;
    let mut gateway = server.connect_from(1).gateway().await.unwrap();
    // The rate is counted before the request is looked at, and a bad one is quick.
    let bad = CreateSnakeGameRequest { seed: "s".repeat(257), ..started() };
    for _ in 0..2_000 {
        gateway.send([(1, create_snake(bad.clone()))]);
        if heard(&mut gateway, 1).await == [REFUSED] {
            break;
        }
    }
    assert_eq!(server.refusals("guest_rate"), 1.0);
}

#[tokio::test(start_paused = true)]
async fn a_guests_create_sets_aside_its_request_and_what_its_answer_adds() {
    let server = public_server().await;
    let (guest, gate) = (server.connect_from(1), Arc::new(Semaphore::new(0)));
    let waits = Fault::Gate(gate.clone());
    server.store.plan(move || waits.clone());
    // Of this size, requests would meet their own limit first if either part were not counted.
    let request = CreateSnakeGameRequest { player_name: " ".repeat(60_000), ..started() };
    let (mut begun, mut waiting) = (server.store.writes_begun.subscribe(), Vec::new());
    loop {
        let mut gateway = guest.gateway().await.unwrap();
        gateway.send([(1, create_snake(request.clone()))]);
        tokio::select! {
            refusal = heard(&mut gateway, 1) => break assert_eq!(refusal, [REFUSED]),
            _ = begun.changed() => waiting.push(gateway),
        }
    }
    assert_eq!(server.refusals("large_answers"), 1.0);
    gate.add_permits(waiting.len());
    for gateway in &mut waiting {
        assert_eq!(heard(gateway, 1).await, ["1 created"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_create_with_too_long_a_list_fails_alone_as_its_rpc_does() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let crowd = with!(CreateGameRequest { players: vec![NewPlayer::default(); 500_000] });
    let food_kinds = vec![FoodKind::default(); 500_000];
    let feast =
        with!(CreateSnakeGameRequest { settings: Some(with!(SnakeSettings { food_kinds })) });
    let mut gateway = server.gateway().await.unwrap();
    gateway.send([(1, create(crowd.clone())), (2, create_snake(feast.clone())), (3, hold(&id, 1))]);
    let plain = [
        server.games().create_game(crowd).await.invalid(&["players"]),
        server.arcade().create_snake_game(feast).await.invalid(&["settings.food_kinds"]),
    ];
    for plain in plain {
        let (_, Response::Error(error)) = gateway.next().await else { panic!("it was created") };
        assert_eq!((error.reason(), error.message), (ErrorReason::InvalidField, plain));
    }
    assert_eq!(heard(&mut gateway, 1).await, ["3 made 2"]);
    assert_eq!(server.metric("calls_total{method=\"CreateGame\",code=\"INVALID_ARGUMENT\"}"), 2.0);
}

#[tokio::test]
async fn a_list_is_counted_across_the_parts_of_a_request_and_is_not_decoded_if_too_long() {
    use futures_util::StreamExt;

    const LISTS: &[ListLimit] = &[ListLimit::new(fields::create_game_request::PLAYERS, 2)];
    let part = create(with!(CreateGameRequest { players: vec![NewPlayer::default()] }));
    let call = with_token(7, "token", part).encode_to_vec().repeat(1_000);
    let mut message = Vec::new();
    prost::encoding::bytes::encode(fields::multiplex_request::CALLS.number(), &call, &mut message);
    let framed = [&[0][..], &(message.len() as u32).to_be_bytes(), &message].concat();
    let body = tonic::body::Body::new(http_body_util::Full::new(bytes::Bytes::from(framed)));
    let room = Budget::new(&Limit { name: "", message: "" }, 1 << 20, false);
    let lists = vec![(fields::call::CREATE_GAME.number(), LISTS)];
    let mut calls = Box::pin(inbox::calls(body, lists, room, Account::Trusted, || ()));
    let received = calls.next().await.unwrap().unwrap();
    assert!(received.bytes.is_err());
    assert_eq!(received.call, with_token(7, "token", create(CreateGameRequest::default())));
}
