//! The store's own reads, with no server in front, in a database that SQL has filled.

use std::time::Instant;

use prometheus_client::metrics::histogram::Histogram;
use serde_json::{Value, json};
use snakepit::internals::store::conformance::{place, top};
use snakepit::internals::store::*;

use crate::common::{is_brief, percentile, round};
use crate::postgres::Postgres;

const PAGE: u32 = 100;
/// The leaderboard service counts no further.
const MAX_RANK: u32 = 100_000;
const EVERY_GAME: i64 = -1;

pub async fn stored() {
    for &games in if is_brief() { &[1_000][..] } else { &[100_000, 1_000_000] } {
        let database = Postgres::new().await;
        let contact = Contact { url: String::new(), certificate: Default::default() };
        let store = PostgresStore::open(
            &database.url(),
            contact,
            snakepit::Config::default().lease,
            Histogram::new([]),
        )
        .await;
        let store = store.expect("a store");
        fill(&database, games).await;
        println!("{}", lists(&store, games).await);
        println!("{}", feed(&store, games).await);
        println!("{}", leaderboard(&store, &database, games).await);
    }
}

/// Each game has one user of as many as make a page of games each, a label that all share, and an
/// entry in the feed. One in ten has status 1. A leaderboard has as many members as there are games,
/// and a page of others have one each.
async fn fill(database: &Postgres, games: u32) {
    let users = games / PAGE;
    let fill = format!(
        "SET search_path = snakepit;
         INSERT INTO games (key, id, kind, status, summary, last_number, last_time, touched)
         SELECT n, gen_random_uuid(), 1, 2 - (n % 10 = 0)::integer, repeat('s', 200)::bytea, 1, n, n
         FROM generate_series(1, {games}) n;
         INSERT INTO tags SELECT int8send(tag) || int8send(tag), key
         FROM games, unnest(ARRAY[key % {users}, {EVERY_GAME}]) tag;
         INSERT INTO feed SELECT key, key, key, summary FROM games;
         INSERT INTO standings
         SELECT 'wins', ('user-' || rank)::bytea, (rank - {games}) / 1000, rank, 'A. Player', 1, uuid_send(id)
         FROM (SELECT key AS rank, id FROM games ORDER BY id) shuffled;
         INSERT INTO standings SELECT ('wins-' || key)::bytea, 'user-1', 0, 1, '', 1, uuid_send(id)
         FROM games WHERE key <= {PAGE}"
    );
    database.sql(&fill).await;
    database.sql("VACUUM ANALYZE").await;
    database.sql("CHECKPOINT").await;
}

fn tag(n: i64) -> Name {
    Name([n.to_be_bytes(); 2].concat().try_into().expect("16 bytes"))
}

/// The median and the 99th percentile, in milliseconds.
async fn time(ask: impl AsyncFn(u32)) -> [f64; 2] {
    let mut times = Vec::new();
    for n in 0..if is_brief() { 2 } else { 200 } {
        let began = Instant::now();
        ask(n).await;
        times.push(began.elapsed());
    }
    [50, 99].map(|percent| percentile(&mut times, percent))
}

async fn lists(store: &PostgresStore, games: u32) -> Value {
    let user = |n: u32| tag((n * 37 % (games / PAGE)).into());
    let page = async |tags, status| {
        let (kind, order, max_bytes) = (Kind(1), Order::NewestFirst, 1 << 20);
        let listing = Listing { kind, status, tags, order, after: None, limit: PAGE, max_bytes };
        assert_eq!(store.list(listing).await.expect("a page").len(), PAGE as usize);
    };
    json!({
        "case": "list",
        "games": games,
        "unfiltered_ms": time(async |_| page(vec![], None).await).await,
        "by_user_ms": time(async |n| page(vec![user(n)], None).await).await,
        "by_label_ms": time(async |_| page(vec![tag(EVERY_GAME)], None).await).await,
        "by_label_and_status_ms": time(async |_| page(vec![tag(EVERY_GAME)], Some(1)).await).await,
        "by_user_and_label_ms": time(async |n| page(vec![user(n), tag(EVERY_GAME)], None).await).await,
    })
}

async fn feed(store: &PostgresStore, entries: u32) -> Value {
    let (began, mut read) = (Instant::now(), 0);
    while let Some(last) = store.feed(read + 1, 1_000, 1 << 20).await.expect("a page").last() {
        read = last.mark.position;
    }
    assert_eq!(read, i64::from(entries));
    let rate = f64::from(entries) / began.elapsed().as_secs_f64();
    json!({
        "case": "stored_feed",
        "entries": entries,
        "entries_per_second": round(rate, 0),
        "idle_poll_ms": time(async |_| assert_eq!(store.feed_end().await.expect("its end").position, read)).await,
    })
}

async fn leaderboard(store: &PostgresStore, database: &Postgres, members: u32) -> Value {
    let first_page = async |_| {
        assert_eq!(top(store, "wins").await.len(), PAGE as usize);
    };
    let rank = async |rank: u32| {
        let found = place(store, "wins", &format!("user-{rank}"), MAX_RANK).await;
        assert_eq!(found.expect("a member").1, (rank <= MAX_RANK).then_some(rank));
    };
    // The deepest page whose first rank is counted.
    let above = format!("user-{}", members.min(MAX_RANK) - PAGE);
    let after = place(store, "wins", &above, 0).await.map(|(standing, _)| standing.rank_key);
    let deep = StandingsQuery {
        board: "wins".into(),
        after,
        limit: PAGE,
        member: None,
        max_rank: MAX_RANK,
    };
    let deep_page = async |_| {
        let page = store.standings(deep.clone()).await.expect("a page");
        assert_eq!(page.first_rank, Some(members.min(MAX_RANK) - PAGE + 1));
    };
    let boards = async |_| {
        assert_eq!(store.boards(None, "", PAGE).await.expect("a page").len(), PAGE as usize);
    };
    let mut report = json!({
        "case": "leaderboard",
        "members": members,
        "first_page_ms": time(first_page).await,
        "deep_page_ms": time(deep_page).await,
        "page_of_boards_ms": time(boards).await,
        "rank_1000_ms": time(async |_| rank(1_000).await).await,
        "last_rank_ms": time(async |_| rank(members).await).await,
    });
    // As many changes as autovacuum lets pass.
    database.sql("UPDATE snakepit.standings SET games = 2 WHERE time % 200 = 0").await;
    report["last_rank_before_vacuum_ms"] = time(async |_| rank(members).await).await.into();
    report
}
