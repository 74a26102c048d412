//! The PostgreSQL store by itself: the conformance suite, and who may write.

use prometheus_client::metrics::histogram::Histogram;
use snakepit::internals::common::ids::GameId;
use snakepit::internals::store::conformance::rewrite;
use snakepit::internals::store::*;
use uuid::Uuid;

use crate::postgres::Postgres;

pub async fn open(database: &Postgres, url: &str) -> PostgresStore {
    let contact = Contact { url: url.into(), certificate: Default::default() };
    PostgresStore::open(
        &database.url(),
        contact,
        snakepit::Config::default().lease,
        Histogram::new([]),
    )
    .await
    .unwrap()
}

snakepit::store_conformance!({
    let database = Postgres::new().await;
    (open(&database, "one").await, database)
});

const ID: GameId = GameId(Uuid::from_u128(1));
const SCAN: Scan = Scan { kind: Kind(1), until: 100, after: None, limit: 10 };

pub fn game() -> NewGame {
    NewGame {
        id: ID,
        kind: Kind(1),
        time: 1,
        header: Header { status: 1, summary: Vec::new() },
        due: Some(1),
        records: vec![vec![1]],
        effects: Effects::default(),
    }
}

pub fn second(claim: &Claim) -> Append {
    Append {
        claim: claim.clone(),
        first: 2,
        records: vec![vec![2]],
        time: 2,
        header: None,
        due: None,
        checkpoint: None,
        effects: Effects::default(),
        is_urgent: false,
    }
}

pub fn entry(time: i64) -> Entry {
    Entry { time, body: time.to_string().into() }
}

/// The times of the feed's entries.
pub async fn feed(store: &PostgresStore) -> Vec<i64> {
    store.feed_end().await.unwrap();
    let rows = store.feed(0, u32::MAX, usize::MAX).await.unwrap();
    rows.into_iter().filter(|row| row.body.is_some()).map(|row| row.mark.time).collect()
}

/// A rewrite, a turn, a write with effects and a deletion each have a statement of their own.
async fn try_every_write(store: &PostgresStore, claim: &Claim) -> [Result<(), StoreError>; 4] {
    let effects = Effects { entries: vec![entry(2)], ..Effects::default() };
    [
        store.rewrite(rewrite(claim, 1, &[1])).await,
        store.append(second(claim)).await,
        store.append(Append { effects, ..second(claim) }).await,
        store.delete(claim.clone(), entry(3)).await,
    ]
}

#[tokio::test]
async fn an_append_still_on_its_way_cannot_land_after_a_reload() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let old = store.create(game()).await.unwrap();
    let new = store.claim(old.key).await.unwrap();
    assert_eq!(try_every_write(&store, &old).await, [const { Err(StoreError::Conflict) }; 4]);
    store.append(second(&new)).await.unwrap();
}

#[tokio::test]
async fn a_timer_that_starts_again_leaves_the_index_alone_until_it_is_nearly_due() {
    let at = |seconds: i64| seconds * 1_000_000;
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let claim = store.create(NewGame { due: Some(at(30)), ..game() }).await.unwrap();
    let indexed =
        || database.sql("SELECT coalesce(earliest_due / 1000000, -1) FROM snakepit.games");
    let moves = [(1, Some(31), "30"), (2, None, "30"), (26, Some(56), "56"), (27, Some(57), "56")];
    for (first, (time, due, expected)) in (2..).zip(moves) {
        let append = Append { first, time: at(time), due: Some(due.map(at)), ..second(&claim) };
        store.append(append).await.unwrap();
        assert_eq!(indexed().await, expected, "after the move at {time} s");
    }
    // By the database's clock that is long past.
    store.maintain().await.unwrap();
    assert_eq!(indexed().await, "57");
    store.append(Append { first: 6, due: Some(None), ..second(&claim) }).await.unwrap();
    store.maintain().await.unwrap();
    assert_eq!(indexed().await, "-1");
}

#[tokio::test]
async fn a_live_owners_game_cannot_be_claimed_woken_or_deleted_until_it_lets_go() {
    let database = Postgres::new().await;
    let (owner, other) = (open(&database, "owner").await, open(&database, "other").await);
    let claim = owner.create(game()).await.unwrap();
    let peer = other.find(ID, Kind(1)).await.unwrap().unwrap().owner.unwrap();
    assert_eq!(peer.contact.url, "owner");
    assert_eq!(other.claim(claim.key).await.err(), Some(StoreError::Conflict));
    assert_eq!((other.due(SCAN).await, other.inactive(SCAN).await), (Ok(vec![]), Ok(vec![])));
    assert_eq!(other.delete_if_inactive(claim.key, 100).await, Ok(false));

    owner.release().await;
    assert!(claim.has_expired());
    assert_eq!(other.due(SCAN).await.unwrap().len(), 1);
    other.append(second(&other.claim(claim.key).await.unwrap())).await.unwrap();
    peer.gone.cancelled().await;
}

#[tokio::test]
async fn an_owner_that_wrongly_trusts_its_lease_writes_nothing() {
    let database = Postgres::new().await;
    let (owner, other) = (open(&database, "owner").await, open(&database, "other").await);
    let stale = owner.create(game()).await.unwrap();
    database.sql("UPDATE snakepit.servers SET expires = now() WHERE url = 'owner'").await;
    assert!(try_every_write(&owner, &stale).await.iter().all(Result::is_err));
    let taken = other.claim(stale.key).await.unwrap();
    assert!(try_every_write(&owner, &stale).await.iter().all(Result::is_err));
    assert_eq!(other.read(taken.key, 1, 10).await, Ok(vec![]));
    assert_eq!(feed(&other).await, [0; 0]);
}

#[tokio::test]
async fn one_of_several_servers_that_claim_at_once_gets_the_game() {
    let database = Postgres::new().await;
    let first = open(&database, "first").await;
    let mut keys = Vec::new();
    for n in 0..30 {
        keys.push(
            first.create(NewGame { id: GameId(Uuid::from_u128(n)), ..game() }).await.unwrap().key,
        );
    }
    first.release().await;
    let (a, b, c) = tokio::join!(open(&database, "a"), open(&database, "b"), open(&database, "c"));
    for key in keys {
        let claims = <[_; 3]>::from(tokio::join!(a.claim(key), b.claim(key), c.claim(key)));
        assert_eq!(claims.iter().flatten().count(), 1, "{claims:?}");
    }
}

#[tokio::test]
async fn a_key_that_the_feed_remembers_is_not_used_again_after_moving_in() {
    let (data, database) = (tempfile::tempdir().unwrap(), Postgres::new().await);
    let single = SqliteStore::open(data.path(), Histogram::new([])).unwrap();
    let effects = Effects { entries: vec![entry(1)], ..Effects::default() };
    let old = single.create(NewGame { effects, ..game() }).await.unwrap();
    assert_eq!(single.delete_if_inactive(old.key, 100).await, Ok(true));
    single.close().await;
    import(data.path(), &database.url()).await.unwrap();
    let store = open(&database, "one").await;
    store.delete(store.create(game()).await.unwrap(), entry(2)).await.unwrap();
    assert_eq!(feed(&store).await, [1, 2]);
}

#[tokio::test]
async fn a_game_too_long_for_one_statement_is_deleted_whole() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    let inactive = store.create(game()).await.unwrap();
    let erased = store.create(NewGame { id: GameId(Uuid::from_u128(2)), ..game() }).await.unwrap();
    let lengthen = "INSERT INTO snakepit.records SELECT key, generate_series(2, 40001), '' FROM snakepit.games;
                    UPDATE snakepit.games SET last_number = 40001";
    database.sql(lengthen).await;
    assert_eq!(store.delete_if_inactive(inactive.key, 100).await, Ok(true));
    store.delete(erased, entry(2)).await.unwrap();
    assert_eq!(database.sql("SELECT count(*) FROM snakepit.records").await, "0");
}

#[tokio::test]
async fn a_deletion_that_fails_partway_shows_no_half_history_and_another_server_finishes_it() {
    let database = Postgres::new().await;
    let (store, other) = (open(&database, "one").await, open(&database, "other").await);
    let key = store.create(game()).await.unwrap().key;
    store.create(NewGame { id: GameId(Uuid::from_u128(2)), ..game() }).await.unwrap();
    let refuse_the_last = "
        INSERT INTO snakepit.records SELECT 1, generate_series(2, 60001), '';
        UPDATE snakepit.games SET last_number = 60001 WHERE key = 1;
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''no''; END';
        CREATE TRIGGER refuse BEFORE DELETE ON snakepit.records
        FOR EACH ROW WHEN (old.number = 30000) EXECUTE FUNCTION refuse()";
    database.sql(refuse_the_last).await;
    assert!(store.delete_if_inactive(key, 100).await.is_err());
    assert_eq!(store.find(ID, Kind(1)).await, Ok(None));
    assert_eq!(store.claim(key).await.err(), Some(StoreError::Conflict));

    database.sql("DROP TRIGGER refuse ON snakepit.records").await;
    other.maintain().await.unwrap();
    assert_eq!(database.sql("SELECT array_agg(game) FROM snakepit.records").await, "{2}");
}

#[tokio::test]
async fn orphaned_records_are_found_anywhere_among_many_games_and_no_others_are_deleted() {
    let database = Postgres::new().await;
    let store = open(&database, "one").await;
    // Before the first game, side by side, just after a page of games, and after the last game.
    let orphans = "1, 500, 501, 10004, 25000";
    let fill = format!(
        "INSERT INTO snakepit.records SELECT generate_series(1, 25000), 1, '';
         INSERT INTO snakepit.games (key, id, kind, status, summary, last_number, last_time, touched)
         SELECT game, gen_random_uuid(), 1, 1, '', 1, 1, 1 FROM snakepit.records
         WHERE game NOT IN ({orphans})"
    );
    database.sql(&fill).await;
    let search_all = async || {
        for _ in 0..3 {
            store.maintain().await.unwrap();
        }
        let kept = "SELECT (count(*), count(key)) FROM snakepit.records LEFT JOIN snakepit.games ON game = key";
        database.sql(kept).await
    };
    assert_eq!(search_all().await, "(24995,24995)");
    database.sql("DELETE FROM snakepit.games WHERE key = 7").await;
    assert_eq!(search_all().await, "(24994,24994)");
}
