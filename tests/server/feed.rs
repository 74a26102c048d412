//! `WatchFeed`: what it tells, how it resumes, and what it refuses.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::support::FeedChange::{Created, Deleted, Ended, Started};
use crate::support::*;
use crate::with;

fn changes(entries: &[FeedEntry]) -> Vec<(&str, FeedChange)> {
    entries.iter().map(|entry| (entry.game_id.as_str(), entry.change())).collect()
}

async fn whole(server: &Harness) -> Vec<FeedEntry> {
    server.feed_after("").await.unwrap().so_far().await
}

#[tokio::test(start_paused = true)]
async fn each_beginning_and_end_of_either_game_is_there_once_as_it_left_the_game() {
    let server = Harness::paused().await;
    let lobby = with!(CreateGameRequest {
        players: vec![user("ada")],
        open_seats: 1,
        labels: labels(&[("cup", "a")])
    });
    let played =
        server.create(CreateGameRequest { seed: "snakepit".into(), ..lobby.clone() }).await;
    let cancelled = server.create(lobby).await;
    let running = server.create(seeded(&[1])).await;
    let snake = server.running_snake(with!(SnakeSettings { manual_clock: true })).await;
    server.pause_snake(&snake).await.unwrap();
    server.start_snake(&snake).await.unwrap();
    server.join(&played, user("bo")).await.unwrap();
    server.turn(&played, 1).await;
    server.cancel(&cancelled).await.unwrap();
    sleep(Duration::from_secs(1)).await;
    let end = server.leave(&played, 2).await.unwrap();
    server.end_snake(&snake).await.unwrap();
    server.end_snake(&snake).await.unwrap();

    let entries = whole(&server).await;
    let expected = [
        (&played, Created),
        (&cancelled, Created),
        (&running, Created),
        (&running, Started),
        (&snake, Created),
        (&snake, Started),
        (&played, Started),
        (&cancelled, Ended),
        (&played, Ended),
        (&snake, Ended),
    ];
    assert_eq!(changes(&entries), expected.map(|(id, change)| (id.as_str(), change)));
    let summary = |i: usize| match entries[i].game.clone() {
        Some(feed_entry::Game::Ladders(summary)) => summary,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        (summary(0).status(), summary(0).player_count, summary(0).outcome),
        (GameStatus::Waiting, 1, None)
    );
    let (over, game) = (summary(8), server.get(&played).await);
    assert_eq!(
        (over.game_id, over.outcome, over.players, over.labels),
        (played, end.outcome, game.players, game.labels)
    );
    assert_eq!((entries[8].time, over.end_time), (end.time, end.time));
    let listed = server.list_snakes(SnakeStatus::Over).await.remove(0);
    assert_eq!((listed.end(), listed.end_time), (SnakeEnd::GaveUp, entries[9].time));
    assert_eq!(entries[9].game, Some(feed_entry::Game::Snake(listed)));
}

#[tokio::test(start_paused = true)]
async fn every_cursor_resumes_right_after_its_entry_even_after_a_crash() {
    let mut server = Harness::paused().await;
    for _ in 0..150 {
        server.create(seeded(&[1])).await;
    }
    let (mut reader, mut read) = (server.feed_after("").await.unwrap(), Vec::new());
    for _ in 0..300 {
        read.push(reader.next().await);
    }
    server.crash(Duration::ZERO).await;
    reader.response().await.failed(Code::Unavailable, "SHUTTING_DOWN");
    for (i, (_, cursor)) in read.iter().enumerate().step_by(23) {
        let rest = server.feed_after(cursor).await.unwrap().so_far().await;
        assert!(rest.iter().eq(read[i + 1..].iter().map(|(entry, _)| entry)), "after {i}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_live_entry_comes_at_once_even_if_its_caller_was_never_answered() {
    let server = Harness::paused().await;
    let old = server.create(seeded(&[1])).await;
    let (mut reader, _) =
        server.open_feed(with!(WatchFeedRequest { from_now: true })).await.unwrap();
    let began = Instant::now();
    server.store.once(Fault::LoseAnswer);
    server.cancel(&old).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    assert_eq!(changes(&[reader.next().await.0]), [(old.as_str(), Ended)]);
    assert_eq!(began.elapsed(), Duration::ZERO);
}

#[tokio::test(start_paused = true)]
async fn filters_pass_over_entries_and_the_heartbeat_moves_the_cursor_past_them() {
    let server = Harness::paused().await;
    let mut ids = Vec::new();
    for pairs in
        [&[("cup", "a"), ("tier", "1")][..], &[("cup", "a")], &[("cup", "b"), ("tier", "1")]]
    {
        ids.push(server.create(CreateGameRequest { labels: labels(pairs), ..seeded(&[1]) }).await);
        server.cancel(ids.last().unwrap()).await.unwrap();
    }
    server.delete(&ids[1]).await.unwrap();
    server.create(seeded(&[1])).await;
    let (changed, labels) =
        (vec![Ended.into(), Deleted.into()], labels(&[("cup", "a"), ("tier", "1")]));
    let (mut reader, _) =
        server.open_feed(with!(WatchFeedRequest { changes: changed, labels })).await.unwrap();
    let (began, entries) = (Instant::now(), [reader.next().await.0, reader.next().await.0]);
    assert_eq!(changes(&entries), [(ids[0].as_str(), Ended), (&ids[1], Deleted)]);
    let beat = reader.response().await.unwrap();
    assert!(beat.entry.is_none() && began.elapsed() <= Duration::from_secs(10));
    assert_eq!(server.feed_after(&beat.cursor).await.unwrap().so_far().await, []);
}

#[tokio::test(start_paused = true)]
async fn retain_expires_only_the_cursors_that_would_miss_an_entry() {
    let server = Harness::paused_with(|config| config.retain = Some(Duration::from_mins(5))).await;
    let (mut reader, start) = server.open_feed(WatchFeedRequest::default()).await.unwrap();
    server.create(seeded(&[1])).await;
    let [(_, behind), (_, caught_up)] = [reader.next().await, reader.next().await];
    drop(reader);
    sleep(Duration::from_mins(7)).await;
    let new = server.create(with!(CreateGameRequest { open_seats: 1 })).await;
    for cursor in [start, behind] {
        server.feed_after(&cursor).await.failed(Code::OutOfRange, "CURSOR_EXPIRED");
    }
    for cursor in [caught_up, String::new()] {
        let entries = server.feed_after(&cursor).await.unwrap().so_far().await;
        assert_eq!(changes(&entries), [(new.as_str(), Created)]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_reader_who_stops_reading_stops_being_read_for_and_then_misses_nothing() {
    let server = Harness::paused().await;
    let mut reader = server.connect_narrowly(1).feed_after("").await.unwrap();
    let mut ids = Vec::new();
    for _ in 0..1_000 {
        ids.push(server.create(with!(CreateGameRequest { open_seats: 1 })).await);
    }
    assert!(server.store.records_read.load(SeqCst) < 500);
    for id in ids {
        assert_eq!(reader.next().await.0.game_id, id);
    }
}

#[tokio::test]
async fn bad_cursors_and_filters_are_refused_by_field() {
    let (server, other) = (Harness::new().await, Harness::new().await);
    let (_, ours) = server.open_feed(WatchFeedRequest::default()).await.unwrap();
    let (_, theirs) = other.open_feed(WatchFeedRequest::default()).await.unwrap();
    for cursor in ["0", "\0", &theirs, &ours.replacen('0', "1", 1), &format!("{ours} ")] {
        server.feed_after(cursor).await.invalid(&["after_cursor"]);
    }
    let request = WatchFeedRequest {
        after_cursor: ours,
        from_now: true,
        changes: vec![1, 0, 9],
        labels: labels(&[("A", "")]),
    };
    server.open_feed(request).await.invalid(&["from_now", "changes[1]", "changes[2]", "labels"]);
}
