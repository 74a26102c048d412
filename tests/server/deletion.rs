//! `DeleteGame`, and that a game's id is never used twice.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::*;
use crate::with;

fn retried() -> CreateGameRequest {
    with!(CreateGameRequest {
        players: vec![user("ada")],
        labels: labels(&[("cup", "a")]),
        request_id: "once".into()
    })
}

#[tokio::test(start_paused = true)]
async fn a_deleted_game_is_gone_from_calls_streams_lists_and_the_feed() {
    let mut server = Harness::paused().await;
    let (id, kept) = (
        server.create(retried()).await,
        server.create(with!(CreateGameRequest { open_seats: 1 })).await,
    );
    let snake = server.running_snake(with!(SnakeSettings { wrap: true })).await;
    let (mut watcher, (_, cursor)) =
        (server.watch(&id, 1).await, server.feed_after("").await.unwrap().next().await);
    for id in [&id, &id, &snake, "no id", &uuid::Uuid::nil().to_string()] {
        server.delete(id).await.unwrap();
    }
    watcher.try_next().await.failed(Code::NotFound, "GAME_NOT_FOUND");
    assert_eq!(server.metric("games_in_memory"), 1.0);

    for _ in 0..2 {
        server.try_get(&id).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        server.try_snake(&snake).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        server.games().create_game(retried()).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        assert_eq!(server.hold(&id, 1).await.refusal(), Refusal::GameNotFound);
        assert_eq!(server.listed(ListGamesRequest::default()).await.unwrap(), [kept.as_str()]);
        assert_eq!(
            server.listed(with!(ListGamesRequest { user_id: "ada".into() })).await.unwrap(),
            [""; 0]
        );
        let entries = server.feed_after(&cursor).await.unwrap().so_far().await;
        let changes: Vec<_> =
            entries.iter().map(|entry| (&entry.game_id, entry.change())).collect();
        assert_eq!(
            changes,
            [
                (&kept, FeedChange::Created),
                (&id, FeedChange::Deleted),
                (&snake, FeedChange::Deleted)
            ]
        );
        assert_eq!(
            entries[1].game,
            Some(feed_entry::Game::Ladders(with!(GameSummary { game_id: id.clone() })))
        );
        server.crash(Duration::ZERO).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_deletion_that_fails_leaves_whatever_the_store_says() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let mut watcher = server.watch(&id, 1).await;
    server.store.once(Fault::Refuse);
    server.delete(&id).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    server.turn(&id, 1).await;
    watcher.take(2).await;
    server.store.once(Fault::LoseAnswer);
    server.delete(&id).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    watcher.try_next().await.failed(Code::NotFound, "GAME_NOT_FOUND");
    server.delete(&id).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_creation_that_is_repeated_after_retain_makes_a_game_with_a_new_id() {
    let server = Harness::paused_with(|config| config.retain = Some(Duration::from_mins(1))).await;
    let first = server.create(retried()).await;
    assert_eq!(server.create(retried()).await, first);
    sleep(Duration::from_mins(3)).await;
    let second = server.create(retried()).await;
    server.delete(&second).await.unwrap();
    sleep(Duration::from_mins(3)).await;
    let third = server.create(retried()).await;
    assert!(first != second && second != third && first != third);
}
