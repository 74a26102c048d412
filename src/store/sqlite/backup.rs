//! Copying a live store into a folder of its own.

use std::error::Error;
use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::folder::{Folder, private_file};
use super::sidecars;
use crate::store::OpenError;

/// Copies the store in `data`, as of one instant, to `destination`. Returns the number of games.
pub fn back_up(data: &Path, destination: &Path) -> Result<u64, OpenError> {
    let (source, _source_lock) = Folder(data.into()).open_to_copy()?;
    let destination = Folder(destination.into());
    let _lock = destination.lock()?;
    if destination.database().exists() {
        return Err(destination
            .error("it already holds a store, which a backup never replaces; name a new folder"));
    }
    // Only a whole copy ever has the name that a server opens.
    let partial = destination.database().with_extension("partial");
    discard(&partial);
    let copied = copy(&source, &partial).and_then(|games| {
        fs::rename(&partial, destination.database())?;
        destination.sync()?;
        Ok(games)
    });
    copied.map_err(|error| {
        discard(&partial);
        destination.error(error)
    })
}

fn discard(partial: &Path) {
    for file in sidecars::beside(partial).into_iter().chain([partial.into()]) {
        fs::remove_file(file).ok();
    }
}

fn copy(source: &Connection, path: &Path) -> Result<u64, Box<dyn Error>> {
    let file = private_file(path)?;
    let mut copy = Connection::open(std::path::absolute(path)?)?;
    // One step reads one snapshot. Several would start over at each of the server's writes.
    if Backup::new(source, &mut copy)?.step(-1)? != StepResult::Done {
        return Err("the store was busy; try again".into());
    }
    sidecars::unstamp(&copy)?;
    let games: i64 = copy.query_row("SELECT count(*) FROM games", [], |row| row.get(0))?;
    copy.close().map_err(|(_, error)| error)?;
    file.sync_all()?;
    Ok(games.unsigned_abs())
}
