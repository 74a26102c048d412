//! Commits whose wait for a synchronous standby is cancelled, which PostgreSQL reports as a success.

use std::sync::Arc;
use std::time::Duration;

use snakepit::internals::store::{Store, StoreError};

use crate::postgres::Postgres;
use crate::rig::{duel, insist, server, whole_feed, wins};
use crate::starting::refused;
use crate::store::{feed, open};
use crate::store_effects::{entries, numbered};
use crate::support::load::Dial;
use crate::support::transcript::a_copy;
use crate::support::*;
use crate::with;

/// Runs `work` while no standby confirms, and every wait for one is cancelled.
async fn without_a_standby<T>(database: &Postgres, work: impl Future<Output = T>) -> T {
    database.set(&[("synchronous_standby_names", "absent")]).await;
    let cancelling = async {
        let cancel =
            "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
        let session = database.session().await;
        loop {
            session.batch_execute(cancel).await.unwrap();
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let working = async {
        eventually("commits wait for the standby", || async {
            database.sql("SELECT pg_logical_emit_message(true, '', '')").await;
            database.log().contains("canceling wait for synchronous").then_some(())
        })
        .await;
        work.await
    };
    let done = tokio::select! { done = working => done, never = cancelling => never };
    database.set(&[("synchronous_standby_names", "")]).await;
    done
}

fn assert_unavailable<T: std::fmt::Debug>(answer: Result<T, Status>) {
    answer.failed(Code::Unavailable, "STORE_UNAVAILABLE");
}

#[tokio::test]
async fn a_roll_whose_wait_for_the_standby_is_cancelled_is_unavailable_and_so_is_its_retry() {
    let database = Postgres::new().await;
    // The servers must ask for the warning, whatever the database's default.
    database.set(&[("client_min_messages", "error")]).await;
    let server = server(&database.url(), &["--lease", "60s"]).await;
    let client = server.client();
    let id = client.create(seeded(&[1])).await;
    client.hold(&id, 1).await;
    // The roll is past every check of the lease before the standby goes.
    let row = database.session().await;
    row.batch_execute("BEGIN; SELECT FROM snakepit.games FOR UPDATE").await.unwrap();
    let (rolled, roll) = tokio::sync::oneshot::channel();
    let rolling = async { rolled.send(client.try_roll(&id, 1, "roll").await).unwrap() };
    let failing = async {
        database.until_blocked(1).await;
        let retrying = async {
            drop(row);
            assert_unavailable(roll.await.unwrap());
            assert_eq!(database.sql("SELECT last_number FROM snakepit.games").await, "3");
            assert_unavailable(client.try_roll(&id, 1, "roll").await);
        };
        without_a_standby(&database, retrying).await;
    };
    tokio::join!(rolling, failing);
    server.until_logged("wait for a synchronous standby was cancelled").await;
    // The lease's renewals were cancelled too, and calls fail until the next one.
    let retry = || async { client.try_roll(&id, 1, "roll").await.ok() };
    assert_eq!(eventually("the retry is answered", retry).await.sequence, 3);
}

#[tokio::test]
async fn a_repeat_that_finds_its_work_done_does_not_succeed_until_a_standby_has_it() {
    let database = Postgres::new().await;
    let server = server(&database.url(), &["--lease", "60s"]).await;
    let client = server.client();
    let won = client.create(duel(["ada", "bo"])).await;
    client.turn(&won, 1).await;
    whole_feed(&client).await;
    assert_eq!(wins(&client, "wins").await.len(), 2);
    let create = CreateGameRequest { request_id: "create".into(), ..seeded(&[1]) };
    let erase = with!(DeleteEntriesRequest { user_id: "ada".into() });
    let delete = with!(DeleteGameRequest { game_id: won });
    let (game, players) = (Some(with!(CreateGameRequest { open_seats: 4 })), vec![user("cy")]);
    let seat = with!(QuickMatchRequest { request_id: "seat".into(), game, players });

    let stored = "SELECT (count(*), min(key), (SELECT count(*) FROM snakepit.standings)) FROM snakepit.games";
    let trying = async {
        for _ in 0..2 {
            assert_unavailable(client.games().delete_game(delete.clone()).await);
            assert_unavailable(client.games().create_game(create.clone()).await);
            assert_unavailable(client.matches().quick_match(seat.clone()).await);
            assert_unavailable(client.leaderboards().delete_entries(erase.clone()).await);
            assert_unavailable(client.ban("eve").await);
            assert_unavailable(client.forget("flo").await);
            assert_eq!(database.sql(stored).await, "(2,2,1)");
        }
    };
    without_a_standby(&database, trying).await;
    let dial: Dial = Arc::new(move || client.clone());
    insist(&dial, async |at| at.games().create_game(create.clone()).await).await.unwrap();
    insist(&dial, async |at| at.games().delete_game(delete.clone()).await).await.unwrap();
    assert_eq!(database.sql(stored).await, "(2,2,1)");
}

#[tokio::test]
async fn the_feed_shows_no_entry_that_a_standby_lacks() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let trying = async {
        assert!(store.create(numbered(1, entries([1]))).await.is_err());
        assert!(store.feed_end().await.is_err());
        assert_eq!(database.sql("SELECT max(position) FROM snakepit.feed").await, "1");
        assert!(matches!(store.feed(0, 9, 99).await, Err(StoreError::Unavailable(_))));
    };
    without_a_standby(&database, trying).await;
    eventually("the store takes writes", || async { store.probe().await.ok() }).await;
    assert_eq!(feed(&store).await, [1]);
}

#[tokio::test]
async fn a_backup_that_no_standby_confirms_says_so() {
    let (data, database) = (a_copy("2"), Postgres::new().await);
    let backup = ["backup", "--data", data.path().to_str().unwrap(), &database.url()];
    without_a_standby(&database, refused(&backup, "standby")).await;
}
