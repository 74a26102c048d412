//! Watchers, and the locks, evictions and hang-ups that must not disturb them or the game.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use tonic::transport::Endpoint;

use crate::support::load::Load;
use crate::support::*;

#[tokio::test]
async fn a_watcher_starts_from_a_snapshot_or_a_sequence_and_ends_with_the_game() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1, 2])).await;
    server.turn(&id, 1).await;
    let mut fresh = server.try_watch(&id, None).await.unwrap();
    let snapshot = fresh.0.message().await.unwrap().unwrap().update;
    assert_eq!(snapshot, Some(watch_game_response::Update::Snapshot(server.get(&id).await)));
    let resumed = server.watch(&id, 2).await;
    server.try_watch(&id, Some(4)).await.failed(Code::OutOfRange, "SEQUENCE_AHEAD");

    server.turn(&id, 2).await;
    server.cancel(&id).await.unwrap();
    let history = server.watch(&id, 0).await.until_the_end().await;
    assert_eq!(model::fold(&history), server.get(&id).await);
    assert_eq!(fresh.until_the_end().await, history[3..]);
    assert_eq!(resumed.until_the_end().await, history[2..]);
    assert_eq!(server.watch(&id, 6).await.until_the_end().await, []);

    let mut late = server.try_watch(&id, None).await.unwrap().0;
    assert!(late.message().await.unwrap().is_some() && late.message().await.unwrap().is_none());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_watcher_that_stops_reading_slows_nobody_and_then_gets_everything() {
    let server = Harness::new().await;
    let id = server.create(endless(&[1])).await;
    // So small a window that the server, not the client's buffer, has to hold the backlog.
    let narrow =
        Endpoint::from_shared(server.server.url()).unwrap().initial_stream_window_size(1_024);
    let mut stalled = Client::over(narrow.connect_lazy()).watch(&id, 0).await;
    let mut keen = server.connect().watch(&id, 0).await;
    let keen = tokio::spawn(async move { keen.take(10_001).await });
    for _ in 0..5_000 {
        server.turn(&id, 1).await;
    }
    let seen = keen.await.unwrap();

    let read_before = server.store.records_read.load(SeqCst);
    assert!(stalled.take(10_001).await == seen);
    assert!(
        server.store.records_read.load(SeqCst) - read_before > 9_000,
        "the backlog was not left to the store"
    );
    assert_eq!(model::fold(&seen), server.get(&id).await);

    let mut server = server;
    server.crash(Duration::ZERO).await;
    assert_eq!(server.get(&id).await, model::fold(&seen));
    assert_eq!(
        server.store.records_read.load(SeqCst),
        2,
        "loading starts from the checkpoint at 10,000"
    );
}

#[tokio::test(start_paused = true)]
async fn a_game_waiting_on_its_write_blocks_no_other_and_shows_nothing() {
    let server = Harness::paused().await;
    let (slow, other) = (server.create(seeded(&[1])).await, server.create(seeded(&[1])).await);
    let mut watcher = server.watch(&slow, 1).await;
    let (gate, arrived) = server.store.gate_next_write();
    let (client, id) = (server.connect(), slow.clone());
    let holding = tokio::spawn(async move { client.hold(&id, 1).await });
    arrived.await;

    assert_eq!(server.turn(&other, 1).await.sequence, 3);
    assert!(
        tokio::time::timeout(Duration::from_secs(5), watcher.next()).await.is_err(),
        "shown before it was stored"
    );
    assert!(!holding.is_finished(), "answered before it was stored");

    gate.add_permits(1);
    assert_eq!((holding.await.unwrap().sequence, watcher.next().await.sequence), (2, 2));
}

#[tokio::test]
async fn a_caller_that_hangs_up_in_mid_call_leaves_the_game_whole() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1])).await;
    server.hold(&id, 1).await;
    let mut watcher = server.watch(&id, 2).await;
    let (gate, arrived) = server.store.gate_next_write();
    tokio::select! {
        answer = server.try_roll(&id, 1, "roll") => panic!("{answer:?}"),
        () = arrived => {}
    }
    server.until_metric(r#"calls_total{method="RollDiceAndMove",code="CANCELLED"}"#, 1).await;
    gate.add_permits(1);

    let event = watcher.next().await;
    assert_eq!(server.try_roll(&id, 1, "roll").await.unwrap().r#move.map(Kind::Moved), event.kind);
    assert_eq!(server.get(&id).await.rolls, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn eviction_racing_with_callers_and_watchers_leaves_games_whole() {
    let server = Arc::new(Harness::new().await);
    let id = server.create(endless(&[1])).await;
    let client = server.connect();
    let mut load = Load::start(Arc::new(move || client.clone()), 2, Duration::ZERO).await;
    let evicting = tokio::spawn({
        let server = Arc::clone(&server);
        async move {
            loop {
                server.evict();
                tokio::task::yield_now().await;
            }
        }
    });

    // This game is watched only now and then, so it keeps leaving memory.
    let mut seen = server.history(&id).await;
    while server.store.loads.load(SeqCst) < 100 {
        let after = seen.len() as u32;
        let (_, mut watcher) = tokio::join!(server.turn(&id, 1), server.watch(&id, after));
        seen.extend(watcher.take(2).await);
    }
    assert_eq!(model::fold(&seen), server.get(&id).await);
    load.advance(50).await;
    load.check().await;
    evicting.abort();
}

#[tokio::test(start_paused = true)]
async fn an_idle_game_leaves_memory_unless_it_is_watched() {
    let server = Harness::paused().await;
    let (idle, watched) = (server.create(seeded(&[1])).await, server.create(seeded(&[1])).await);
    let watcher = server.watch(&watched, 1).await;
    let before = server.get(&idle).await;
    tokio::time::sleep(Duration::from_secs(40)).await;
    assert_eq!((server.metric("games_in_memory"), server.metric("watchers")), (1.0, 1.0));
    drop(watcher);
    server.until_metric("games_in_memory", 0).await;
    assert_eq!(server.get(&idle).await, before);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_crowd_that_is_woken_in_slices_misses_no_event_however_it_comes_and_goes() {
    let server = Harness::new().await;
    let id = server.create(endless(&[1])).await;
    let mut crowd = tokio::task::JoinSet::new();
    for n in 0..300 {
        let mut watcher = server.watch(&id, 1).await;
        crowd.spawn(async move { watcher.take(if n % 3 == 0 { 7 } else { 40 }).await });
    }
    for _ in 0..20 {
        server.turn(&id, 1).await;
    }
    let seen = tokio::time::timeout(std::time::Duration::from_mins(1), crowd.join_all()).await;
    let history = server.history(&id).await;
    assert!(
        seen.expect("a watcher was never woken").iter().all(|seen| history[1..].starts_with(seen))
    );
}

/// Each is left in the middle of catching up, some of them in the queue for a store's reader.
#[tokio::test(flavor = "multi_thread")]
async fn watchers_who_stop_reading_while_they_catch_up_hold_up_no_read_of_the_store() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let id = client.create(endless(&[1])).await;
    for _ in 0..150 {
        client.turn(&id, 1).await;
    }
    let endpoint = tonic::transport::Endpoint::from_shared(server.url.clone()).unwrap();
    let slow = Client::over(endpoint.initial_stream_window_size(256).connect_lazy());
    let watch = async |_| {
        let mut watcher = slow.watch(&id, 0).await;
        watcher.next().await;
        watcher
    };
    let others_go_on = async {
        let _stopped = futures_util::future::join_all((0..200).map(watch)).await;
        client.history(&id).await.len()
    };
    assert_eq!(
        tokio::time::timeout(std::time::Duration::from_secs(30), others_go_on).await,
        Ok(301)
    );
}
