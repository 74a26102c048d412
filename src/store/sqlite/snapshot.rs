//! All of a store as of one instant, whether or not a server is writing it.

use std::fs::File;
use std::path::Path;

use rusqlite::{Connection, Result, Statement, params};

use super::folder::Folder;
use super::history::{Memtable, Run};
use super::{history, queries};
use crate::common::ids::GameId;
use crate::store::{Header, Key, Kind, OpenError, Record};

pub struct Snapshot {
    db: Connection,
    memtable: Memtable,
    /// A snapshot never migrates its store.
    pub format: usize,
    _lock: Option<File>,
}

pub struct StoredGame {
    pub key: Key,
    pub id: GameId,
    pub kind: Kind,
    pub header: Header,
    pub due: Option<i64>,
    pub last_number: u32,
    pub last_time: i64,
}

impl Snapshot {
    pub fn of(data: &Path) -> Result<Self, OpenError> {
        let folder = Folder(data.into());
        let (db, _lock) = folder.open_to_copy()?;
        db.execute_batch("BEGIN").map_err(|error| folder.error(error))?;
        let format = folder.format(&db)?;
        let memtable = if format == 1 { read_as_format_2(&db) } else { history::recover(&db) };
        Ok(Self { memtable: memtable.map_err(|error| folder.error(error))?, db, format, _lock })
    }

    pub fn secret(&self) -> Result<[u8; 32]> {
        queries::secret(&self.db)
    }

    /// In order of key. A game that has lost records still says how many it should have.
    pub fn games(&self, after: Option<Key>, limit: u32) -> Result<Vec<StoredGame>> {
        let mut page = self.db.prepare_cached(
            "SELECT key, id, kind, status, due, summary, number, touched FROM games
             WHERE key > ?1 ORDER BY key LIMIT ?2",
        )?;
        let games = page.query_map(params![after.map_or(0, |key| key.0), limit], |row| {
            let key = Key(row.get(0)?);
            let last = history::last(&self.db, &self.memtable, key)?;
            let (last_number, last_time) =
                last.max(Some((row.get(6)?, row.get(7)?))).unwrap_or_default();
            Ok(StoredGame {
                key,
                id: queries::game_id(row, 1)?,
                kind: Kind(row.get(2)?),
                header: Header { status: row.get(3)?, summary: row.get(5)? },
                due: self.memtable.due(key, row.get(4)?),
                last_number,
                last_time,
            })
        })?;
        games.collect()
    }

    pub fn records(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>> {
        history::read(&self.db, &self.memtable, key, after, limit)
    }

    pub fn checkpoint(&self, game: &StoredGame) -> Result<Option<Record>> {
        Ok(queries::find(&self.db, game.id, game.kind)?.and_then(|found| found.checkpoint))
    }

    /// Selects all of a table that PostgreSQL has with the same columns.
    pub fn table(&self, table: &str, columns: &str) -> Result<Statement<'_>> {
        self.db.prepare(&format!("SELECT {columns} FROM {table}"))
    }
}

/// Format 1 has no chunks, and its newest records are in `recent`. The empty view that stands in for
/// `chunks` belongs to this connection, and changes no file.
fn read_as_format_2(db: &Connection) -> Result<Memtable> {
    db.execute_batch(
        "PRAGMA query_only = OFF;
         CREATE TEMP VIEW chunks (game, first, last, time, body) AS SELECT 0, 0, 0, 0, x'' WHERE 0;
         PRAGMA query_only = ON",
    )?;
    let mut rows = db.prepare("SELECT game, number, time, body FROM recent ORDER BY rowid")?;
    let runs = rows.query_map([], |row| {
        let (game, first, time, body): (_, _, _, Vec<u8>) = row.try_into()?;
        Ok(Run { game, first, time, records: vec![body.into()], ..Run::default() })
    })?;
    let memtable = Memtable::default();
    memtable.extend(runs.collect::<Result<Vec<_>>>()?);
    Ok(memtable)
}
