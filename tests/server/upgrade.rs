//! A folder of format 1, whose games the first start adds to the feed.

use std::collections::HashMap;
use std::path::Path;
use std::process::Stdio;

use FeedChange::{Created, Ended, Started};
use prometheus_client::metrics::histogram::Histogram;
use rusqlite::{Connection, OpenFlags};
use rustix::process::Signal;
use snakepit::internals::store::SqliteStore;
use snakepit::internals::store::upgrade::Upgrade;
use uuid::Uuid;

use crate::formats::a_copy;
use crate::support::model::ladders::time;
use crate::support::*;
use crate::with;

/// The fixture's games, by the changes that they have been through.
const CHANGES: [(&[FeedChange], usize); 3] =
    [(&[Created], 1), (&[Created, Started], 4), (&[Created, Started, Ended], 4)];
/// Enough for the migration to take several steps.
const COPIES: usize = 2_500;

/// Holds the feed to the fixture and to `copies` more finished games, and gives it.
async fn check_feed(client: &Client, copies: usize) -> Vec<FeedEntry> {
    let end = client.create_snake(SnakeSettings::default()).await;
    let mut stream = client.feed().watch_feed(WatchFeedRequest::default()).await.ok_reply();
    let mut entries: Vec<FeedEntry> = Vec::new();
    while entries.last().is_none_or(|last| last.game_id != end) {
        entries.extend(stream.message().await.unwrap().unwrap().entry);
    }
    entries.pop();
    assert!(entries.is_sorted_by_key(|entry| time(entry.time).unwrap()));
    let mut by_game: HashMap<_, Vec<_>> = HashMap::new();
    entries
        .iter()
        .for_each(|entry| by_game.entry(&entry.game_id).or_default().push(entry.change()));
    assert_eq!(by_game.len(), 9 + copies);
    for (changes, games) in CHANGES {
        let expected = games + if changes.contains(&Ended) { copies } else { 0 };
        assert_eq!(
            by_game.values().filter(|found| *found == changes).count(),
            expected,
            "{changes:?}"
        );
    }
    entries
}

#[tokio::test]
async fn the_games_of_format_1_are_in_the_feed_once_in_order_of_time_and_as_they_were() {
    let data = a_copy("1");
    let log = Process::on(data.path(), &[]).await.end(Signal::TERM).await.1;
    assert!(log.contains("games_left=9"), "{log}");
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let entries = check_feed(&client, 0).await;
    let request = with!(ListGamesRequest { with_players: true });
    for game in client.games().list_games(request).await.ok_reply().games {
        let events = client.history(&game.game_id).await;
        let start = events.iter().find(|event| event.status() == GameStatus::Running);
        let end = events.iter().find(|event| event.outcome.is_some());
        let own = Vec::from_iter(entries.iter().filter(|entry| entry.game_id == game.game_id));
        let times = [events.first(), start, end].into_iter().flatten().map(|event| event.time);
        assert!(own.iter().map(|entry| entry.time).eq(times), "{own:?}");
        assert_eq!(game.players.len(), model::fold(&events).players.len());
        if end.is_some() {
            assert_eq!(own.last().unwrap().game, Some(feed_entry::Game::Ladders(game)));
        }
    }
    assert!(!server.end(Signal::TERM).await.1.contains("upgrading"));
}

#[tokio::test]
async fn a_new_store_has_nothing_to_upgrade() {
    let data = tempfile::tempdir().unwrap();
    let store = SqliteStore::open(data.path(), Histogram::new([])).unwrap();
    assert_eq!(store.unindexed(10).await, Ok(vec![]));
}

/// Stores the fixture's third game again under other ids, as format 1 would have.
pub fn add_copies(data: &Path, copies: usize) {
    let db = Connection::open(data.join("snakepit.db")).unwrap();
    let (original, summary): ([u8; 16], Vec<u8>) = db
        .query_row("SELECT id, summary FROM games WHERE key = 3", [], |row| row.try_into())
        .unwrap();
    let mut records = db.prepare("SELECT number, time, body FROM records WHERE game = 3").unwrap();
    let records = records.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap);
    let records: Vec<(u32, i64, Vec<u8>)> = records.collect();
    let original = Uuid::from_bytes(original).to_string();
    db.execute_batch("BEGIN").unwrap();
    for id in (1..=copies as u128).map(Uuid::from_u128) {
        let reseal = |number: u32, sealed: &[u8]| {
            let mut body = sealed[..sealed.len() - 4].to_vec();
            if let Some(at) = body.windows(36).position(|bytes| bytes == original.as_bytes()) {
                body[at..at + 36].copy_from_slice(id.to_string().as_bytes());
            }
            let checksum =
                crc32fast::hash(&[id.as_bytes(), &number.to_le_bytes()[..], &body].concat());
            [&body[..], &checksum.to_le_bytes()].concat()
        };
        let game = "INSERT INTO games SELECT NULL, ?1, kind, status, due, ?2, number, touched
                    FROM games WHERE key = 3";
        db.execute(game, (id.as_bytes(), reseal(0, &summary))).unwrap();
        let key = db.last_insert_rowid();
        for (number, time, body) in &records {
            let record = (key, number, time, reseal(*number, body));
            db.execute("INSERT INTO records VALUES (?1, ?2, ?3, ?4)", record).unwrap();
        }
    }
    db.execute_batch("COMMIT").unwrap();
}

/// `None` while the table does not exist.
fn rows(data: &Path, table: &str) -> Option<usize> {
    let db =
        Connection::open_with_flags(data.join("snakepit.db"), OpenFlags::SQLITE_OPEN_READ_ONLY);
    let count = db.ok()?.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get(0));
    count.ok().map(|count: u32| count as usize)
}

#[tokio::test]
async fn an_upgrade_that_is_killed_at_each_stage_loses_and_doubles_nothing() {
    let data = a_copy("1");
    let data = data.path();
    add_copies(data, COPIES);
    let mut left_at_each_kill = Vec::new();
    for (table, at_least) in [("games", 0), ("unindexed", 0), ("backlog", 1), ("feed", 2)] {
        let mut server = tokio::process::Command::new(env!("CARGO_BIN_EXE_snakepit"));
        server.env_clear().args(["--listen", "127.0.0.1:0", "--data"]).arg(data);
        let mut server =
            server.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn().unwrap();
        let has_begun = |table| rows(data, table).filter(|&rows| rows >= at_least);
        // The backlog is emptied into the feed at the end.
        eventually(table, || async {
            has_begun(table).or(rows(data, "feed").filter(|&rows| rows > 1))
        })
        .await;
        server.kill().await.unwrap();
        left_at_each_kill.push(rows(data, "unindexed"));
    }
    let midway = left_at_each_kill.iter().flatten().any(|left| (1..COPIES).contains(left));
    assert!(midway, "no kill came midway: {left_at_each_kill:?}");

    let server = Process::on(data, &[]).await;
    let client = server.client();
    let entries = check_feed(&client, COPIES).await;
    let copy = client.history(&Uuid::from_u128(COPIES as u128).to_string()).await;
    assert_eq!(
        copy.last().unwrap().time,
        entries.iter().rfind(|entry| entry.game_id.starts_with("00000000")).unwrap().time
    );
    transcript::check_answers(&client, "1").await;
}
