//! Leaving no trace of what a caller has asked to erase.
//!
//! `secure_delete` overwrites a deleted row. It misses the copies that SQLite left in the unused
//! parts of pages when it moved that row about, the journal's old pages, and all that format 1
//! deleted without it. A vacuum keeps only the rows that are left.

use std::error::Error;
use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;

use super::folder::{self, Folder, private_file};
use super::history;
use super::history::Compactor;

/// rusqlite's default.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

/// Records that the next clean stop must vacuum.
pub fn note(db: &Connection) -> rusqlite::Result<usize> {
    db.prepare_cached("INSERT OR IGNORE INTO meta VALUES ('erased', x'')")?.execute([])
}

pub fn is_noted(db: &Connection) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM meta WHERE name = 'erased'")?.exists([])
}

/// Truncates the write-ahead log, which keeps old versions of pages. It does nothing while a backup
/// is reading the log.
pub fn empty_the_log(db: &Connection) -> rusqlite::Result<()> {
    db.busy_timeout(Duration::from_millis(20))?;
    let emptied = checkpoint(db).map(drop);
    db.busy_timeout(BUSY_TIMEOUT).and(emptied)
}

/// Moves the log into the database. It gives false if another connection was in the way.
fn checkpoint(db: &Connection) -> rusqlite::Result<bool> {
    db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| Ok(!row.get::<_, bool>(0)?))
}

/// Rewrites a closed store from which something was erased. The rewrite is one transaction, and the
/// `erased` row in `meta` is deleted only after it. So after a crash or a failure the store is
/// whole, and the next stop tries again.
pub fn vacuum(folder: &Folder) -> Result<(), Box<dyn Error>> {
    let lock = folder.lock()?;
    let mut db = folder.connect()?;
    if !is_noted(&db)? {
        return Ok(());
    }
    tracing::info!(
        bytes = lock.database.metadata()?.len(),
        "rewriting the store to clear what was deleted, which needs twice its size in free space"
    );
    compact_the_journal(&mut db)?;
    // The stamp cannot be read from a half rewritten file, so after a crash `sidecars::check` would
    // refuse the database's own log.
    lock.unstamp()?;
    let rewritten = rewrite(&mut db, &lock.partial());
    // This runs after a failure too, or the log might keep the disk space that it took.
    let emptied = checkpoint(&db);
    rewritten?;
    if !emptied? {
        return Err("another program is reading the database".into());
    }
    db.execute("DELETE FROM meta WHERE name = 'erased'", [])?;
    Ok(())
}

/// A row of the journal may hold an erased game's records beside those of others.
fn compact_the_journal(db: &mut Connection) -> Result<(), Box<dyn Error>> {
    let (memtable, mut compactor) = (history::recover(db)?, Compactor::default());
    compactor.begin(db, &memtable)?;
    while compactor.step(db, &memtable)? {}
    if db.prepare("SELECT 1 FROM journal")?.exists([])? {
        return Err(
            "the store is damaged, so its journal cannot be compacted; restore a backup".into()
        );
    }
    Ok(())
}

/// Vacuums into `scratch`, and copies the result back. A plain `VACUUM` would put its scratch file
/// outside the folder. Renaming `scratch` instead would leave any other program on the old file,
/// with the new one's log.
fn rewrite(db: &mut Connection, scratch: &Path) -> Result<(), Box<dyn Error>> {
    // A vacuum copies only the rows that it can find, so it would turn damage into loss.
    let verdict: String = db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(format!("the store is damaged ({verdict}); restore a backup").into());
    }
    private_file(scratch)?;
    let name = std::path::absolute(scratch)?;
    db.execute("VACUUM INTO CAST(?1 AS TEXT)", [name.as_os_str().as_encoded_bytes()])?;
    let copy = folder::connect(scratch)?;
    folder::copy_pages(&copy, db)
}
