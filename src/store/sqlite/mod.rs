//! The default store: one SQLite database, written by one thread and read by others.

mod backup;
mod folder;
mod queries;
mod snapshot;
mod writer;

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, PoisonError};
use std::thread::{self, JoinHandle};

use async_trait::async_trait;
use prometheus_client::metrics::histogram::Histogram;
use rusqlite::{Connection, ErrorCode};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::spawn_blocking;

pub use self::backup::back_up;
use self::folder::Folder;
pub(super) use self::snapshot::{Snapshot, StoredGame};
use self::writer::{Job, Write, Written};
use super::{
    Append, Found, GameId, Key, Kind, Listed, Listing, NewGame, OpenError, Record, Scan, Store,
    StoreError, Tenure, Timed,
};

pub struct SqliteStore {
    secret: [u8; 32],
    /// `None` once closed, as is each reader.
    writer: std::sync::Mutex<Option<Writer>>,
    readers: [Arc<Mutex<Option<Connection>>>; 2],
    reads: AtomicUsize,
}

struct Writer {
    /// The engine bounds the queue: each game has one write under way at most.
    jobs: mpsc::UnboundedSender<Job>,
    /// The thread keeps the folder's lock for as long as it may write.
    thread: JoinHandle<File>,
}

impl SqliteStore {
    pub fn open(path: &Path, batch_size: Histogram) -> Result<Self, OpenError> {
        let folder = Folder(path.into());
        let lock = folder.lock()?;
        let connection = folder.open_to_write()?;
        let secret = queries::secret(&connection).map_err(|error| folder.error(error))?;
        let reader =
            || folder.open_to_read().map(|connection| Arc::new(Mutex::new(Some(connection))));
        let readers = [reader()?, reader()?];
        let (jobs, queue) = mpsc::unbounded_channel();
        let thread = thread::Builder::new()
            .name("sqlite-writer".into())
            .spawn(move || {
                writer::run(connection, queue, &batch_size);
                lock
            })
            .map_err(|error| folder.error(error))?;
        Ok(Self {
            secret,
            writer: Some(Writer { jobs, thread }).into(),
            readers,
            reads: AtomicUsize::new(0),
        })
    }

    async fn write(&self, write: Write) -> Result<Written, StoreError> {
        let (done, outcome) = oneshot::channel();
        let job = Job { write, done };
        let sent = self
            .writer
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map(|writer| writer.jobs.send(job).is_ok());
        if sent != Some(true) {
            return Err(StoreError::closed());
        }
        outcome.await.map_err(|_| StoreError::closed())?
    }

    async fn query<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, StoreError> {
        let turn = self.reads.fetch_add(1, Ordering::Relaxed) % self.readers.len();
        let reader = Arc::clone(&self.readers[turn]).lock_owned().await;
        spawn_blocking(move || Ok(query(reader.as_ref().ok_or_else(StoreError::closed)?)?))
            .await
            .map_err(|_| StoreError::closed())?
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

    async fn create(&self, game: NewGame) -> Result<Tenure, StoreError> {
        self.write(Write::Create(game)).await?.map(Tenure::sole).ok_or(StoreError::Conflict)
    }

    async fn append(&self, append: Append) -> Result<(), StoreError> {
        self.write(Write::Append(append)).await?.map(drop).ok_or(StoreError::Conflict)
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
        Ok(self.write(Write::DeleteIfQuiet { key, until }).await?.is_some())
    }

    async fn probe(&self) -> Result<(), StoreError> {
        self.write(Write::Probe).await.map(drop)
    }

    async fn close(&self) {
        // The last connection to close folds the log into the database, and that is the writer's job.
        for reader in &self.readers {
            reader.lock().await.take();
        }
        let writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(Writer { jobs, thread }) = writer {
            drop(jobs);
            spawn_blocking(move || thread.join().map(drop)).await.ok();
        }
    }
}
