//! A store with very many games, and a game with very many events.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::stream::{self, StreamExt};
use serde_json::json;
use snakepit::v1::*;
use tokio::task::JoinSet;

use crate::common::client::Connection;
use crate::common::process::{Process, SNAKEPIT, data_folder};
use crate::common::table::Table;
use crate::common::workload::Workload;
use crate::common::{percentile, round};
use crate::size;

/// Runs `fill` against a server whose store is in memory-backed files, where a sync costs
/// nothing, and backs that store up to `data`.
pub async fn prepare<T>(data: &Path, fill: impl AsyncFnOnce(Connection) -> T) -> T {
    let scratch = tempfile::tempdir_in("/dev/shm").expect("a folder in memory");
    let server = Process::snakepit("sqlite", scratch.path());
    let filled = fill(Connection::to(server.address).await).await;
    let backup =
        Command::new(SNAKEPIT).args(["backup", "--data"]).args([scratch.path(), data]).output();
    assert!(backup.expect("a backup").status.success());
    filled
}

/// Calls `make` with each number below `count`, many at a time.
pub async fn for_each(count: usize, make: impl AsyncFn(usize)) {
    stream::iter(0..count).for_each_concurrent(256, |number| make(number)).await;
}

pub async fn stored() {
    let mut stores = Vec::new();
    for games in [size(100_000, 100), size(1_000_000, 200)] {
        let data = data_folder();
        let fill = async |connection: Connection| {
            let lanes = (0..100).map(|_| connection.clone()).map(|connection| async move {
                for _ in 0..games / 100 {
                    Table::lay(&connection, &[]).await;
                }
            });
            lanes.collect::<JoinSet<_>>().join_all().await
        };
        prepare(data.path(), fill).await;
        stores.push((games, data));
    }
    for (games, data) in stores.iter().cycle().take(size(6, 1)) {
        let began = Instant::now();
        let server = Process::snakepit("sqlite", data.path());
        let (ready, rss) = (began.elapsed(), server.memory("VmRSS"));
        let mut pages = list(&Connection::to(server.address).await).await;
        let workload = Workload::on(server.address, 4);
        let (turns, (), ()) = workload.run(|| ()).await;
        let report = json!({
            "case": "stored",
            "games": games,
            "ready_ms": ready.as_millis(),
            "rss_mb_at_start": round(rss / 1024.0, 1),
            "list_page_ms": percentile(&mut pages, 50),
            "turns_per_s": turns.len() as u64 / workload.measure.as_secs(),
        });
        println!("{report}");
    }
}

/// Times each page of the newest 50,000 games.
async fn list(connection: &Connection) -> Vec<Duration> {
    let (mut request, mut times) = (ListGamesRequest::default(), Vec::new());
    while times.is_empty() || (times.len() < 1_000 && !request.page_token.is_empty()) {
        let began = Instant::now();
        let page: ListGamesResponse = connection.call("GameService/ListGames", &request).await;
        times.push(began.elapsed());
        assert_eq!(page.games.len(), 50);
        request.page_token = page.next_page_token;
    }
    times
}

async fn get(connection: &Connection, game_id: &str) -> Game {
    let got: GetGameResponse =
        connection.call("GameService/GetGame", &GetGameRequest { game_id: game_id.into() }).await;
    got.game.expect("a game")
}

/// A game at the event limit ends on a checkpoint, so the most that loading ever replays, 999
/// records, is timed on a second game.
pub async fn load() {
    let data = data_folder();
    let fill = async |connection: Connection| {
        let bots = CreateGameRequest {
            board_size: 10,
            cell_capacities: (1..=6).map(|cell| (cell, 0)).collect(),
            players: vec![NewPlayer { bot: true, ..Default::default() }; 2],
            rules: Some(Rules { bot_delay: Some(Default::default()), ..Default::default() }),
            ..Default::default()
        };
        let long =
            connection.call::<CreateGameResponse>("GameService/CreateGame", &bots).await.game_id;
        let short = Table::lay(&connection, &[]).await.game_id;
        for _ in 1..size(1_999, 9) {
            let request =
                SetCellCapacityRequest { game_id: short.clone(), cell: 5, ..Default::default() };
            connection.call::<()>("GameService/SetCellCapacity", &request).await;
        }
        if crate::common::is_brief() {
            connection
                .call::<()>(
                    "GameService/CancelGame",
                    &CancelGameRequest { game_id: long.clone(), ..Default::default() },
                )
                .await;
        }
        while get(&connection, &long).await.outcome.is_none() {
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        [get(&connection, &long).await, get(&connection, &short).await]
    };
    for game in prepare(data.path(), fill).await {
        let mut loads = Vec::new();
        for _ in 0..size(9, 1) {
            let server = Process::snakepit("sqlite", data.path());
            let connection = Connection::to(server.address).await;
            let began = Instant::now();
            assert_eq!(get(&connection, &game.game_id).await, game);
            loads.push(began.elapsed());
        }
        let end = game.outcome.map(|outcome| outcome.reason().as_str_name());
        println!(
            "{}",
            json!({"case": "load", "events": game.sequence, "end": end, "first_get_ms": percentile(&mut loads, 50)})
        );
    }
}
