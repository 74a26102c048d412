//! Copying a live store into a folder of its own.

use std::error::Error;
use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::{Folder, connect, private_file, sidecars};
use crate::store::OpenError;

/// Copies the store in `data`, as of one instant, to `destination`. Returns the number of games.
pub fn back_up(data: &Path, destination: &Path) -> Result<u64, OpenError> {
    let (source, _source_lock) = Folder(data.into()).open_to_copy()?;
    let destination = Folder(destination.into());
    let lock = destination.lock()?;
    if lock.database.exists() {
        return Err(destination
            .error("it already holds a store, which a backup never replaces; name a new folder"));
    }
    // The copy is renamed once it is whole, so a server never opens half of one.
    let copied = copy(&source, &lock.partial()).and_then(|games| {
        fs::rename(lock.partial(), &lock.database)?;
        destination.sync()?;
        Ok(games)
    });
    copied.map_err(|error| destination.error(error))
}

fn copy(source: &Connection, path: &Path) -> Result<u64, Box<dyn Error>> {
    let file = private_file(path)?;
    let mut copy = connect(path)?;
    copy_pages(source, &mut copy)?;
    sidecars::unstamp(&copy)?;
    let games: i64 = copy.query_row("SELECT count(*) FROM games", [], |row| row.get(0))?;
    copy.close().map_err(|(_, error)| error)?;
    file.sync_all()?;
    Ok(games.unsigned_abs())
}

/// Replaces all that `to` holds, in one transaction.
pub fn copy_pages(from: &Connection, to: &mut Connection) -> Result<(), Box<dyn Error>> {
    // One step reads one snapshot. Several would start over at each of the server's writes.
    match Backup::new(from, to)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err("another program has the database locked".into()),
    }
}
