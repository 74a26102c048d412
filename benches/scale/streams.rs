//! Very many watchers of one game, and very many games on the clock.

use std::time::Duration;

use serde_json::json;
use snakepit::v1::*;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use crate::common::client::Connection;
use crate::common::process::{Process, cpu, data_folder};
use crate::common::table::{Table, next_event};
use crate::common::{percentile, round};
use crate::size;

/// The watchers run on a thread of their own, so that reading their events delays no player.
pub async fn watchers() {
    for (audience, pause) in [(0, 100), (size(10_000, 50), 100), (size(10_000, 50), 0)] {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let players = Connection::pool(server.address, 2).await;
        let mut table = Table::lay(&players[0], &[]).await;
        let (ready, all_ready) = tokio::sync::oneshot::channel();
        let (address, game_id) = (server.address, table.game_id.clone());
        let watching = std::thread::spawn(move || {
            crate::common::run(async {
                let (pool, mut watchers) = (Connection::pool(address, 100).await, JoinSet::new());
                for connection in pool.iter().cycle().take(audience) {
                    let request = WatchGameRequest {
                        game_id: game_id.clone(),
                        after_sequence: Some(1),
                        ..Default::default()
                    };
                    let mut answers = connection.open("GameService/WatchGame", &request).await;
                    watchers.spawn(async move {
                        let mut last = 1;
                        while let Some(event) = next_event(&mut answers).await {
                            assert_eq!(event.sequence, last + 1, "an event was lost");
                            last = event.sequence;
                        }
                        last
                    });
                }
                ready.send(()).expect("the players");
                watchers.join_all().await
            })
        });
        all_ready.await.expect("the watchers");

        let mut turns = Vec::new();
        while !table.over {
            let began = Instant::now();
            turns.push(table.turn(&players).await - began);
            sleep(Duration::from_millis(size(pause, 0) as u64)).await;
        }
        let (ended, events) = (Instant::now(), 1 + 2 * turns.len() as u32);
        assert_eq!(watching.join().expect("the watchers"), vec![events; audience]);
        let report = json!({
            "case": "watchers",
            "watchers": audience,
            "ms_between_turns": pause,
            "events_each": events,
            "last_watcher_done_after_ms": ended.elapsed().as_millis(),
            "turn_p50_ms": percentile(&mut turns, 50),
            "turn_p99_ms": percentile(&mut turns, 99),
        });
        println!("{report}");
    }
}

const INTERVAL: Duration = Duration::from_millis(40);

/// A tick's lateness is taken at its watcher, against the beat of that game's most punctual tick.
pub async fn snakes() {
    let games = size(2_000, 10);
    for (games, connections) in [(games, 8), (games, games), (games / 2, games / 2)] {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let pool = Connection::pool(server.address, connections).await;
        let (began, mut watchers) = (Instant::now(), JoinSet::new());
        let from = began + Duration::from_millis(size(6_000, 300) as u64);
        let until = from + Duration::from_millis(size(10_000, 1_000) as u64);
        for (n, connection) in (0..games as u32).zip(pool.iter().cycle()) {
            watchers.spawn(watch_snake(
                connection.clone(),
                began + Duration::from_micros(2_020) * n,
                from,
                until,
            ));
        }
        sleep_until(from).await;
        let spent = cpu(server.pid());
        let mut lateness = watchers.join_all().await.concat();
        let report = json!({
            "case": "snakes",
            "games": games,
            "connections": connections,
            "server_cpu_share": round((cpu(server.pid()) - spent).div_duration_f64(from.elapsed()), 2),
            "ticks": lateness.len(),
            "lateness_p50_ms": percentile(&mut lateness, 50),
            "lateness_p99_ms": percentile(&mut lateness, 99),
        });
        println!("{report}");
    }
}

async fn watch_snake(
    connection: Connection,
    start: Instant,
    from: Instant,
    until: Instant,
) -> Vec<Duration> {
    sleep_until(start).await;
    let settings = Some(SnakeSettings {
        wrap: true,
        tick_interval: INTERVAL.try_into().ok(),
        ..Default::default()
    });
    let request = CreateSnakeGameRequest { settings, ..Default::default() };
    let CreateSnakeGameResponse { game_id, .. } =
        connection.call("ArcadeService/CreateSnakeGame", &request).await;
    let mut answers = connection
        .open(
            "ArcadeService/WatchSnakeGame",
            &WatchSnakeGameRequest { game_id: game_id.clone(), ..Default::default() },
        )
        .await;
    let start = StartSnakeGameRequest { game_id, ..Default::default() };
    connection.call::<()>("ArcadeService/StartSnakeGame", &start).await;

    let mut beats = Vec::new();
    while beats.is_empty() || Instant::now() < until {
        let response: WatchSnakeGameResponse = answers.next().await.expect("the game ended");
        if let Some(watch_snake_game_response::Update::Step(step)) = response.update {
            beats.extend(
                Some(Instant::now())
                    .filter(|&now| now >= from)
                    .map(|now| now - INTERVAL * step.tick),
            );
        }
    }
    let punctual = beats.iter().min().copied().expect("a tick");
    beats.into_iter().map(|beat| beat - punctual).collect()
}
