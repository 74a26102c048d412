//! What a back end asks of a large store: filtered pages, and the feed from its start and live.

use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use snakepit::v1::*;
use tokio::time::{Instant, sleep, sleep_until};

use crate::common::client::{Answers, Connection, frame};
use crate::common::process::{Process, data_folder};
use crate::common::targets::target;
use crate::common::{percentile, round};
use crate::size;
use crate::storage::{for_each, next_entry, prepare};

/// A user's games and a label's are this many, spread evenly over the store.
const GAMES_EACH: usize = 100;
const PAGE: usize = 50;

pub async fn feed() {
    for (games, rate, stalled) in
        [(size(100_000, 200), 100, size(100, 4)), (1_000_000, 1_000, 1_000)]
            .into_iter()
            .take(size(2, 1))
    {
        let (data, groups) = (data_folder(), games / GAMES_EACH);
        let fill = async |connection: Connection| {
            for_each(games, async |number| drop(create(&connection, number % groups).await)).await;
        };
        prepare(data.path(), fill).await;
        let server = Process::snakepit("sqlite", data.path());
        let connection = Connection::to(server.address).await;
        let by_user = |group| ListGamesRequest { user_id: user(group), ..Default::default() };
        let by_label = |group| ListGamesRequest { labels: labels(group), ..Default::default() };
        let mut by_user = pages(&connection, groups, by_user).await;
        let mut by_label = pages(&connection, groups, by_label).await;
        let entries_per_s = read_all(&connection, games).await;
        let mut delays = live(&connection, rate).await;

        let before = server.memory("VmRSS");
        let readers = stall(&server, stalled).await;
        let mut beside_stalled = live(&connection, rate).await;
        let each = (server.memory("VmRSS") - before) / readers.len() as f64;
        let report = json!({
            "case": "feed",
            "games": games,
            "page_by_user_ms": [percentile(&mut by_user, 50), percentile(&mut by_user, 99)],
            "page_by_label_ms": [percentile(&mut by_label, 50), percentile(&mut by_label, 99)],
            "entries_per_s": entries_per_s,
            "new_games_per_s": rate,
            "live_ms": [percentile(&mut delays, 50), percentile(&mut delays, 99)],
            "stalled_readers": stalled,
            "kb_per_stalled_reader": round(each, 0),
            "live_beside_them_ms": [percentile(&mut beside_stalled, 50), percentile(&mut beside_stalled, 99)],
        });
        println!("{report}");
        target(
            "a page in 5 ms",
            percentile(&mut by_user, 99).max(percentile(&mut by_label, 99)) < 5.0,
        );
        target("100,000 entries a second", entries_per_s >= 100_000);
        target("a live entry in 50 ms", percentile(&mut delays, 99) < 50.0);
        target("the same beside stalled readers", percentile(&mut beside_stalled, 99) < 50.0);
        target("a stalled reader in 512 KB", each < 512.0);
    }
}

fn user(group: usize) -> String {
    format!("user-{group}")
}

/// Every game has the first of these, so a page must not be found by walking through it.
fn labels(group: usize) -> BTreeMap<String, String> {
    [("app".into(), "ladders".into()), ("cup".into(), format!("cup-{group}"))].into()
}

async fn create(connection: &Connection, group: usize) -> String {
    let player = |user_id| NewPlayer { user_id, ..Default::default() };
    let players = vec![player(user(group)), player(format!("rival-of-{group}"))];
    let request = CreateGameRequest { players, labels: labels(group), ..Default::default() };
    connection.call::<CreateGameResponse>("GameService/CreateGame", &request).await.game_id
}

/// Times the first page of up to 1,000 groups, none of them twice.
async fn pages(
    connection: &Connection,
    groups: usize,
    request: impl Fn(usize) -> ListGamesRequest,
) -> Vec<Duration> {
    let mut times = Vec::new();
    for group in (0..groups).step_by(groups.div_ceil(1_000)) {
        let began = Instant::now();
        let page: ListGamesResponse =
            connection.call("GameService/ListGames", &request(group)).await;
        times.push(began.elapsed());
        assert_eq!(page.games.iter().filter(|game| game.labels == labels(group)).count(), PAGE);
    }
    times
}

/// Gives the entries read in a second.
async fn read_all(connection: &Connection, games: usize) -> u64 {
    let began = Instant::now();
    let mut feed = connection.open("FeedService/WatchFeed", &WatchFeedRequest::default()).await;
    let mut ids = Vec::with_capacity(games);
    for _ in 0..games {
        let [created, started] = [next_entry(&mut feed).await, next_entry(&mut feed).await];
        assert_eq!(
            [created.change(), started.change()],
            [FeedChange::Created, FeedChange::Started]
        );
        assert_eq!(created.game_id, started.game_id);
        ids.push(created.game_id);
    }
    let rate = 2.0 * games as f64 / began.elapsed().as_secs_f64();
    ids.sort_unstable();
    assert!(ids.is_sorted_by(|a, b| a < b), "an entry came twice");
    rate as u64
}

/// Creates `rate` games a second. Gives the time from when each call was due to its first entry.
async fn live(connection: &Connection, rate: u32) -> Vec<Duration> {
    let (changes, games) = (vec![FeedChange::Created.into()], size(3 * rate as usize, 5));
    let request = WatchFeedRequest { from_now: true, changes, ..Default::default() };
    let mut feed = connection.open("FeedService/WatchFeed", &request).await;
    feed.next::<WatchFeedResponse>().await.expect("a first response");
    let began = Instant::now();
    let creating = (0..games as u32).map(async |number| {
        let due = began + Duration::from_secs(number.into()) / rate;
        sleep_until(due).await;
        (create(connection, usize::MAX).await, due)
    });
    let reading = async {
        let mut arrivals = BTreeMap::new();
        for _ in 0..games {
            arrivals.insert(next_entry(&mut feed).await.game_id, Instant::now());
        }
        arrivals
    };
    let (created, arrivals) = tokio::join!(join_all(creating), reading);
    created.into_iter().map(|(id, due)| arrivals[&id] - due).collect()
}

/// Readers with the whole feed before them, who take its first bytes and no more.
async fn stall(server: &Process, count: usize) -> Vec<(Connection, Answers)> {
    let mut readers = Vec::new();
    for _ in 0..count {
        let connection =
            Connection::with_window(server.address, 1 << 10).await.expect("a connection");
        let opened =
            connection.try_open("FeedService/WatchFeed", frame(&WatchFeedRequest::default()));
        let answers = opened.await.expect("a stream").begun().await.expect("a first response");
        readers.push((connection, answers));
    }
    sleep(Duration::from_millis(size(1_000, 0) as u64)).await;
    readers
}
