//! A game remembers every `request_id` for as long as it is kept, and gives an answer again only to
//! the kind of caller who got it.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use sha2::{Digest, Sha256};
use snakepit::internals::store::{Effects, Name};

use crate::support::*;
use crate::with;

const KEY: &str = "key";

async fn roll(client: &Client, id: &str, number: u32) -> RollDiceAndMoveResponse {
    client.try_roll(id, 1, &format!("roll {number}")).await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_retry_gets_its_first_answer_however_late_through_checkpoints_and_restarts() {
    let mut server = Harness::paused().await;
    let id = server.create(CreateGameRequest { rules: Some(rotation()), ..endless(&[1]) }).await;
    let mut answers = Vec::new();
    for last in [20, 1_003, 2_100] {
        while let number = answers.len() as u32
            && number < last
        {
            answers.push(roll(&server, &id, number).await);
        }
        for is_loaded_again in [false, true] {
            if is_loaded_again {
                server.crash(Duration::ZERO).await;
            }
            let edges = [0, 997, 998, 999, 1_997, 1_998, 1_999, last - 1];
            for number in edges.into_iter().filter(|&number| number < last) {
                assert_eq!(roll(&server, &id, number).await, answers[number as usize]);
            }
            let reused = server.try_hold(&id, 1, "roll 3").await;
            reused.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
            assert_eq!(server.get(&id).await.rolls, last);
        }
    }

    server.crash(Duration::ZERO).await;
    server.get(&id).await;
    let read = || server.store.records_read.swap(0, SeqCst);
    read();
    roll(&server, &id, 5_000).await;
    assert_eq!(read(), 2, "one record for each thousand has the hints");
    roll(&server, &id, 5_001).await;
    assert_eq!(read(), 0);
}

#[tokio::test(start_paused = true)]
async fn ids_on_both_sides_of_a_checkpoint_that_falls_inside_one_write_are_remembered() {
    let mut server = Harness::paused().await;
    let rules = Some(Rules { lobby_timeout: millis(60_000), after_lobby_timeout: 2, ..rotation() });
    let id = server.create(CreateGameRequest { rules, open_seats: 4, ..endless(&[1]) }).await;
    let request = SetCellCapacityRequest {
        game_id: id.clone(),
        cell: 50,
        capacity: Some(2),
        request_id: "early".into(),
    };
    let early = server.games().set_cell_capacity(request.clone()).await.ok_reply();
    while server.set_capacity(&id, 50, None).await.unwrap().sequence < 998 {}
    // Four bots take their seats in records 999 to 1,002.
    server.watch(&id, 998).await.take(4).await;
    server.crash(Duration::ZERO).await;
    let late = roll(&server, &id, 0).await;
    assert_eq!(late.sequence, 1_003);
    while server.set_capacity(&id, 50, None).await.unwrap().sequence < 2_000 {}
    server.crash(Duration::ZERO).await;
    assert_eq!(roll(&server, &id, 0).await, late);
    assert_eq!(server.games().set_cell_capacity(request).await.ok_reply(), early);
}

#[tokio::test(start_paused = true)]
async fn a_late_retry_never_moves_a_snake_again() {
    let mut server = Harness::paused().await;
    let id = server.running_snake(with!(SnakeSettings { manual_clock: true, wrap: true })).await;
    let tick = async |client: &Client, number: u32| {
        let request =
            with!(TickSnakeGameRequest { game_id: id.clone(), request_id: number.to_string() });
        client.arcade().tick_snake_game(request).await.ok_reply().game.unwrap().tick
    };
    for number in 1..=1_100 {
        assert_eq!(tick(&server, number).await, number);
    }
    assert_eq!(tick(&server, 1).await, 1_100);
    server.crash(Duration::ZERO).await;
    for number in [1, 998, 1_050] {
        assert_eq!(tick(&server, number).await, 1_100);
    }
}

async fn with_key_and_guests() -> Harness {
    Harness::paused_with(|config| (config.guests, config.api_keys) = (true, vec![KEY.into()])).await
}

/// The tokens that each call with the id "order-4" gives, for every call that gives any.
async fn tokens(client: &Client, lobby: &str) -> [String; 4] {
    let request_id = |call: &str| format!("order-4{call}");
    let join = with!(JoinGameRequest { game_id: lobby.into(), request_id: request_id("") });
    let snake = with!(CreateSnakeGameRequest { require_tokens: true, request_id: request_id("") });
    let matching = with!(QuickMatchRequest { request_id: request_id(" match") });
    [
        client.games().create_game(order()).await.ok_reply().host_token,
        client.games().join_game(join).await.ok_reply().player_token,
        client.arcade().create_snake_game(snake).await.ok_reply().player_token,
        client.quick_match(matching).await.unwrap().seats.remove(0).player_token,
    ]
}

fn order() -> CreateGameRequest {
    CreateGameRequest { members_only: true, request_id: "order-4".into(), ..endless(&[1]) }
}

#[tokio::test(start_paused = true)]
async fn a_guest_and_a_back_end_who_send_one_request_never_get_each_others_tokens() {
    for secrets in [[KEY, ""], ["", KEY]] {
        let mut server = with_key_and_guests().await;
        let clients = |server: &Harness| {
            secrets.map(|it| if it == KEY { server.bearing(it) } else { server.connect() })
        };
        let lobby = with!(CreateGameRequest { open_seats: 3, require_tokens: true });
        let lobby = server.bearing(KEY).create(lobby).await;
        let [first, second] = clients(&server);
        let given = [tokens(&first, &lobby).await, tokens(&second, &lobby).await];
        for (first, second) in given[0].iter().zip(&given[1]) {
            assert!(first != second && !first.is_empty() && !second.is_empty());
        }
        server.crash(Duration::ZERO).await;
        for (client, given) in clients(&server).iter().zip(given) {
            assert_eq!(tokens(client, &lobby).await, given);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_guest_learns_nothing_from_the_id_of_a_back_ends_game_even_once_it_is_deleted() {
    let server = with_key_and_guests().await;
    let backend = server.bearing(KEY);
    let other = |request| CreateGameRequest { board_size: 5, ..request };
    backend.create(order()).await;
    server.create(other(order())).await;
    let gone = CreateGameRequest { request_id: "order-5".into(), ..order() };
    backend.delete(&backend.create(gone.clone()).await).await.unwrap();
    server.create(gone).await;
}

#[tokio::test(start_paused = true)]
async fn a_guests_game_that_is_stored_under_the_shared_name_stays_the_guests() {
    fn as_released(effects: &mut Effects) {
        let id = &Sha256::digest("order-4")[..16];
        for alias in effects.aliases.iter_mut().filter(|alias| alias.outlives_deletion) {
            alias.name = Name::new("request", &[&[1], id]);
        }
    }
    let matching = with!(QuickMatchRequest { request_id: "order-4".into() });
    for is_a_match in [false, true] {
        let call = async |client: &Client| match is_a_match {
            true => client.quick_match(matching.clone()).await.map(|answer| answer.game_id),
            false => Ok(client.games().create_game(order()).await?.into_inner().game_id),
        };
        let mut server = with_key_and_guests().await;
        *server.store.spoil.lock().unwrap() = as_released;
        let id = call(&server).await.unwrap();
        server.crash(Duration::ZERO).await;
        assert_eq!(call(&server).await.unwrap(), id);
        call(&server.bearing(KEY)).await.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
    }
}

#[tokio::test]
async fn a_guest_gets_no_token_from_a_join_that_a_release_stored_in_a_back_ends_game() {
    let data = crate::formats::a_copy("2");
    let server = Process::on(data.path(), &["--guests", "--api-key", KEY]).await;
    let backend = server.client().bearing(KEY);
    let waits = |game: &GameSummary| game.status() == GameStatus::Waiting;
    let game_id = backend.list().await.into_iter().find(waits).unwrap().game_id;
    let player = Some(with!(NewPlayer { name: "Ada".into() }));
    let join = JoinGameRequest { game_id, player, request_id: "call 6".into() };
    assert_eq!(backend.games().join_game(join.clone()).await.ok_reply().sequence, 2);
    let replayed = server.client().games().join_game(join).await;
    replayed.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
}
