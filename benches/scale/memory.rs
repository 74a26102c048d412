//! What idle games cost, and whether memory levels off.

use std::time::Duration;

use serde_json::json;
use snakepit::v1::*;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval, sleep};

use crate::common::client::Connection;
use crate::common::process::{Process, data_folder};
use crate::common::round;
use crate::common::table::Table;
use crate::size;

/// Enough to fill the watchers' tail.
const TURNS: usize = 10;

pub async fn idle() {
    for (connected, games) in [(false, size(8_000, 40)), (true, size(1_600, 40))] {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let (address, shared) = (server.address, Connection::to(server.address).await);
        let add = async |games: usize| {
            let lanes = (0..20).map(|_| shared.clone()).map(|shared| async move {
                let mut tables = Vec::new();
                for _ in 0..games / 20 {
                    let players = if connected {
                        Connection::pool(address, 2).await
                    } else {
                        vec![shared.clone()]
                    };
                    let mut table =
                        Table::lay(&shared, if connected { &players } else { &[] }).await;
                    play(&mut table, &players, TURNS).await;
                    tables.push((table, players));
                }
                tables
            });
            lanes.collect::<JoinSet<_>>().join_all().await
        };
        let began = Instant::now();
        // The first games fill the store's caches and its journal, which are no part of a game's cost.
        let _first = add(if connected { games / 4 } else { games }).await;
        let before = server.memory("VmRSS");
        let _more = add(games).await;
        assert!(began.elapsed() < Duration::from_secs(30), "so slow that games were evicted");
        let each = round((server.memory("VmRSS") - before) / games as f64, 1);
        println!(
            "{}",
            json!({"case": "idle", "two_players_connected": connected, "games": games, "kb_per_game": each})
        );
    }
}

/// A hundred games a second: a third finished, a third abandoned, and a third of Snake left to crash.
pub async fn soak() {
    let data = data_folder();
    let server = Process::snakepit("sqlite", data.path());
    let (mut beat, mut games, mut readings) =
        (interval(Duration::from_millis(10)), JoinSet::new(), Vec::new());
    let each_reading = size(6_000, 6);
    for n in 1..=10 * each_reading {
        beat.tick().await;
        games.spawn(visit(server.address, n % 3));
        while let Some(ended) = games.try_join_next() {
            ended.expect("a game went wrong");
        }
        if n % each_reading == 0 {
            readings.push(round(server.memory("VmRSS") / 1024.0, 1));
        }
    }
    games.join_all().await;
    println!(
        "{}",
        json!({"case": "soak", "games": 10 * each_reading, "rss_mb_each_minute": readings})
    );
}

async fn visit(address: std::net::SocketAddr, kind: usize) {
    let player = Connection::pool(address, 1).await;
    if kind == 0 {
        let CreateSnakeGameResponse { game_id, .. } = player[0]
            .call("ArcadeService/CreateSnakeGame", &CreateSnakeGameRequest::default())
            .await;
        player[0]
            .call::<()>(
                "ArcadeService/StartSnakeGame",
                &StartSnakeGameRequest { game_id: game_id.clone(), ..Default::default() },
            )
            .await;
        let _watcher = player[0]
            .open(
                "ArcadeService/WatchSnakeGame",
                &WatchSnakeGameRequest { game_id, ..Default::default() },
            )
            .await;
        return sleep(Duration::from_millis(500)).await;
    }
    let mut table = Table::lay(&player[0], &player).await;
    play(&mut table, &player, if kind == 1 { usize::MAX } else { TURNS }).await;
}

async fn play(table: &mut Table, players: &[Connection], turns: usize) {
    for _ in 0..turns {
        if table.over {
            break;
        }
        table.turn(players).await;
    }
}
