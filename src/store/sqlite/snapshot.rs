//! All of a store as of one instant, whether or not a server is writing it.

use std::fs::File;
use std::path::Path;

use rusqlite::{Connection, Result, params};

use super::folder::Folder;
use super::queries;
use super::recent::Recent;
use crate::common::ids::GameId;
use crate::store::{Header, Key, Kind, OpenError, Record};

pub struct Snapshot {
    db: Connection,
    /// Known beforehand, so that the other games need not look through that table.
    recent: Recent,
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
        let recent = db.execute_batch("BEGIN").and_then(|()| Recent::read(&db));
        Ok(Self { recent: recent.map_err(|error| folder.error(error))?, db, _lock })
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
            let last = self.recent.last(&self.db, key)?;
            let (last_number, last_time) =
                last.max(Some((row.get(6)?, row.get(7)?))).unwrap_or_default();
            Ok(StoredGame {
                key,
                id: queries::game_id(row)?,
                kind: Kind(row.get(2)?),
                header: Header { status: row.get(3)?, summary: row.get(5)? },
                due: row.get(4)?,
                last_number,
                last_time,
            })
        })?;
        games.collect()
    }

    pub fn records(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>> {
        match self.recent.last_number(key) {
            None => queries::filed(&self.db, key, after, limit),
            Some(_) => queries::read(&self.db, key, after, limit),
        }
    }

    pub fn checkpoint(&self, game: &StoredGame) -> Result<Option<Record>> {
        Ok(queries::find(&self.db, game.id, game.kind)?.and_then(|found| found.checkpoint))
    }
}
