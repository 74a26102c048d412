//! The default store: one SQLite database, with one writer, for which reads do not wait.

mod backup;
mod folder;
mod queries;
mod recent;
mod sidecars;
mod snapshot;
mod writer;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use async_trait::async_trait;
use prometheus_client::metrics::histogram::Histogram;
use rusqlite::{Connection, ErrorCode};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;

pub use self::backup::back_up;
use self::folder::Folder;
pub(super) use self::snapshot::{Snapshot, StoredGame};
use self::writer::{Write, Writer};
use super::batches::Batches;
use super::{
    Append, Claim, Found, Key, Kind, Listed, Listing, NewGame, OpenError, Record, Scan, Store,
    StoreError, Timed,
};
use crate::common::ids::GameId;

pub struct SqliteStore {
    secret: [u8; 32],
    writes: Batches<Writer>,
    /// `None` once closed.
    readers: [Arc<Mutex<Option<Connection>>>; 2],
    reads: AtomicUsize,
}

impl SqliteStore {
    pub fn open(path: &Path, batch_size: Histogram) -> Result<Self, OpenError> {
        let folder = Folder(path.into());
        let lock = folder.lock()?;
        let connection = folder.open_to_write(&lock)?;
        let secret = queries::secret(&connection).map_err(|error| folder.error(error))?;
        let reader =
            || folder.open_to_read().map(|connection| Arc::new(Mutex::new(Some(connection))));
        let readers = [reader()?, reader()?];
        let writes = Batches::start(Writer::new(connection, lock), batch_size);
        Ok(Self { secret, writes, readers, reads: AtomicUsize::new(0) })
    }

    async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let turn = self.reads.fetch_add(1, Ordering::Relaxed) % self.readers.len();
        let reader = Arc::clone(&self.readers[turn]).lock_owned().await;
        spawn_blocking(move || Ok(query(reader.as_ref().ok_or_else(StoreError::closed)?)?)).await?
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{
            FromSqlConversionFailure, IntegralValueOutOfRange, InvalidColumnType,
        };
        let bad_value = matches!(
            error,
            FromSqlConversionFailure(..) | IntegralValueOutOfRange(..) | InvalidColumnType(..)
        );
        if bad_value || error.sqlite_error_code() == Some(ErrorCode::DatabaseCorrupt) {
            Self::Damaged(error.to_string())
        } else {
            Self::Unavailable(error.to_string())
        }
    }
}

#[async_trait]
impl Store for SqliteStore {
    fn secret(&self) -> [u8; 32] {
        self.secret
    }

    async fn create(&self, game: NewGame) -> Result<Claim, StoreError> {
        self.writes.write(Write::Create(game)).await?.map(Claim::sole).ok_or(StoreError::Conflict)
    }

    async fn append(&self, append: Append) -> Result<(), StoreError> {
        self.writes.write(Write::Append(append)).await?.map(drop).ok_or(StoreError::Conflict)
    }

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError> {
        self.query(move |db| queries::find(db, id, kind)).await
    }

    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError> {
        self.query(move |db| queries::read(db, key, after, limit)).await
    }

    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError> {
        self.query(move |db| queries::list(db, listing)).await
    }

    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        self.query(move |db| queries::scan(db, queries::DUE, scan)).await
    }

    async fn quiet(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        self.query(move |db| queries::scan(db, queries::QUIET, scan)).await
    }

    async fn delete_if_quiet(&self, key: Key, until: i64) -> Result<bool, StoreError> {
        Ok(self.writes.write(Write::DeleteIfQuiet { key, until }).await?.is_some())
    }

    async fn probe(&self) -> Result<(), StoreError> {
        self.writes.write(Write::Probe).await.map(drop)
    }

    async fn close(&self) {
        // The last connection to close folds the log into the database, and that is the writer's job.
        for reader in &self.readers {
            reader.lock().await.take();
        }
        self.writes.close().await;
    }
}
