//! All of a store as of one instant, whether or not a server is writing it.

use std::path::Path;

use rusqlite::{Connection, Result, params};

use super::folder::Folder;
use super::queries;
use crate::store::{GameId, Header, Key, Kind, OpenError, Record};

pub struct Snapshot(Connection);

pub struct StoredGame {
    pub key: Key,
    pub id: GameId,
    pub kind: Kind,
    pub header: Header,
    pub last_number: u32,
    pub last_time: i64,
}

impl Snapshot {
    pub fn of(data: &Path) -> Result<Self, OpenError> {
        let folder = Folder(data.into());
        let db = folder.open_to_read()?;
        db.execute_batch("BEGIN").map_err(|error| folder.error(error))?;
        Ok(Self(db))
    }

    pub fn secret(&self) -> Result<[u8; 32]> {
        queries::secret(&self.0)
    }

    /// In order of key. A game that has lost records still says how many it should have.
    pub fn games(&self, after: Option<Key>, limit: u32) -> Result<Vec<StoredGame>> {
        let mut page = self.0.prepare_cached(
            "SELECT key, id, kind, status, due, summary,
                    max(games.number, coalesce(records.number, 0)), coalesce(time, touched)
             FROM games LEFT JOIN records
                 ON game = key AND records.number = (SELECT max(number) FROM records WHERE game = key)
             WHERE key > ?1 ORDER BY key LIMIT ?2",
        )?;
        let games = page.query_map(params![after.map_or(0, |key| key.0), limit], |row| {
            Ok(StoredGame {
                key: Key(row.get(0)?),
                id: queries::game_id(row)?,
                kind: Kind(row.get(2)?),
                header: Header { status: row.get(3)?, due: row.get(4)?, summary: row.get(5)? },
                last_number: row.get(6)?,
                last_time: row.get(7)?,
            })
        })?;
        games.collect()
    }

    pub fn records(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>> {
        queries::read(&self.0, key, after, limit)
    }

    pub fn checkpoint(&self, game: &StoredGame) -> Result<Option<Record>> {
        Ok(queries::find(&self.0, game.id, game.kind)?.and_then(|found| found.checkpoint))
    }
}
