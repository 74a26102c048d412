//! The data folder: its lock, its permissions, and connections to the database in it.

mod backup;
mod sidecars;

use std::error::Error;
use std::fmt::Display;
use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

pub use self::backup::{back_up, copy_pages};
use super::schema::{self, APPLICATION_ID, MIGRATIONS};
use crate::store::OpenError;
use crate::store::interface::newer_format;

const DATABASE: &str = "snakepit.db";
const LOCK: &str = "snakepit.lock";
/// More than the store has statements, so none is prepared twice.
const CACHED_STATEMENTS: usize = 64;

#[derive(Clone)]
pub struct Folder(pub PathBuf);

/// Keeps other servers out of a folder until it is dropped.
pub struct Lock {
    file: File,
    pub database: PathBuf,
}

impl Lock {
    /// Where to make a copy of a database. Whatever is there goes when the lock is taken or dropped.
    pub fn partial(&self) -> PathBuf {
        self.database.with_extension("partial")
    }

    fn discard_partial(&self) {
        for file in sidecars::beside(&self.partial()).into_iter().chain([self.partial()]) {
            fs::remove_file(file).ok();
        }
    }

    /// Clears the lock file's stamp, after which `sidecars::check` accepts any log as the
    /// database's own.
    pub fn unstamp(&self) -> io::Result<()> {
        self.file.set_len(0).and_then(|()| self.file.sync_all())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        self.discard_partial();
        // The stamp identifies a log, and must not outlast it.
        if !sidecars::has_log(&self.database) {
            self.file.set_len(0).ok();
        }
    }
}

impl Folder {
    pub fn database(&self) -> PathBuf {
        self.0.join(DATABASE)
    }

    pub fn error(&self, problem: impl Display) -> OpenError {
        OpenError(format!("cannot use the data folder {:?}: {problem}", self.0))
    }

    /// Makes the folder if need be, and fails if it holds another database's files.
    pub fn lock(&self) -> Result<Lock, OpenError> {
        let file = create_private_folder(&self.0)
            .and_then(|()| private_file(&self.0.join(LOCK)))
            .map_err(|error| {
            self.error(format_args!("{error}; choose one that can be written"))
        })?;
        match file.try_lock() {
            Ok(()) => self
                .check_sidecars()
                .map(|()| Lock { file, database: self.database() })
                .inspect(Lock::discard_partial),
            Err(TryLockError::WouldBlock) => Err(self
                .error("another server is using it; stop that one or choose another with --data")),
            Err(TryLockError::Error(error)) => Err(self.error(error)),
        }
    }

    /// Opens the database for its one writer, in today's format.
    pub fn open_to_write(&self, lock: &Lock) -> Result<Connection, OpenError> {
        // SQLite gives its other files the permissions of this one.
        private_file(&self.database())
            .and_then(|_| self.sync())
            .map_err(|error| self.error(error))?;
        let mut connection = self.connect()?;
        let format = self.format(&connection)?;
        lock.unstamp().map_err(|error| self.error(error))?;
        prepare(&mut connection, format).map_err(|error| self.error(error))?;
        sidecars::stamp(&connection, &lock.file).map_err(|error| self.error(error))?;
        Ok(connection)
    }

    /// Opens a database that exists, whether or not a server is writing it.
    pub fn open_to_read(&self) -> Result<Connection, OpenError> {
        if !self.database().is_file() {
            return Err(self.error(format_args!("it has no {DATABASE}")));
        }
        self.for_reading(self.connect()?)
    }

    /// Like `open_to_read`, for a process that may be unable to write to the folder. The lock file,
    /// if one is returned, keeps servers out, and must be kept as long as the connection.
    pub fn open_to_copy(&self) -> Result<(Connection, Option<File>), OpenError> {
        self.check_sidecars()?;
        let failure = match self.open_to_read() {
            Ok(connection) => return Ok((connection, None)),
            Err(failure) => failure,
        };
        // SQLite makes a log even to read, unless it is told that the database cannot change.
        let lock = File::open(self.0.join(LOCK)).ok();
        let is_free = lock.as_ref().is_none_or(|lock| lock.try_lock_shared().is_ok());
        if !is_free || sidecars::has_log(&self.database()) {
            return Err(failure);
        }
        let connection = sidecars::open_alone(&self.database()).map_err(|_| failure)?;
        Ok((self.for_reading(connection)?, lock))
    }

    fn for_reading(&self, connection: Connection) -> Result<Connection, OpenError> {
        self.format(&connection)?;
        connection.execute_batch("PRAGMA query_only = ON").map_err(|error| self.error(error))?;
        Ok(connection)
    }

    fn check_sidecars(&self) -> Result<(), OpenError> {
        sidecars::check(&self.database(), &self.0.join(LOCK)).map_err(|error| self.error(error))
    }

    /// Makes the folder's entries, and its own entry in its parent, survive a power cut.
    pub fn sync(&self) -> io::Result<()> {
        if cfg!(unix) {
            File::open(&self.0)?.sync_all()?;
            // If the parent cannot be opened, this server did not make the folder in it.
            if let Ok(parent) = File::open(self.0.join("..")) {
                parent.sync_all().ok();
            }
        }
        Ok(())
    }

    pub fn connect(&self) -> Result<Connection, OpenError> {
        connect(&self.database()).map_err(|error| self.error(error))
    }

    /// The database's format: 0 if it is empty. Call this before any write, since it refuses a
    /// newer format and another program's database.
    pub fn format(&self, connection: &Connection) -> Result<usize, OpenError> {
        let marks = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
                     FROM pragma_application_id, pragma_user_version";
        let (application, format, objects): (i32, i64, i64) = connection
            .query_row(marks, [], |row| row.try_into())
            .map_err(|error| self.error(format_args!("{DATABASE}: {error}")))?;
        match (application, usize::try_from(format)) {
            (0, Ok(0)) if objects == 0 => Ok(0),
            (APPLICATION_ID, Ok(known)) if known <= MIGRATIONS.len() => Ok(known),
            (APPLICATION_ID, _) => Err(self.error(newer_format(format, MIGRATIONS.len()))),
            _ => Err(self.error(format_args!("{DATABASE} is another program's database"))),
        }
    }
}

/// Opens a file that exists, and reads nothing of it yet.
pub fn connect(path: &Path) -> Result<Connection, Box<dyn Error>> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    // The bundled SQLite reads a relative path that starts with "file:" as a URI.
    let connection = Connection::open_with_flags(std::path::absolute(path)?, flags)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    // Otherwise a statement with a range or a limit is compiled again for each set of values.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    // Even a reader, if it is the last to close, moves the log into the database and deletes it.
    // On macOS only a full sync makes that survive a power cut.
    connection.pragma_update(None, "fullfsync", true)?;
    // Temporary files would go outside the folder, so they are kept in memory. They hold only the
    // pages that one statement changes, and long jobs are done in steps.
    connection.pragma_update(None, "temp_store", "MEMORY")?;
    Ok(connection)
}

fn prepare(connection: &mut Connection, format: usize) -> rusqlite::Result<()> {
    connection.execute_batch(
        "PRAGMA journal_mode = WAL;
         PRAGMA synchronous = FULL;
         PRAGMA secure_delete = ON;
         PRAGMA journal_size_limit = 67108864;",
    )?;
    schema::migrate(connection, format)
}

fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).write(true).truncate(false).open(path)
}

#[cfg(test)]
mod tests {
    use rusqlite::StatementStatus;

    use super::*;

    #[test]
    fn a_statement_is_compiled_once_whatever_its_values() {
        let data = tempfile::tempdir().unwrap();
        let folder = Folder(data.path().into());
        let connection = folder.open_to_write(&folder.lock().unwrap()).unwrap();
        let query = "SELECT key FROM games WHERE kind = ?1 AND touched > ?1 LIMIT ?1";
        let mut statement = connection.prepare(query).unwrap();
        (1..4).for_each(|value| assert_eq!(statement.exists([value]), Ok(false)));
        assert_eq!(statement.get_status(StatementStatus::RePrepare), 0);
    }

    #[test]
    fn every_connection_syncs_fully_and_keeps_its_temporary_files_in_memory() {
        let data = tempfile::tempdir().unwrap();
        let folder = Folder(data.path().into());
        let lock = folder.lock().unwrap();
        for (whose, connection) in [
            ("the writer's", folder.open_to_write(&lock).unwrap()),
            ("a reader's", folder.open_to_read().unwrap()),
            ("a backup's", folder.open_to_copy().unwrap().0),
            ("a vacuum's", folder.connect().unwrap()),
        ] {
            let setting = |name| connection.pragma_query_value(None, name, |row| row.get(0));
            assert_eq!([setting("fullfsync"), setting("synchronous")], [Ok(1), Ok(2)], "{whose}");
            assert_eq!(setting("temp_store"), Ok(2), "{whose}");
        }
    }
}
