//! The files that SQLite keeps beside a database. It applies or deletes any that it finds there,
//! whichever database they were written for, so they are checked before it is opened.
//!
//! Nothing in a write-ahead log names its database. So each server puts a new random stamp in the
//! database's own file, and keeps a copy in the lock file for as long as there is a log.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::{Connection, OpenFlags, OptionalExtension};

/// A store has a rollback journal only while its first page is being written.
const FIRST_PAGE_BYTES: u64 = 4_096;

/// The write-ahead log, its index, and the rollback journal.
pub fn beside(database: &Path) -> [PathBuf; 3] {
    ["-wal", "-shm", "-journal"].map(|suffix| {
        let mut path = database.as_os_str().to_owned();
        path.push(suffix);
        path.into()
    })
}

pub fn has_log(database: &Path) -> bool {
    let [log, ..] = beside(database);
    size(&log) > 0
}

fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |file| file.len())
}

/// Fails, naming them, if files beside the database are known to be another's. It changes nothing.
pub fn check(database: &Path, lock: &Path) -> Result<(), String> {
    let [log, index, journal] = beside(database);
    let mut advice = String::new();
    let foreign = if !database.exists() {
        Vec::from_iter([log, index, journal].into_iter().filter(|path| path.exists()))
    } else if size(&journal) > 0 && size(database) > FIRST_PAGE_BYTES {
        vec![journal]
    } else if size(&log) > 0 && size(database) == 0 {
        vec![log]
    } else if size(&log) > 0 && stamps_differ(database, lock) {
        advice =
            format!("; if it was put here together with {}, delete {}", name(database), name(lock));
        vec![log]
    } else {
        Vec::new()
    };
    if foreign.is_empty() {
        return Ok(());
    }
    let names = Vec::from_iter(foreign.iter().map(|path| name(path))).join(" and ");
    Err(format!(
        "another database left {names} here, perhaps with its newest moves; \
         move what it left to where that database is now, or delete it{advice}"
    ))
}

fn name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// False if either stamp cannot be read.
fn stamps_differ(database: &Path, lock: &Path) -> bool {
    let of_log = || fs::read(lock).ok().filter(|stamp| !stamp.is_empty());
    let of_database = || {
        let stamp = "SELECT value FROM meta WHERE name = 'stamp'";
        open_alone(database).ok()?.query_row(stamp, [], |row| row.get(0)).optional().ok()
    };
    let Some(expected) = of_log() else { return false };
    // The lock file is read again because a server may have started, and changed both stamps, while
    // a backup was checking them.
    of_database().is_some_and(|found: Option<Vec<u8>>| found.as_ref() != Some(&expected))
        && of_log() == Some(expected)
}

/// Reads the database's own file, and neither reads nor makes any other.
pub fn open_alone(database: &Path) -> Result<Connection, Box<dyn std::error::Error>> {
    let path = std::path::absolute(database)?;
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Ok(Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)?)
}

/// Ties the log to this database. `lock` must be empty, and a failure or a crash leaves it so.
pub fn stamp(db: &Connection, mut lock: &File) -> io::Result<()> {
    let stamp = rand::random::<[u8; 16]>();
    let stamped = db.execute("REPLACE INTO meta VALUES ('stamp', ?1)", [stamp]).and_then(|_| {
        db.query_row("PRAGMA wal_checkpoint", [], |row| <(i64, i64, i64)>::try_from(row))
    });
    // A full disk, or a backup under way, keeps the stamp from the database's own file. The store
    // opens all the same.
    if matches!(stamped, Ok((0, logged, copied)) if logged == copied) {
        lock.write_all(&stamp).or_else(|_| lock.set_len(0))?;
    }
    Ok(())
}

/// Removes the stamp from a copy, so that the original's log is refused beside it.
pub fn unstamp(copy: &Connection) -> rusqlite::Result<()> {
    copy.execute("DELETE FROM meta WHERE name = 'stamp'", []).map(drop)
}
