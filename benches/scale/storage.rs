//! A store with very many games, and a game with very many events.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use futures_util::stream::{self, StreamExt};
use serde_json::json;
use snakepit::v1::*;
use tokio::sync::Semaphore;

use crate::common::client::{Answers, Connection};
use crate::common::process::{Process, SNAKEPIT, data_folder};
use crate::common::table::{Table, request_id};
use crate::common::targets::target;
use crate::common::workload::{Connections, Workload};
use crate::common::{percentile, report, round};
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

/// Every start follows a `kill -9` in the middle of play.
pub async fn stored() {
    let mut stores = Vec::new();
    for games in [size(100_000, 60), size(1_000_000, 0)].into_iter().take(size(2, 1)) {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let sample = play_to_the_end(&Connection::to(server.address).await, games).await;
        eprintln!("{games} games have been played");
        stores.push((games, data, sample));
    }
    for (games, data, sample) in stores.iter().cycle().take(size(6, 1)) {
        let began = Instant::now();
        let server = Process::snakepit("sqlite", data.path());
        let (ready, rss) = (began.elapsed(), server.memory("VmRSS"));
        let connection = Connection::to(server.address).await;
        let (mut pages, mut loads) = (list(&connection).await, Vec::new());
        for game_id in sample {
            let began = Instant::now();
            assert!(get(&connection, game_id).await.outcome.is_some());
            loads.push(began.elapsed());
        }
        let workload =
            Workload { connections: Connections::Shared(8), ..Workload::on(server.address, 4) };
        let turns = report::measure(&workload, &[server], None).await;
        let file = std::fs::metadata(data.path().join("snakepit.db")).expect("a database");
        let report = json!({
            "case": "stored",
            "games": games,
            "file_mb": file.len() >> 20,
            "ready_ms": ready.as_millis(),
            "rss_mb_at_start": round(rss / 1024.0, 1),
            "list_page_ms": percentile(&mut pages, 50),
            "first_get_ms": percentile(&mut loads, 50),
            "server_cpu_us_per_turn": turns["server_cpu_us_per_turn"],
            "disk_bytes_per_turn": turns["disk_bytes_per_turn"],
        });
        println!("{report}");
        target("ready in a second", ready < Duration::from_secs(1));
    }
}

/// Has pairs of bots play classic games in turns, and gives the ids of some from all over the store.
async fn play_to_the_end(connection: &Connection, games: usize) -> Vec<String> {
    let ended = WatchFeedRequest { changes: vec![FeedChange::Ended.into()], ..Default::default() };
    let mut feed = connection.open("FeedService/WatchFeed", &ended).await;
    let (tables, mut sample) = (Semaphore::new(1_024), Vec::new());
    let mut request = two_bots();
    request.rules.get_or_insert_default().set_turn_order(TurnOrder::Rotation);
    let creating = for_each(games, async |_| {
        tables.acquire().await.expect("a table").forget();
        connection.call::<()>("GameService/CreateGame", &request).await;
    });
    let counting = async {
        for number in 0..games {
            let game_id = next_entry(&mut feed).await.game_id;
            sample.extend((number % games.div_ceil(200) == 0).then_some(game_id));
            tables.add_permits(1);
        }
    };
    tokio::join!(creating, counting);
    sample
}

fn two_bots() -> CreateGameRequest {
    CreateGameRequest {
        players: vec![NewPlayer { bot: true, ..Default::default() }; 2],
        rules: Some(Rules { bot_delay: Some(Default::default()), ..Default::default() }),
        ..Default::default()
    }
}

pub async fn next_entry(feed: &mut Answers) -> FeedEntry {
    loop {
        let response: WatchFeedResponse = feed.next().await.expect("the feed ended");
        if let Some(entry) = response.entry {
            return entry;
        }
    }
}

/// Times each page of the newest 50,000 games.
async fn list(connection: &Connection) -> Vec<Duration> {
    let (mut request, mut times) = (ListGamesRequest::default(), Vec::new());
    for _ in 0..size(1_000, 1) {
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
            ..two_bots()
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
        let (mut loads, mut holds) = (Vec::new(), Vec::new());
        for _ in 0..size(9, 1) {
            let server = Process::snakepit("sqlite", data.path());
            let connection = Connection::to(server.address).await;
            let began = Instant::now();
            assert_eq!(get(&connection, &game.game_id).await, game);
            loads.push(began.elapsed());
            // It is refused, once the game has made sure that its id is new.
            let (game_id, request_id, began) = (game.game_id.clone(), request_id(), Instant::now());
            let hold = HoldDiceRequest { game_id, request_id, player_id: -1, ..Default::default() };
            let answer: HoldDiceResponse = connection.call("GameService/HoldDice", &hold).await;
            holds.push(began.elapsed());
            assert_eq!((answer.success, answer.sequence), (Some(false), game.sequence));
        }
        let end = game.outcome.map(|outcome| outcome.reason().as_str_name());
        println!(
            "{}",
            json!({"case": "load", "events": game.sequence, "end": end, "first_get_ms": percentile(&mut loads, 50), "first_id_ms": percentile(&mut holds, 50)})
        );
    }
}
