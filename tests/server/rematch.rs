//! `Rematch`: everybody who comes back lands in one game.

use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::sleep;

use crate::support::*;
use crate::with;

const KEY: &str = "key";

/// A game of three people and a bot that is over, on a server with a key and no guests.
async fn finished() -> (Harness, CreateGameResponse) {
    let server = Harness::paused_with(|config| config.api_keys = vec![KEY.into()]).await;
    let request = with!(CreateGameRequest {
        board_size: 6,
        players: vec![user("ada"), user("bo"), user("cy"), bot()],
        rules: Some(Rules { players_may_start: true, ..rotation() }),
        seed: "known".into(),
        members_only: true,
        labels: labels(&[("cup", "a")]),
        leaderboards: vec!["wins".into()],
    });
    let backend = server.bearing(KEY);
    let created = backend.games().create_game(request).await.ok_reply();
    backend.set_capacity(&created.game_id, 9, Some(0)).await.unwrap();
    backend.rematch(&created.game_id, 1, "").await.failed(Code::FailedPrecondition, "WRONG_STATUS");
    backend.turn(&created.game_id, 1).await;
    backend.cancel(&created.game_id).await.unwrap();
    (server, created)
}

async fn back(
    server: &Harness,
    old: &CreateGameResponse,
    player: i32,
    request_id: &str,
) -> Result<RematchResponse, Status> {
    server.bearing(&old.player_tokens[&player]).rematch(&old.game_id, player, request_id).await
}

#[tokio::test(start_paused = true)]
async fn everybody_lands_in_one_game_however_often_and_at_once_they_call() {
    let (mut server, old) = finished().await;
    let answers = join_all([3, 1, 3, 2, 1, 2].map(|player| back(&server, &old, player, ""))).await;
    server.crash(Duration::ZERO).await;
    let backend = server.bearing(KEY);
    let before =
        backend.games().get_game(GetGameRequest { game_id: old.game_id.clone() }).await.ok_reply();
    let (game, before) = (backend.get(&before.rematch_game_id).await, before.game.unwrap());
    for answer in answers.into_iter().map(Result::unwrap) {
        let Seat { player, player_token } = answer.seat.clone().unwrap();
        let player = player.unwrap();
        assert_eq!(back(&server, &old, player.player_id, "").await.unwrap(), answer);
        assert_eq!(
            player,
            Player { position: 0, ..before.players[player.player_id as usize - 1].clone() }
        );
        assert_eq!(server.bearing(&player_token).get(&answer.game_id).await, game);
    }
    assert_eq!(
        (game.status(), game.players.len(), backend.list().await.len()),
        (GameStatus::Running, 4, 2)
    );
    assert_eq!(
        (&game.board, &game.cell_capacities, &game.previous_game_id),
        (&before.board, &before.cell_capacities, &old.game_id)
    );
    assert!(game.members_only && !game.randomness.unwrap().chosen_by_creator);
    assert_eq!((game.labels.len(), game.leaderboards.len()), (0, 0));
}

#[tokio::test(start_paused = true)]
async fn only_a_back_ends_rematch_keeps_the_labels_and_nobody_else_can_sit_in_it() {
    let (server, old) = finished().await;
    let backend = server.bearing(KEY);
    let id = backend.rematch(&old.game_id, 1, "").await.unwrap().game_id;
    let game = backend.get(&id).await;
    assert_eq!(
        (game.labels, game.leaderboards),
        (labels(&[("cup", "a")]), vec!["wins".to_owned()])
    );
    backend.join(&id, user("eve")).await.failed(Code::FailedPrecondition, "GAME_FULL");
    for absent in [4, 9] {
        backend
            .rematch(&old.game_id, absent, "")
            .await
            .failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
    }
    backend
        .matches()
        .rematch(with!(RematchRequest { game_id: old.game_id }))
        .await
        .invalid(&["player_id"]);
}

#[tokio::test(start_paused = true)]
async fn it_starts_without_a_latecomer_and_is_no_place_for_a_leaver() {
    let (server, old) = finished().await;
    let id = back(&server, &old, 1, "").await.unwrap().game_id;
    let second = back(&server, &old, 2, "").await.unwrap().seat.unwrap();
    server
        .bearing(&second.player_token)
        .start(&id)
        .await
        .failed(Code::PermissionDenied, "NOT_ALLOWED");
    sleep(Duration::from_secs(31)).await;
    back(&server, &old, 3, "").await.failed(Code::FailedPrecondition, "GAME_FULL");
    server.bearing(&second.player_token).leave(&id, 2).await.unwrap();
    back(&server, &old, 2, "").await.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
    server.bearing(KEY).cancel(&id).await.unwrap();
    assert_eq!(back(&server, &old, 1, "").await.unwrap().game_id, id);
    server
        .bearing(&second.player_token)
        .rematch(&id, 2, "")
        .await
        .failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
}

#[tokio::test(start_paused = true)]
async fn one_that_nobody_else_joins_is_cancelled_and_a_new_call_but_no_retry_makes_another() {
    let (server, old) = finished().await;
    server.store.once(Fault::LoseAnswer);
    back(&server, &old, 1, "first").await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    sleep(Duration::from_secs(35)).await;
    let first = back(&server, &old, 1, "first").await.unwrap();
    assert_eq!(
        server.bearing(KEY).get(&first.game_id).await.outcome.unwrap().reason(),
        EndReason::Cancelled
    );
    server
        .bearing(KEY)
        .rematch(&first.game_id, 1, "")
        .await
        .failed(Code::FailedPrecondition, "WRONG_STATUS");
    back(&server, &old, 2, "first").await.failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
    let second = back(&server, &old, 2, "second").await.unwrap().game_id;
    assert!(
        second != first.game_id && back(&server, &old, 1, "third").await.unwrap().game_id == second
    );
}

#[tokio::test(start_paused = true)]
async fn rematches_count_in_a_guests_rate() {
    let (server, old) = finished().await;
    while back(&server, &old, 1, "").await.is_ok() {}
    assert_eq!(server.refusals("guest_rate"), 1.0);
}

#[tokio::test(start_paused = true)]
async fn the_last_player_of_several_gets_no_game_of_one_but_a_lone_player_plays_again() {
    let server = Harness::paused().await;
    let timed = Some(Rules { turn_timeout: millis(1_000), ..rotation() });
    let [left, forfeited] = [
        server.create(seeded(&[1, 2])).await,
        server.create(CreateGameRequest { rules: timed, ..seeded(&[2, 1]) }).await,
    ];
    server.leave(&left, 2).await.unwrap();
    for id in [left, forfeited] {
        server.watch(&id, 0).await.until_the_end().await;
        server.rematch(&id, 1, "").await.failed(Code::FailedPrecondition, "WRONG_STATUS");
        server.rematch(&id, 2, "").await.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
    }
    let alone = server.create(seeded(&[1])).await;
    server.cancel(&alone).await.unwrap();
    let again = server.rematch(&alone, 1, "").await.unwrap().game_id;
    assert_eq!(server.get(&again).await.status(), GameStatus::Running);
}

#[tokio::test(start_paused = true)]
async fn it_does_not_wait_for_one_who_came_back_and_left() {
    let (server, old) = finished().await;
    let backend = server.bearing(KEY);
    let id = back(&server, &old, 1, "").await.unwrap().game_id;
    back(&server, &old, 2, "").await.unwrap();
    backend.leave(&id, 1).await.unwrap();
    assert_eq!(backend.get(&id).await.status(), GameStatus::Waiting);
    back(&server, &old, 3, "").await.unwrap();
    assert_eq!(backend.get(&id).await.status(), GameStatus::Running);
}
