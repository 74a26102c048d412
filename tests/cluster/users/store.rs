//! The interleavings on which bans and rewrites rest in PostgreSQL, each forced with locks.

use snakepit::internals::store::conformance::rewrite;
use snakepit::internals::store::*;

use crate::postgres::Postgres;
use crate::store::{feed, game, open, second};
use crate::store_effects::{entries, numbered, stall_entry_1};
use crate::support::eventually;

const ANN: Name = Name([1; 16]);

/// Seats Ann as of `version`, with the entry of time 1.
fn seating(version: i64) -> Effects {
    Effects { users: vec![UserVersion { user: ANN, version }], ..entries([1]) }
}

/// Returns when a change of a user has looked for earlier writers twice since the call, and so has
/// found some.
pub async fn until_a_change_waits(database: &Postgres) {
    let session = database.session().await;
    let look = "SELECT max(query_start)::text FROM pg_stat_activity
                WHERE query LIKE '%''tags''::regclass%' AND pid <> pg_backend_pid()
                    AND query_start > $1::text::timestamptz";
    let mut since: String = session.query_one("SELECT now()::text", &[]).await.unwrap().get(0);
    for _ in 0..2 {
        let later = || async { session.query_one(look, &[&since]).await.unwrap().get(0) };
        since = eventually("a change of a user waits", later).await;
    }
}

#[tokio::test]
async fn a_change_of_a_user_waits_for_a_write_that_read_the_old_row_and_for_no_later_one() {
    let database = Postgres::new().await;
    let (seater, banner) = tokio::join!(open(&database, "seater"), open(&database, "banner"));
    let other = seater.create(numbered(2, Effects::default())).await.unwrap();
    let row = database.holding("SELECT FROM snakepit.games FOR UPDATE").await;
    let stall = stall_entry_1(&database, "pending").await;
    let banning = async {
        database.until_blocked(1).await;
        banner.change_user(ANN, UserChange::BanUntil(9), 5).await.unwrap();
        assert_eq!(feed(&banner).await, [3, 1]);
        drop(row);
    };
    let meanwhile = async {
        until_a_change_waits(&database).await;
        seater.create(numbered(3, entries([3]))).await.unwrap();
        assert_eq!(feed(&seater).await, [3]);
        let releasing = async {
            database.until_blocked(2).await;
            drop(stall);
        };
        tokio::join!(seater.append(Append { effects: entries([2]), ..second(&other) }), releasing).0
    };
    let (seated, (), later) =
        tokio::join!(seater.create(numbered(1, seating(0))), banning, meanwhile);
    assert_eq!((seated.map(drop), later), (Ok(()), Ok(())));
}

/// The first write is held up as it is parsed, and the others as their cached plan takes its locks.
#[tokio::test]
async fn a_write_that_waited_for_any_table_reads_the_users_row_only_afterwards() {
    let database = Postgres::new().await;
    let (seater, banner) = tokio::join!(open(&database, "seater"), open(&database, "banner"));
    for (version, table) in (0..).zip(["games", "games", "records", "tags", "standings"]) {
        let lock = database.holding(&format!("LOCK snakepit.{table} IN SHARE MODE")).await;
        let banning = async {
            database.until_blocked(1).await;
            let releasing = async {
                let is_changed = || async {
                    (banner.users(&[ANN]).await.unwrap()[0].version > version).then_some(())
                };
                eventually("the row has changed", is_changed).await;
                drop(lock);
            };
            tokio::join!(banner.change_user(ANN, UserChange::VoidTokens, 0), releasing).0
        };
        let (seated, banned) = tokio::join!(seater.create(numbered(1, seating(version))), banning);
        assert_eq!((seated.err(), banned), (Some(StoreError::LostRace), Ok(())), "{table}");
    }
}

#[tokio::test]
async fn a_games_summaries_include_an_entry_that_another_server_is_moving_to_the_feed() {
    let database = Postgres::new().await;
    let (owner, other) = tokio::join!(open(&database, "owner"), open(&database, "other"));
    let stall = stall_entry_1(&database, "feed").await;
    let claim = owner.create(numbered(1, entries([1]))).await.unwrap();
    let reading = async {
        database.until_blocked(1).await;
        owner.append(Append { effects: entries([2]), ..second(&claim) }).await.unwrap();
        let releasing = async {
            database.until_blocked(2).await;
            drop(stall);
        };
        tokio::join!(owner.summaries(claim.key), releasing).0
    };
    let summaries = tokio::join!(feed(&other), reading).1.unwrap();
    assert_eq!(summaries.entries, [(1, b"1".into()), (2, b"2".into())]);
}

#[tokio::test]
async fn a_rewrite_that_races_an_append_is_refused_since_it_would_miss_its_entry() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let claim = store.create(game()).await.unwrap();
    let stall = stall_entry_1(&database, "pending").await;
    let rewriting = async {
        database.until_blocked(1).await;
        let releasing = async {
            database.until_blocked(2).await;
            drop(stall);
        };
        tokio::join!(store.rewrite(rewrite(&claim, 1, &[1])), releasing).0
    };
    let appending = store.append(Append { effects: entries([1]), ..second(&claim) });
    assert_eq!(tokio::join!(appending, rewriting), (Ok(()), Err(StoreError::Conflict)));
}

/// Both stop at the middle one of the rows that they share. Had they come from opposite ends, each
/// would then hold a row that the other needs.
#[tokio::test]
async fn a_rewrite_and_the_expiry_of_its_entries_never_deadlock() {
    let database = Postgres::new().await;
    let (owner, other) = tokio::join!(open(&database, "owner"), open(&database, "other"));
    for (from, [rewrite_after, expire_after]) in [(10, [0, 1]), (20, [1, 0])] {
        let claim = owner.create(numbered(from, entries(from..from + 3))).await.unwrap();
        let summaries = owner.summaries(claim.key).await.unwrap();
        let erasure = Some(Erasure { summaries, tag: ANN });
        let middle = format!("SELECT FROM snakepit.feed WHERE time = {from} + 1 FOR UPDATE");
        let middle = database.holding(&middle).await;
        let rewriting = async {
            database.until_blocked(rewrite_after).await;
            owner.rewrite(Rewrite { erasure, ..rewrite(&claim, 1, &[1]) }).await
        };
        let expiring = async {
            database.until_blocked(expire_after).await;
            other.expire(from + 2).await
        };
        let releasing = async {
            database.until_blocked(2).await;
            drop(middle);
        };
        assert_eq!(tokio::join!(rewriting, expiring, releasing), (Ok(()), Ok(()), ()));
        assert_eq!(feed(&owner).await, [0; 0]);
    }
}
