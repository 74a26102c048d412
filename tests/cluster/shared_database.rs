//! A database that others use too: for logical replication, and for dumps.

use snakepit::internals::store::{Effects, Store};

use crate::formats::{move_into, restored};
use crate::postgres::Postgres;
use crate::rig::server;
use crate::store::{entry, feed, open};
use crate::store_effects::{entries, numbered, stall_entry_1};
use crate::support::transcript::FORMATS;
use crate::support::*;

const PUBLISH: &str = "CREATE PUBLICATION everything FOR ALL TABLES";

#[tokio::test]
async fn a_new_database_that_publishes_all_its_tables_takes_every_write() {
    let database = Postgres::new().await;
    database.sql(PUBLISH).await;
    let server = server(&database.url(), &[]).await;
    server.client().turn(&server.client().create(seeded(&[1])).await, 1).await;
    let published =
        "SELECT string_agg(format('DELETE FROM %s.%s WHERE false', schemaname, tablename), ';')
                     FROM pg_publication_tables";
    let deletions = database.sql(published).await;
    assert!(deletions.contains("snakepit.meta"), "{deletions}");
    database.sql(&deletions).await;
}

#[tokio::test]
async fn every_released_format_opens_whole_once_its_tables_are_published() {
    for format in FORMATS {
        let database = restored(format).await;
        database.sql(PUBLISH).await;
        transcript::check(&server(&database.url(), &[]).await.client(), format).await;
        assert_eq!(
            database.sql("SELECT format FROM snakepit.meta").await,
            FORMATS[FORMATS.len() - 1]
        );
    }
}

#[tokio::test]
async fn a_folder_moves_into_the_published_and_empty_tables_of_a_released_format() {
    let database = restored("2").await;
    database
        .sql("SET search_path = snakepit; TRUNCATE games, checkpoints, tags, feed, standings")
        .await;
    database.sql(PUBLISH).await;
    move_into(&database, "2").await;
    transcript::check(&server(&database.url(), &[]).await.client(), "2").await;
}

#[tokio::test]
async fn polls_do_not_read_the_dead_rows_that_a_dumps_snapshot_keeps() {
    let database = Postgres::new().await;
    database.set(&[("autovacuum", "off")]).await;
    let (store, dump, writer) =
        tokio::join!(open(&database, "one"), database.session(), database.session());
    let snapshot =
        "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM snakepit.meta, snakepit.pending";
    dump.batch_execute(snapshot).await.unwrap();
    writer.batch_execute("BEGIN; CREATE TABLE unrelated ()").await.unwrap();
    // As if another server had moved them to the feed.
    let passed = "INSERT INTO snakepit.pending (time, body) SELECT 0, repeat('x', 500)::bytea FROM generate_series(1, 9000);
                  DELETE FROM snakepit.pending";
    database.sql(passed).await;
    let pages: u32 =
        database.sql("SELECT pg_relation_size('snakepit.pending') / 8192").await.parse().unwrap();
    for n in 0..30 {
        let claim = store.create(numbered(n, Effects::default())).await.unwrap();
        store.delete(claim, entry(n)).await.unwrap();
    }
    assert_eq!(feed(&store).await, Vec::from_iter(0..30));

    // A session's counts are complete once it has ended.
    store.release().await;
    store.close().await;
    let read =
        "SELECT heap_blks_hit + heap_blks_read FROM pg_statio_user_tables WHERE relname = 'pending'
                AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = 'snakepit')";
    let read: u32 =
        eventually("the reads are counted", || async { database.sql(read).await.parse().ok() })
            .await;
    // Filling and emptying the table read a page for each row.
    let passes = read.saturating_sub(2 * 9_000) / pages;
    assert!(passes < 20, "the table was read {passes} times over");
}

#[tokio::test]
async fn an_entry_that_commits_long_after_those_that_follow_it_still_reaches_the_feed() {
    let database = Postgres::new().await;
    let (slow, quick) = tokio::join!(open(&database, "slow"), open(&database, "quick"));
    let stall = stall_entry_1(&database, "pending").await;
    let overtaking = async {
        database.until_blocked(1).await;
        quick.create(numbered(2, entries(2..300))).await.unwrap();
        for _ in 0..4 {
            quick.feed_end().await.unwrap();
        }
        drop(stall);
    };
    tokio::join!(slow.create(numbered(1, entries([1]))), overtaking).0.unwrap();
    assert_eq!(feed(&quick).await, Vec::from_iter((2..300).chain([1])));
}

#[tokio::test]
async fn entries_reach_the_feed_after_a_restore_has_taken_their_ids_back() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    store.create(numbered(1, entries(0..300))).await.unwrap();
    for _ in 0..4 {
        store.feed_end().await.unwrap();
    }
    database
        .sql("DELETE FROM snakepit.servers; ALTER TABLE snakepit.pending ALTER id RESTART")
        .await;
    eventually("there is a new lease", || async {
        store.create(numbered(2, entries([300]))).await.ok()
    })
    .await;
    assert_eq!(feed(&store).await, Vec::from_iter(0..=300));
}
