//! Effects in the PostgreSQL store: when servers race, and when one statement is not enough.

use futures_util::future::{join_all, try_join_all};
use snakepit::internals::common::ids::GameId;
use snakepit::internals::store::conformance::{rewrite, top};
use snakepit::internals::store::*;
use uuid::Uuid;

use crate::postgres::Postgres;
use crate::store::{entry, feed, game, open, second};
use crate::support::eventually;

pub fn numbered(n: i64, effects: Effects) -> NewGame {
    NewGame { id: GameId(Uuid::from_u128(n.unsigned_abs().into())), effects, ..game() }
}

pub fn entries(times: impl IntoIterator<Item = i64>) -> Effects {
    Effects { entries: times.into_iter().map(entry).collect(), ..Effects::default() }
}

fn win(board: &str, member: &str) -> Score {
    let (board, member, game) = (board.into(), member.into(), GameId(Uuid::nil()));
    Score { board, member, name: String::new(), points: Points::Add(1), game, time: 1 }
}

fn tagged(tags: &[u8], status: Option<i32>, order: Order, limit: u32) -> Listing {
    let tags = tags.iter().map(|&tag| Name([tag; 16])).collect();
    Listing { kind: Kind(1), status, tags, order, after: None, limit, max_bytes: usize::MAX }
}

async fn keys(store: &PostgresStore, listing: Listing) -> Vec<i64> {
    store.list(listing).await.unwrap().iter().map(|game| game.key.0).collect()
}

/// Whoever puts the entry of time 1 in `table` then waits, uncommitted, while the session lasts.
pub async fn stall_entry_1(database: &Postgres, table: &str) -> tokio_postgres::Client {
    database.stall_inserts(table, "new.time = 1").await
}

#[tokio::test]
async fn an_entry_that_commits_out_of_order_comes_after_those_already_read() {
    let database = Postgres::new().await;
    let (slow, quick) = tokio::join!(open(&database, "slow"), open(&database, "quick"));
    let stall = stall_entry_1(&database, "pending").await;
    let overtaking = async {
        database.until_blocked(1).await;
        quick.create(numbered(2, entries([2]))).await.unwrap();
        assert_eq!(database.sql("SELECT id FROM snakepit.pending").await, "2");
        assert_eq!(feed(&quick).await, [2]);
        drop(stall);
    };
    tokio::join!(slow.create(numbered(1, entries([1]))), overtaking).0.unwrap();
    assert_eq!((feed(&quick).await, feed(&slow).await), (vec![2, 1], vec![2, 1]));
}

#[tokio::test]
async fn a_server_numbers_entries_only_after_another_has_finished() {
    let database = Postgres::new().await;
    let (first, second) = tokio::join!(open(&database, "first"), open(&database, "second"));
    let stall = stall_entry_1(&database, "feed").await;
    first.create(numbered(1, entries([1]))).await.unwrap();
    let following = async {
        database.until_blocked(1).await;
        second.create(numbered(2, entries([2]))).await.unwrap();
        let releasing = async {
            database.until_blocked(2).await;
            drop(stall);
        };
        tokio::join!(feed(&second), releasing).0
    };
    assert_eq!(tokio::join!(feed(&first), following).1, [1, 2]);
}

#[tokio::test]
async fn a_deletion_that_races_an_append_leaves_none_of_its_effects() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let (claim, stall) =
        (store.create(game()).await.unwrap(), stall_entry_1(&database, "pending").await);
    let deleting = async {
        database.until_blocked(1).await;
        let releasing = async {
            database.until_blocked(2).await;
            drop(stall);
        };
        tokio::join!(store.delete(claim.clone(), entry(2)), releasing).0
    };
    let appending = store.append(Append { effects: entries([1]), ..second(&claim) });
    assert_eq!(tokio::join!(appending, deleting), (Ok(()), Err(StoreError::Conflict)));
    store.delete(claim, entry(3)).await.unwrap();
    assert_eq!(feed(&store).await, [3]);
}

#[tokio::test]
async fn servers_that_write_and_follow_the_feed_at_once_all_read_the_same() {
    let database = Postgres::new().await;
    let stores = join_all(["a", "b", "c"].map(|url| open(&database, url))).await;
    let writing = (0..150).zip(stores.iter().cycle()).map(|(n, store)| async move {
        let claim = store.create(numbered(n, entries([3 * n, 3 * n + 1]))).await?;
        store.append(Append { effects: entries([3 * n + 2]), ..second(&claim) }).await
    });
    let following = stores.iter().map(|store| async move {
        let (mut times, mut position) = (Vec::new(), 0);
        while times.len() < 450 {
            store.feed_end().await.unwrap();
            for row in store.feed(position + 1, 100, usize::MAX).await.unwrap() {
                times.push(row.mark.time);
                position = row.mark.position;
            }
        }
        times
    });
    let (written, followed) = tokio::join!(try_join_all(writing), join_all(following));
    written.unwrap();
    let mut later = feed(&stores[0]).await;
    assert!(followed.iter().all(|times| *times == later), "{followed:?}");
    later.sort_by_key(|time| time / 3);
    assert_eq!(later, Vec::from_iter(0..450));
}

#[tokio::test]
async fn servers_that_score_and_erase_the_same_members_never_deadlock() {
    let database = Postgres::new().await;
    let stores = join_all(["a", "b", "c"].map(|url| open(&database, url))).await;
    let scoring = (0..120_u8).zip(stores.iter().cycle()).map(|(n, store)| async move {
        let members = (0..12).map(|member| member.to_string());
        let mut scores =
            Vec::from_iter(members.flat_map(|one| ["kept", "x", "y"].map(|on| win(on, &one))));
        scores.rotate_left(usize::from(n) * 7 % 36);
        scores.truncate(33);
        scores.retain(|score| score.board != "kept" || score.member != "5");
        let kept = scores.iter().filter(|score| score.board == "kept").count();
        store.create(numbered(n.into(), Effects { scores, ..Effects::default() })).await?;
        match n % 4 {
            0 => store.delete_standings(Some("x"), None).await?,
            1 => store.delete_standings(None, Some("5")).await?,
            _ => {}
        }
        Ok::<_, StoreError>(i64::try_from(kept).unwrap())
    });
    let scored: i64 = try_join_all(scoring).await.unwrap().iter().sum();
    let kept = top(&stores[0], "kept").await;
    assert_eq!(kept.iter().map(|one| one.rank_key.points).sum::<i64>(), scored);
}

#[tokio::test]
async fn more_rows_than_one_statement_takes_are_published_expired_and_erased() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let alias = |n: u128| Alias { name: Name(n.to_le_bytes()), number: 1, outlives_deletion: true };
    let aliases = (0..4_100).map(alias).collect();
    let claim = store.create(numbered(1, Effects { aliases, ..Effects::default() })).await.unwrap();
    store.delete(claim, entry(0)).await.unwrap();
    let scores = (0..4_100).flat_map(|n| [win("b", &n.to_string()), win(&n.to_string(), "m")]);
    let effects = Effects { scores: scores.collect(), ..entries(1..=4_500) };
    store.create(numbered(2, effects)).await.unwrap();
    assert_eq!(feed(&store).await, Vec::from_iter(0..=4_500));

    store.expire(4_498).await.unwrap();
    assert_eq!(feed(&store).await, [4_499, 4_500]);
    store.delete_standings(Some("b"), None).await.unwrap();
    store.delete_standings(None, Some("m")).await.unwrap();
    let left = "SELECT (SELECT count(*) FROM snakepit.aliases) + count(*) FROM snakepit.standings";
    assert_eq!(database.sql(left).await, "0");
}

/// Odd games have tag 1, even ones tag 2, and four games have both, tag 3 and status 2.
const GAMES: &str = "
    SET search_path = snakepit;
    INSERT INTO games (key, id, kind, status, summary, last_number, last_time, touched)
    SELECT n, gen_random_uuid(), 1, 1 + (n IN (3, 9999, 10000, 23000))::integer, 'summary', 1, 1, 1
    FROM generate_series(1, 24000) n;
    INSERT INTO tags SELECT decode(repeat('0' || tag, 16), 'hex'), key
    FROM games, generate_series(1, 3) tag WHERE status = 2 OR 2 - key % 2 = tag";

#[tokio::test]
async fn a_list_finds_the_few_games_that_pass_two_common_filters() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    database.sql(GAMES).await;
    let (oldest, newest) = (
        tagged(&[1, 2], None, Order::OldestFirst, 9),
        tagged(&[1, 2], None, Order::NewestFirst, 3),
    );
    assert_eq!(keys(&store, oldest.clone()).await, [3, 9_999, 10_000, 23_000]);
    assert_eq!(keys(&store, Listing { max_bytes: 8, ..oldest }).await, [3, 9_999]);
    assert_eq!(keys(&store, newest).await, [23_000, 10_000, 9_999]);
    let every = keys(&store, tagged(&[], None, Order::OldestFirst, 5_002)).await;
    assert_eq!(every, Vec::from_iter(1..=5_002));
}

#[tokio::test]
async fn a_page_reads_few_rows_whether_or_not_the_planner_knows_the_tables() {
    let database = Postgres::new().await;
    database.set(&[("autovacuum", "off")]).await;
    let store = open(&database, "one").await;
    let gone = store.create(game()).await.unwrap();
    assert_eq!(store.delete_if_inactive(gone.key, 100).await, Ok(true));
    let ask = async || {
        let mut found = 0;
        for order in [Order::NewestFirst, Order::OldestFirst] {
            for (tags, status) in [
                (&[3][..], None),
                (&[1, 3], Some(2)),
                (&[1], Some(2)),
                (&[], Some(2)),
                (&[4], None),
            ] {
                found += keys(&store, tagged(tags, status, order, 9)).await.len();
            }
        }
        let deep = RankKey { points: 1, time: 20_000, member: String::new() };
        let (after, member) = (Some(deep), Some("20000".into()));
        let query = StandingsQuery { board: "b".into(), after, limit: 5, member, max_rank: 5 };
        let standings = store.standings(query).await.unwrap();
        found += standings.page.len() + standings.member.iter().len();
        for member in [None, Some("20000")] {
            found += store.boards(member, "", 9).await.unwrap().len();
        }
        store.change_user(Name([9; 16]), UserChange::VoidTokens, 1).await.unwrap();
        let users = vec![UserVersion { user: Name([9; 16]), version: 0 }];
        let seating = Append { effects: Effects { users, ..Effects::default() }, ..second(&gone) };
        assert_eq!(store.append(seating).await, Err(StoreError::Conflict));
        assert_ne!(store.users(&[Name([9; 16])]).await.unwrap(), [UserRow::default()]);
        let claim = store.claim(Key(20_000)).await.unwrap_or(gone.clone());
        let summaries = store.summaries(claim.key).await.unwrap_or_default();
        found += summaries.entries.len();
        let erasure = Some(Erasure { summaries, tag: Name([2; 16]) });
        let rewritten = store.rewrite(Rewrite { erasure, ..rewrite(&claim, 1, &[1]) }).await;
        found += rewritten.iter().len();
        found + store.feed(20_000, 5, 99).await.unwrap().len()
    };
    // The plans are made while the tables are empty.
    assert_eq!(ask().await, 0);
    let others = "INSERT INTO standings SELECT 'b', key::text::bytea, -1, key, '', 1, uuid_send(id) FROM games;
                  INSERT INTO feed SELECT key, key, key, '' FROM games;
                  INSERT INTO users SELECT uuid_send(id), 1, 0, 0 FROM games;
                  INSERT INTO records SELECT key, 1, '' FROM games;
                  INSERT INTO checkpoints SELECT key, 1, '' FROM games";
    database.sql(&format!("{GAMES}; {others}")).await;
    let sessions = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid() AND application_name <> 'snakepit'";
    eventually("the filling is counted", || async {
        (database.sql(sessions).await == "0").then_some(())
    })
    .await;
    database.sql("SELECT pg_stat_reset()").await;
    assert_eq!(ask().await, 47);
    database.sql("ANALYZE").await;
    assert_eq!(ask().await, 47);

    // A session's counts are complete once it has ended.
    store.close().await;
    let read = "SELECT (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes) + sum(seq_tup_read) FROM pg_stat_user_tables
                HAVING sum(idx_scan) FILTER (WHERE relname = 'standings') >= 12";
    let read: u32 =
        eventually("the reads are counted", || async { database.sql(read).await.parse().ok() })
            .await;
    assert!(read < 1_000, "{read} rows were read");
}
