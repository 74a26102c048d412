//! The default store: one SQLite database, with one connection that writes and two that read beside
//! it.

pub(super) mod effects;
mod erasure;
mod errors;
mod folder;
pub(super) mod history;
pub(super) mod queries;
mod schema;
mod snapshot;
mod standings;
mod users;
mod writer;
mod writes;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use async_trait::async_trait;
use prometheus_client::metrics::histogram::Histogram;
use rusqlite::Connection;
use tokio::sync::Mutex;

use self::folder::Folder;
pub use self::folder::back_up;
use self::history::Memtable;
pub(super) use self::snapshot::{Snapshot, StoredGame};
use self::writer::Writer;
use self::writes::Write;
use super::batches::Batches;
use super::{
    Aliased, Append, Claim, Entry, FeedRow, Found, Key, Kind, Listed, Listing, Mark, Name, NewGame,
    OpenError, Record, Rewrite, Scan, Standings, StandingsQuery, Store, StoreError, Summaries,
    Timed, UserChange, UserRow,
};
use crate::common::ids::GameId;
use crate::common::task;

pub struct SqliteStore {
    secret: [u8; 32],
    writes: Batches<Writer>,
    /// `None` once closed.
    readers: [Arc<Mutex<Option<Connection>>>; 2],
    reads: AtomicUsize,
    memtable: Memtable,
    users: users::Filter,
    /// Whether the journal or the write-ahead log may hold something that was erased.
    needs_purge: AtomicBool,
    /// Whether the unused parts of the database's pages may hold something that was erased.
    erased: AtomicBool,
    folder: Folder,
}

impl SqliteStore {
    pub fn open(path: &Path, batch_size: Histogram) -> Result<Self, OpenError> {
        let folder = Folder(path.into());
        let lock = folder.lock()?;
        let connection = folder.open_to_write(&lock)?;
        let failed = |error| folder.error(error);
        let secret = queries::secret(&connection).map_err(failed)?;
        let [needs_purge, erased] =
            [erasure::is_noted(&connection).map_err(failed)?; 2].map(AtomicBool::new);
        let memtable = history::recover(&connection).map_err(failed)?;
        let users = users::Filter::load(&connection).map_err(failed)?;
        let reader =
            || folder.open_to_read().map(|connection| Arc::new(Mutex::new(Some(connection))));
        let readers = [reader()?, reader()?];
        let writer =
            Writer::new(connection, memtable.clone(), users.clone(), lock).map_err(failed)?;
        let writes = Batches::start(writer, batch_size);
        Ok(Self {
            secret,
            writes,
            readers,
            reads: AtomicUsize::new(0),
            memtable,
            users,
            needs_purge,
            erased,
            folder,
        })
    }

    /// Runs `work` in the next batch, and gives the count that it returns.
    pub(super) async fn change(
        &self,
        work: impl Fn(&Connection) -> rusqlite::Result<usize> + Send + Sync + 'static,
    ) -> Result<i64, StoreError> {
        self.writes.write(Write::Other(Box::new(work))).await?
    }

    /// Repeats a step until it does nothing. Games' writes go on in between.
    pub(super) async fn in_steps(
        &self,
        step: impl Fn(&Connection) -> rusqlite::Result<usize> + Clone + Send + Sync + 'static,
    ) -> Result<(), StoreError> {
        while self.change(step.clone()).await? > 0 {}
        Ok(())
    }

    /// Makes a write whose old bytes must not stay in the files.
    async fn erasing<T>(&self, writing: impl Future<Output = T>) -> T {
        self.erased.store(true, Relaxed);
        let written = writing.await;
        self.needs_purge.store(true, Relaxed);
        written
    }

    pub(super) async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let next = self.reads.fetch_add(1, Relaxed) % self.readers.len();
        let reader = Arc::clone(&self.readers[next]).lock_owned().await;
        task::blocking(move || Ok(query(reader.as_ref().ok_or_else(StoreError::closed)?)?)).await?
    }
}

#[async_trait]
impl Store for SqliteStore {
    fn secret(&self) -> [u8; 32] {
        self.secret
    }

    async fn create(&self, game: NewGame) -> Result<Claim, StoreError> {
        self.writes.write(Write::Create(game)).await?.map(|key| Claim::sole(Key(key)))
    }

    async fn append(&self, append: Append) -> Result<(), StoreError> {
        self.writes.write(Write::Append(append)).await?.map(drop)
    }

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError> {
        self.query(move |db| queries::find(db, id, kind)).await
    }

    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError> {
        let memtable = self.memtable.clone();
        self.query(move |db| history::read(db, &memtable, key, after, limit)).await
    }

    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError> {
        self.query(move |db| queries::list(db, &listing)).await
    }

    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        let memtable = self.memtable.clone();
        self.query(move |db| queries::due(db, &memtable, scan)).await
    }

    async fn inactive(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        let memtable = self.memtable.clone();
        self.query(move |db| queries::inactive(db, &memtable, scan)).await
    }

    async fn delete_if_inactive(&self, key: Key, until: i64) -> Result<bool, StoreError> {
        Ok(self.writes.write(Write::DeleteIfInactive { key, until }).await?? > 0)
    }

    async fn delete(&self, claim: Claim, entry: Entry) -> Result<(), StoreError> {
        self.erasing(async { self.writes.write(Write::Delete(claim.key, entry)).await?.map(drop) })
            .await
    }

    async fn summaries(&self, key: Key) -> Result<Summaries, StoreError> {
        self.query(move |db| queries::summaries(db, key)).await?.ok_or(StoreError::Conflict)
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<(), StoreError> {
        let erases = rewrite.erasure.is_some();
        let writing =
            async { self.writes.write(Write::Rewrite(Box::new(rewrite))).await?.map(drop) };
        if erases { self.erasing(writing).await } else { writing.await }
    }

    async fn users(&self, users: &[Name]) -> Result<Vec<UserRow>, StoreError> {
        if !users.iter().any(|&user| self.users.may_have(user)) {
            return Ok(vec![UserRow::default(); users.len()]);
        }
        let (filter, users) = (self.users.clone(), users.to_vec());
        self.query(move |db| users.into_iter().map(|user| filter.read(db, user)).collect()).await
    }

    async fn change_user(
        &self,
        user: Name,
        change: UserChange,
        time: i64,
    ) -> Result<(), StoreError> {
        self.users.add(user);
        self.change(move |db| users::change(db, user, change, time)).await.map(drop)
    }

    async fn expire(&self, until: i64) -> Result<(), StoreError> {
        self.in_steps(move |db| effects::expire(db, until)).await
    }

    async fn resolve(&self, aliases: &[Name]) -> Result<Vec<Option<Aliased>>, StoreError> {
        let (names, memtable) = (aliases.to_vec(), self.memtable.clone());
        let resolve = move |db: &_| {
            let found = names.iter().map(|name| effects::resolve(db, name));
            let found: Vec<_> = found.collect::<rusqlite::Result<_>>()?;
            // The caller may read those records next, without the lock of their game, so they must
            // have reached the memtable.
            if found.iter().any(Option::is_some) {
                memtable.catch_up();
            }
            Ok(found)
        };
        self.query(resolve).await
    }

    async fn feed(
        &self,
        from: i64,
        limit: u32,
        max_bytes: usize,
    ) -> Result<Vec<FeedRow>, StoreError> {
        self.query(move |db| effects::feed(db, from, limit, max_bytes)).await
    }

    async fn feed_end(&self) -> Result<Mark, StoreError> {
        self.query(effects::feed_end).await
    }

    async fn standings(&self, query: StandingsQuery) -> Result<Standings, StoreError> {
        self.query(move |db| standings::read(db, query)).await
    }

    async fn boards(
        &self,
        member: Option<&str>,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>, StoreError> {
        let (member, after) = (member.map(str::to_owned), after.to_owned());
        self.query(move |db| standings::boards(db, member.as_deref(), after, limit)).await
    }

    async fn delete_standings(
        &self,
        board: Option<&str>,
        member: Option<&str>,
    ) -> Result<(), StoreError> {
        let (board, member) = (board.map(str::to_owned), member.map(str::to_owned));
        let step = move |db: &_| standings::delete(db, board.as_deref(), member.as_deref());
        self.erasing(self.in_steps(step)).await
    }

    /// After an erasure, compacts the journal and empties the write-ahead log.
    async fn maintain(&self) -> Result<(), StoreError> {
        let mut restart = true;
        let mut more = self.needs_purge.swap(false, Relaxed);
        while more {
            let step = self.writes.write(Write::Purge { restart }).await.flatten();
            (restart, more) =
                (false, step.inspect_err(|_| self.needs_purge.store(true, Relaxed))? > 0);
        }
        Ok(())
    }

    async fn probe(&self) -> Result<(), StoreError> {
        let write =
            |db: &Connection| db.execute("REPLACE INTO meta VALUES ('probe', randomblob(8))", []);
        self.change(write).await.map(drop)
    }

    async fn close(&self) {
        // The last connection to close folds the log into the database, and that is the writer's job.
        for reader in &self.readers {
            reader.lock().await.take();
        }
        self.writes.close().await;
    }

    async fn vacuum(&self) {
        if !self.erased.load(Relaxed) {
            return;
        }
        // A stop that ran out of time has left the writer at work, and holding the folder.
        self.close().await;
        let folder = self.folder.clone();
        let vacuum = task::blocking(move || erasure::vacuum(&folder).map_err(|it| it.to_string()));
        if let Err(cause) = vacuum.await.unwrap_or_else(|error| Err(error.to_string())) {
            tracing::warn!(%cause, "traces of what was deleted may remain until the next clean stop");
        }
    }
}
