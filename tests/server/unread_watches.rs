//! What a multiplexed stream's watches hold for a client that does not read.

use std::time::Duration;

use prost::Message;
use tokio::time::sleep;

use crate::support::answer::Response;
use crate::support::call::Request;
use crate::support::calls::{crowded, snapshot, watch};
use crate::support::*;
use crate::with;

/// A watch of each kind whose first update is 50 KB or more.
async fn large_watches(server: &Harness) -> [Request; 3] {
    let id = server.create(crowded()).await;
    let obstacles = (0..9_000).map(|n| GridCell { row: n / 100, column: n % 100 }).collect();
    let start = Some(GridCell { row: 99, column: 0 });
    let settings = Some(with!(SnakeSettings { rows: 100, columns: 100, start, obstacles }));
    let snake = server.arcade().create_snake_game(with!(CreateSnakeGameRequest { settings })).await;
    let snake = with!(WatchSnakeGameRequest { game_id: snake.ok_reply().game_id });
    [snapshot(&id), watch(&id, 0), Request::WatchSnakeGame(snake)]
}

#[tokio::test(start_paused = true)]
async fn their_first_updates_count_against_the_guests_share_of_large_answers() {
    let server = Harness::paused_with(|config| config.guests = true).await;
    let id = server.create(crowded()).await;
    for request in large_watches(&server).await {
        let (greedy, mut unread) = (server.connect_narrowly(1), Vec::new());
        for _ in 0..16 {
            let gateway = greedy.gateway().await.unwrap();
            gateway.send((0..36).map(|tag| (tag, request.clone())));
            unread.push(gateway);
        }
        sleep(Duration::from_secs(1)).await;
        limited(server.connect_from(1).try_get(&id).await, "large answers");
        server.connect_from(2).get(&id).await;

        drop(unread);
        server.until_metric("watchers", 0).await;
        server.connect_from(1).get(&id).await;
    }
}

#[tokio::test(start_paused = true)]
async fn one_stream_builds_them_only_as_they_are_read_so_none_is_refused() {
    let server = Harness::paused_with(|config| config.guests = true).await;
    let id = server.create(crowded()).await;
    let count = (24 << 20) / server.get(&id).await.encoded_len() + 50;
    for request in [snapshot(&id), watch(&id, 0)] {
        let mut gateway = server.connect_from(1).gateway().await.unwrap();
        gateway.send((0..count as u64).map(|tag| (tag, request.clone())));
        sleep(Duration::from_secs(1)).await;
        server.connect_from(1).get(&id).await;
        if request == snapshot(&id) {
            assert!(server.metric("watchers") < 100.0, "it has built them all");
        }
        let answers = gateway.take(count).await;
        assert!(answers.iter().all(|(_, answer)| matches!(answer, Response::WatchGame(_))));
    }
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_that_had_to_wait_still_comes_before_the_calls_sent_after_it() {
    let server = Harness::paused().await;
    let (large, id) = (server.create(crowded()).await, server.create(seeded(&[1])).await);
    let mut gateway = server.connect_from(1).gateway().await.unwrap();
    gateway.send((2..102).map(|tag| (tag, snapshot(&large))));
    gateway.send([(0, snapshot(&id)), (1, calls::hold(&id, 1))]);
    let answers = gateway.take(103).await;
    let Response::WatchGame(first) = &answers[0].1 else { panic!("{:?}", answers[0]) };
    let Some(watch_game_response::Update::Snapshot(game)) = &first.update else { panic!() };
    assert_eq!(game.sequence, 1);
    assert_eq!(Vec::from_iter(answers[1..3].iter().map(calls::brief)), ["0 saw 2", "1 made 2"]);
}
