//! From earlier formats, with old servers about and new ones being killed.

use std::collections::BTreeSet;
use std::time::SystemTime;

use futures_util::future::join_all;
use snakepit::internals::store::Entry;
use snakepit::internals::store::upgrade::{Backfill, Unindexed, Upgrade};

use crate::formats::{moved_in, restored};
use crate::postgres::Postgres;
use crate::rig::{Cluster, changes, server, whole_feed};
use crate::store::{feed, open};
use crate::support::*;

fn time(response: &WatchFeedResponse) -> SystemTime {
    response.entry.as_ref().unwrap().time.unwrap().try_into().unwrap()
}

/// Starts a server, and kills it when it has come to wait for what `locks` takes.
async fn kill_at(database: &Postgres, locks: &str) {
    let (_session, url) = (database.holding(locks).await, database.url());
    tokio::select! {
        _ = server(&url, &[]) => panic!("the server started despite {locks}"),
        () = database.until_blocked(1) => {}
    }
    // Or its statement would go on, and be committed, as soon as the locks are free.
    database.sql("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE NOT granted").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn every_old_game_gets_its_entries_once_however_often_the_migration_is_killed() {
    let began = SystemTime::now();
    let (undisturbed, database) = tokio::join!(moved_in("1"), restored("1"));
    let reference = server(&undisturbed.url(), &[]).await;
    // A deadline in the fixture has passed, or will, and that may add an entry once a server runs.
    let old = |mut feed: Vec<WatchFeedResponse>| {
        feed.retain(|one| time(one) < began);
        feed
    };
    let expected = old(whole_feed(&reference.client()).await);

    let progress =
        "SELECT (SELECT count(*) FROM snakepit.unindexed) || ' ' || count(*) FROM snakepit.feed";
    kill_at(&database, "SELECT FROM snakepit.meta FOR UPDATE").await;
    assert_eq!(database.sql("SELECT format FROM snakepit.meta").await, "1");
    open(&database, "killed before it read a game").await;
    kill_at(&database, "SELECT FROM snakepit.games WHERE key = 5 FOR UPDATE").await;
    assert_eq!(database.sql(progress).await, "9 1");
    kill_at(&database, "LOCK snakepit.feed IN SHARE MODE").await;
    assert_eq!(database.sql(progress).await, "0 1");

    let cluster = Cluster::on(&database).await;
    let (client, feed) = (cluster.at(0), old(whole_feed(&cluster.at(1)).await));
    assert_eq!(feed, expected);
    assert!(feed.is_sorted_by_key(time));
    let with = |wanted| {
        BTreeSet::from_iter(
            changes(&feed).into_iter().filter(|(change, _)| *change == wanted).map(|(_, id)| id),
        )
    };
    let (games, snakes) = (client.list().await, client.list_snakes(SnakeStatus::Unspecified).await);
    let games = games.iter().map(|game| (&*game.game_id, game.status() == GameStatus::Over));
    let snakes = snakes.iter().map(|game| (&*game.game_id, game.status() == SnakeStatus::Over));
    let all = Vec::from_iter(games.chain(snakes));
    assert_eq!(with(FeedChange::Created), all.iter().map(|game| game.0).collect());
    assert_eq!(
        with(FeedChange::Ended),
        all.iter().filter(|game| game.1).map(|game| game.0).collect()
    );
    transcript::check(&client, "1").await;
}

#[tokio::test]
async fn a_new_store_has_nothing_to_upgrade() {
    let database = Postgres::new().await;
    assert_eq!(open(&database, "new").await.unindexed(10).await, Ok(vec![]));
}

#[tokio::test]
async fn servers_that_backfill_at_once_publish_each_entry_once_in_order_of_time() {
    let database = restored("1").await;
    let more = "INSERT INTO snakepit.games (key, id, kind, status, summary, last_number, last_time, touched)
                SELECT generate_series(10, 1500), gen_random_uuid(), 1, 1, '', 1, 1, 1";
    database.sql(more).await;
    let upgrade = async |page| {
        let (store, mut last_left) = (open(&database, "one of three").await, 1_501);
        while let games = store.unindexed(page).await.unwrap()
            && let Some(&Unindexed { remaining: left, .. }) = games.first()
        {
            assert!(left < last_left && left == 1_501 - games[0].key.0.unsigned_abs());
            last_left = left;
            let entries =
                |key: i64| [1_501 - key, 1_500 + key].map(|time| Entry { time, body: vec![] });
            let filled = games.iter().rev().map(|game| Backfill {
                key: game.key,
                summary: None,
                alias: None,
                entries: entries(game.key.0).into(),
            });
            store.backfill(filled.collect()).await.unwrap();
        }
        store.finish().await.unwrap();
        assert_eq!(feed(&store).await, Vec::from_iter(1..=3_000));
    };
    join_all([70, 100, 130].map(upgrade)).await;
}

/// How a server of an earlier format renews its lease, without which it makes no write.
const OLD_RENEW: &str = "
    UPDATE snakepit.servers SET expires = now() + '3 seconds'
    WHERE url = 'old' AND expires > now() RETURNING expires";

#[tokio::test]
async fn an_old_server_has_lost_its_lease_by_its_own_clock_before_a_new_one_starts() {
    tokio::join!(shuts_out_a_server_of("1"), shuts_out_a_server_of("2"));
}

async fn shuts_out_a_server_of(format: &str) {
    let database = restored(format).await;
    let old_join = format!(
        "INSERT INTO snakepit.servers
         SELECT gen_random_uuid(), 'old', NULL, now() + '3 seconds', pg_postmaster_start_time()
         FROM snakepit.meta WHERE format = {format} RETURNING expires"
    );
    let mut expires = database.sql(&old_join).await;
    let renewing = async {
        while let renewed = database.sql(OLD_RENEW).await
            && !renewed.is_empty()
        {
            expires = renewed;
        }
    };
    let starting = async {
        open(&database, "new").await;
        database.sql("SELECT now()").await
    };
    let ((), started) = tokio::join!(renewing, starting);
    assert_eq!(database.sql(&format!("SELECT '{expires}'::timestamptz < '{started}'")).await, "t");
    assert_eq!(database.sql(&old_join).await, "");
}
