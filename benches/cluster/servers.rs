//! What a turn costs the servers and their database, how late the feed is, and how long a failover takes.

use std::time::{Duration, Instant, SystemTime};

use rustix::process::Signal;
use serde_json::json;
use snakepit::v1::*;
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use crate::common::client::{Connection, frame};
use crate::common::process::{Process, data_folder};
use crate::common::table::Table;
use crate::common::workload::{Connections, Workload};
use crate::common::{is_brief, percentile, report};
use crate::postgres::Postgres;

const FAILOVER_GAMES: usize = 1_000;

fn rounds() -> usize {
    if is_brief() { 1 } else { 5 }
}

pub async fn turns() {
    for (count, forwarded) in [(1, false), (3, false), (3, true)].repeat(rounds()) {
        let database = Postgres::new().await;
        let servers = start(&database, count);
        let workload = Workload {
            servers: servers.iter().map(|server| server.address).collect(),
            play_elsewhere: forwarded,
            ..Workload::on(servers[0].address, 8)
        };
        let mut report = report::measure(&workload, &servers, Some(database.pid())).await;
        (report["servers"], report["forwarded"]) = (count.into(), forwarded.into());
        println!("{report}");
    }
}

pub async fn games() {
    let sizes = if is_brief() { vec![200] } else { [128, 320, 12_800].repeat(3) };
    for games in sizes {
        let database = Postgres::new().await;
        let limit = ["--max-streams", "60000"];
        let server = Process::snakepit_with(&database.url(), data_folder().path(), &limit);
        let connections = Connections::Shared(8);
        let workload = Workload { games, connections, ..Workload::on(server.address, 8) };
        println!("{}", report::measure(&workload, &[server], Some(database.pid())).await);
    }
}

/// From the time in each entry, which is taken before its write, until a reader elsewhere has it.
pub async fn feed() {
    let database = Postgres::new().await;
    let servers = start(&database, 3);
    let writer = Connection::to(servers[0].address).await;
    let reader = Connection::to(servers[1].address).await;
    let lobby = CreateGameRequest { player_ids: vec![1], open_seats: 1, ..Default::default() };
    for rate in [47_u32, 470] {
        let games = if is_brief() { 3 } else { 10 * rate };
        let from_now = WatchFeedRequest { from_now: true, ..Default::default() };
        let mut feed = reader.open("FeedService/WatchFeed", &from_now).await;
        feed.next::<WatchFeedResponse>().await.expect("a first response");
        let (began, mut creations) = (tokio::time::Instant::now(), JoinSet::new());
        for n in 0..games {
            let (writer, lobby) = (writer.clone(), lobby.clone());
            creations.spawn(async move {
                sleep_until(began + Duration::from_secs(1) * n / rate).await;
                writer.call::<()>("GameService/CreateGame", &lobby).await;
            });
        }
        let mut delays = Vec::new();
        let reading = async {
            while delays.len() < games as usize {
                let response: WatchFeedResponse = feed.next().await.expect("a feed never ends");
                let time = response.entry.and_then(|entry| SystemTime::try_from(entry.time?).ok());
                delays.extend(time.map(|time| time.elapsed().unwrap_or_default()));
            }
        };
        tokio::join!(reading, creations.join_all());
        let delays = [50, 99, 100].map(|percent| percentile(&mut delays, percent));
        println!(
            "{}",
            json!({"case": "live_feed", "entries_per_second": rate, "delay_ms": delays})
        );
    }
}

pub async fn failovers() {
    failover(Signal::TERM, "SIGTERM").await;
    if !is_brief() {
        failover(Signal::KILL, "SIGKILL").await;
    }
}

fn start(database: &Postgres, count: usize) -> Vec<Process> {
    (0..count).map(|_| Process::snakepit(&database.url(), data_folder().path())).collect()
}

/// From the signal to an owner until another server answers a hold, and until every one of the
/// owner's other games, which nobody calls, has a new owner.
async fn failover(signal: Signal, name: &str) {
    let (mut answered, mut resumed) = (Vec::new(), Vec::new());
    let games = if is_brief() { 5 } else { FAILOVER_GAMES };
    for _ in 0..rounds() {
        let database = Postgres::new().await;
        let servers = start(&database, 3);
        let (owner, other) =
            (Connection::to(servers[0].address).await, Connection::to(servers[1].address).await);
        let bots = CreateGameRequest {
            players: vec![NewPlayer { bot: true, ..Default::default() }; 2],
            ..Default::default()
        };
        for _ in 0..games {
            owner.call::<()>("GameService/CreateGame", &bots).await;
        }
        let mut table = Table::lay(&owner, &[]).await;
        table.turn(std::slice::from_ref(&other)).await;
        let hold = frame(&HoldDiceRequest { game_id: table.game_id, ..Default::default() });

        let began = Instant::now();
        servers[0].signal(signal);
        let taken = "SELECT count(*) FROM snakepit.games WHERE epoch > 0 AND due IS NULL";
        while other.try_open("GameService/HoldDice", hold.clone()).await.is_err()
            || database.sql(taken).await == "0"
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        answered.push(began.elapsed());
        let waiting = "SELECT count(*) FROM snakepit.games WHERE epoch = 0 AND due IS NOT NULL";
        while database.sql(waiting).await != "0" {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        resumed.push(began.elapsed());
    }
    let report = json!({
        "case": "failover",
        "signal": name,
        "bot_games": games,
        "playable_after_ms": [percentile(&mut answered, 50), percentile(&mut answered, 100)],
        "all_adopted_after_ms": [percentile(&mut resumed, 50), percentile(&mut resumed, 100)],
    });
    println!("{report}");
}
