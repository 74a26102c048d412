//! The store that the servers of a cluster share. PostgreSQL alone decides who owns a game.

mod confirmation;
pub(super) mod connect;
pub(super) mod errors;
pub(super) mod feed;
mod import;
mod listing;
mod membership;
mod schema;
mod standings;
mod statements;
mod users;
mod writes;

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use prometheus_client::metrics::histogram::Histogram;
use tokio::time::timeout;
use tokio_postgres::Row;
use tokio_util::sync::DropGuard;
use uuid::Uuid;

use self::confirmation::Confirmation;
pub use self::connect::is_postgres_url;
use self::connect::{Dialer, Pool, Values, column};
use self::errors::{narrow, unusable};
use self::feed::Pending;
pub use self::import::import;
use self::membership::{Membership, no_lease};
use self::writes::TurnWriter;
use super::batches::Batches;
use super::ownership::Fence;
use super::{
    Aliased, Append, Claim, Contact, Effects, Entry, FeedRow, Found, Key, Kind, Listed, Listing,
    Mark, Name, NewGame, OpenError, Record, Rewrite, Scan, Standings, StandingsQuery, Store,
    StoreError, Summaries, Surplus, Timed, UserChange, UserRow,
};
use crate::common::ids::GameId;

/// The pool's size. The lease and the batches of turns each have one more connection to themselves.
const CONNECTIONS: usize = 8;
const SLOW_START: Duration = Duration::from_secs(10);
/// Deleting more records in one statement could outlast its time limit.
const DELETE_AT_ONCE: i64 = 20_000;
/// How many games one search for orphaned records passes.
const SEARCH_AT_ONCE: i64 = 10_000;

pub struct PostgresStore {
    secret: [u8; 32],
    pub(super) pool: Pool,
    membership: Arc<Membership>,
    turns: Batches<TurnWriter>,
    pending: Pending,
    confirmation: Confirmation,
    /// The feed up to this position is known to be on the synchronous standbys.
    confirmed_feed: AtomicI64,
    /// The key after which the search for orphaned records goes on.
    searched: AtomicI64,
    _stops_renewing: DropGuard,
}

impl PostgresStore {
    pub async fn open(
        url: &str,
        contact: Contact,
        lease: Duration,
        batch_size: Histogram,
    ) -> Result<Self, OpenError> {
        let dialer = Dialer::new(url)?;
        let preparing = dialer.prepare(async |client| {
            let (db, secret) = schema::migrate(client).await?;
            db.commit().await?;
            if client.query_one("SHOW fsync", &[]).await?.try_get::<_, &str>(0)? == "off" {
                tracing::warn!(
                    "PostgreSQL runs with fsync off, so a power cut can lose answered moves"
                );
            }
            Ok(secret)
        });
        let mut preparing = pin!(preparing);
        let secret = match timeout(SLOW_START, &mut preparing).await {
            Ok(prepared) => prepared?,
            Err(_) => {
                tracing::warn!(
                    "still waiting for PostgreSQL: for a host, a migration, a backup or a synchronous standby"
                );
                preparing.await?
            }
        };
        let (pool, connection) = (Pool::new(&dialer, CONNECTIONS)?, Pool::new(&dialer, 1)?);
        let membership = Membership::start(Pool::new(&dialer, 1)?, contact, secret, lease)
            .await
            .map_err(|error| unusable(&error))?;
        let turns = Batches::start(
            TurnWriter { connection, membership: Arc::clone(&membership) },
            batch_size,
        );
        let _stops_renewing = membership.leaving.clone().drop_guard();
        Ok(Self {
            secret,
            pool,
            pending: Pending::new(Arc::clone(&membership)),
            membership,
            turns,
            confirmation: Confirmation::default(),
            confirmed_feed: AtomicI64::new(0),
            searched: AtomicI64::new(0),
            _stops_renewing,
        })
    }

    async fn scan(&self, sql: &str, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        let (lease, (time, key)) = (self.membership.lease()?, scan.resume_after());
        let (kind, limit) = (i32::from(scan.kind.0), i64::from(scan.limit));
        let rows =
            self.pool.query(sql, &[&lease.id, &kind, &scan.until, &time, &key.0, &limit]).await?;
        let timed = |row: &Row| {
            Ok(Timed {
                key: Key(row.try_get(0)?),
                id: GameId(row.try_get(1)?),
                time: row.try_get(2)?,
            })
        };
        rows.iter().map(timed).collect()
    }

    /// Runs a statement that may delete the game `key`, and says whether it did.
    async fn delete_by(&self, sql: &str, key: Key, values: Values<'_>) -> Result<bool, StoreError> {
        let deleted = self.pool.query(sql, values).await?;
        let Some(game) = deleted.first() else { return Ok(false) };
        self.delete_records(key.0, DELETE_AT_ONCE, game.try_get(0)?).await?;
        Ok(true)
    }

    /// The game's row must be gone already, so that nobody can load half a history.
    async fn delete_records(&self, key: i64, mut after: i64, last: i64) -> Result<(), StoreError> {
        while after < last {
            let until = after.saturating_add(DELETE_AT_ONCE);
            self.pool.query(statements::DELETE_RECORDS, &[&key, &after, &until]).await?;
            after = until;
        }
        Ok(())
    }
}

fn record_number(stored: i64) -> Result<u32, StoreError> {
    narrow(stored, "a record's number")
}

#[async_trait]
impl Store for PostgresStore {
    fn secret(&self) -> [u8; 32] {
        self.secret
    }

    fn is_shared(&self) -> bool {
        true
    }

    async fn create(&self, game: NewGame) -> Result<Claim, StoreError> {
        writes::create(&self.pool, self.membership.lease()?, game).await
    }

    async fn append(&self, append: Append) -> Result<(), StoreError> {
        // A write with effects can wait for another server's locks, or fail its whole statement, so
        // it never joins a batch of turns.
        if append.records.len() == 1 && append.effects == Effects::default() {
            self.turns.write(append).await?.then_some(()).ok_or(StoreError::Conflict)
        } else {
            writes::append(&self.pool, &*self.membership.lease()?, append).await
        }
    }

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError> {
        let lease = self.membership.lease()?;
        let rows =
            self.pool.query(statements::FIND, &[&lease.id, &id.0, &i32::from(kind.0)]).await?;
        let Some(row) = rows.first() else { return Ok(None) };
        let checkpoint = match row.try_get(2)? {
            Some(number) => Some(Record { number: record_number(number)?, body: row.try_get(3)? }),
            None => None,
        };
        let owner = match row.try_get(4)? {
            Some(id) => Some(self.membership.peer(id, row.try_get(5)?, row.try_get(6)?)),
            None => None,
        };
        let known_number = record_number(row.try_get(1)?)?;
        Ok(Some(Found { key: Key(row.try_get(0)?), known_number, checkpoint, owner }))
    }

    async fn claim(&self, key: Key) -> Result<Claim, StoreError> {
        let lease = self.membership.lease()?;
        let rows = self.pool.query(statements::CLAIM, &[&lease.id, &key.0]).await?;
        let epoch = rows.first().ok_or(StoreError::Conflict)?.try_get(0)?;
        Ok(Claim { key, fence: Some(Fence { lease, epoch }) })
    }

    fn report_load(&self, games: Option<usize>) -> Option<Surplus> {
        self.membership.report_load(games)
    }

    async fn hand_over(&self, claim: Claim, to: Uuid) -> Result<(), StoreError> {
        let lease = self.membership.lease()?;
        let values: Values = &[&lease.id, &claim.key.0, &claim.epoch_under(&lease), &to];
        self.pool.query(statements::HAND_OVER, values).await.map(drop)
    }

    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError> {
        let (after, limit) = (i64::from(after), i64::from(limit));
        let rows = self.pool.query(statements::READ, &[&key.0, &after, &limit]).await?;
        let record = |row: &Row| {
            Ok(Record { number: record_number(row.try_get(0)?)?, body: row.try_get(1)? })
        };
        rows.iter().map(record).collect()
    }

    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError> {
        listing::list(&self.pool, &listing).await
    }

    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        self.scan(statements::DUE, scan).await
    }

    async fn inactive(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        self.scan(statements::INACTIVE, scan).await
    }

    async fn delete_if_inactive(&self, key: Key, until: i64) -> Result<bool, StoreError> {
        let lease = self.membership.lease()?;
        let values: Values = &[&lease.id, &key.0, &until, &DELETE_AT_ONCE];
        self.delete_by(statements::DELETE_IF_INACTIVE, key, values).await
    }

    async fn delete(&self, claim: Claim, Entry { time, body }: Entry) -> Result<(), StoreError> {
        self.feed_end().await?;
        let lease = self.membership.lease()?;
        let (epoch, floor) = (claim.epoch_under(&lease), self.pending.floor(lease.id));
        let values: Values =
            &[&lease.id, &claim.key.0, &epoch, &DELETE_AT_ONCE, &time, &body, &floor];
        let deleted = self.delete_by(statements::DELETE, claim.key, values).await?;
        deleted.then_some(()).ok_or(StoreError::Conflict)
    }

    async fn summaries(&self, key: Key) -> Result<Summaries, StoreError> {
        self.feed_end().await?;
        writes::summaries(&self.pool, key).await
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<(), StoreError> {
        writes::rewrite(&self.pool, &*self.membership.lease()?, rewrite).await
    }

    async fn users(&self, users: &[Name]) -> Result<Vec<UserRow>, StoreError> {
        users::read(&self.pool, users).await
    }

    async fn change_user(
        &self,
        user: Name,
        change: UserChange,
        time: i64,
    ) -> Result<(), StoreError> {
        users::change(&self.pool, user, change, time).await
    }

    async fn expire(&self, until: i64) -> Result<(), StoreError> {
        self.feed_end().await?;
        feed::expire(&self.pool, until).await
    }

    async fn resolve(&self, aliases: &[Name]) -> Result<Vec<Option<Aliased>>, StoreError> {
        let names = column(aliases, |name| &name.0[..]);
        let aliased = |row: &Row| {
            let Some(number) = row.try_get(0)? else { return Ok(None) };
            let Some(key) = row.try_get(1)? else { return Ok(Some(Aliased::Deleted)) };
            let (id, number) = (GameId(row.try_get(2)?), record_number(number)?);
            Ok(Some(Aliased::Record { id, key: Key(key), number }))
        };
        let rows = self.pool.query(statements::RESOLVE, &[&names]).await?;
        let resolved = rows.iter().map(aliased).collect::<Result<Vec<_>, StoreError>>()?;
        if resolved.iter().any(Option::is_some) {
            self.confirm().await?;
        }
        Ok(resolved)
    }

    async fn feed(
        &self,
        from: i64,
        limit: u32,
        max_bytes: usize,
    ) -> Result<Vec<FeedRow>, StoreError> {
        let rows = feed::read(&self.pool, from, limit, max_bytes).await?;
        let last = rows.last().map_or(0, |row| row.mark.position);
        if last > self.confirmed_feed.load(Relaxed) {
            self.confirm().await?;
            self.confirmed_feed.fetch_max(last, Relaxed);
        }
        Ok(rows)
    }

    async fn feed_end(&self) -> Result<Mark, StoreError> {
        self.pending.publish(&self.pool).await
    }

    async fn standings(&self, query: StandingsQuery) -> Result<Standings, StoreError> {
        standings::read(&self.pool, query).await
    }

    async fn boards(
        &self,
        member: Option<&str>,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>, StoreError> {
        standings::boards(&self.pool, member, after, limit).await
    }

    async fn delete_standings(
        &self,
        board: Option<&str>,
        member: Option<&str>,
    ) -> Result<(), StoreError> {
        standings::delete(&self.pool, board, member).await?;
        self.confirm().await
    }

    /// Deletes the records that an interrupted deletion left, and corrects the index of due games.
    async fn maintain(&self) -> Result<(), StoreError> {
        let after = self.searched.load(Relaxed);
        while let [found] =
            &*self.pool.query(statements::FIND_ORPHANS, &[&after, &SEARCH_AT_ONCE]).await?
        {
            let Some(key) = found.try_get(1)? else {
                self.searched.store(found.try_get(0)?, Relaxed);
                break;
            };
            let first: i64 = found.try_get(2)?;
            self.delete_records(key, first.saturating_sub(1), found.try_get(3)?).await?;
        }
        writes::correct_earliest_due(&self.pool).await
    }

    async fn probe(&self) -> Result<(), StoreError> {
        let lease = self.membership.lease()?;
        self.pool
            .query(statements::PROBE, &[&lease.id])
            .await?
            .first()
            .map(drop)
            .ok_or_else(no_lease)
    }

    async fn confirm(&self) -> Result<(), StoreError> {
        self.confirmation.share(self.probe()).await
    }

    async fn release(&self) {
        self.membership.leave().await;
    }

    async fn close(&self) {
        self.turns.close().await;
        self.pool.close();
    }
}
