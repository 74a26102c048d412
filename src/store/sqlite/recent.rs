//! The newest records of all games, kept in order of arrival until they are filed by game.
//!
//! Filed at once, each append would write a page of its own. Here a whole batch shares a page or
//! two, and filing later writes each game's page once for many records.

use std::collections::BTreeMap;

use rusqlite::{Connection, Result, params};

use super::queries;
use crate::store::{Key, Record};

/// These bound the pause that filing takes, and the rows that reading a game's end looks through.
const MAX_RECORDS: usize = 4_096;
const MAX_GAMES: usize = 256;

/// What the table holds. It must be read again after a transaction that failed.
pub struct Recent {
    last_numbers: BTreeMap<Key, u32>,
    /// Counted from the last filing, so that a game which cannot be filed does not bring on the next.
    new_records: usize,
    new_games: usize,
}

impl Recent {
    pub fn read(db: &Connection) -> Result<Self> {
        let mut games =
            db.prepare_cached("SELECT game, max(number), count(*) FROM recent GROUP BY game")?;
        let mut recent = Self { last_numbers: BTreeMap::new(), new_records: 0, new_games: 0 };
        for game in games.query_map([], |row| <(i64, u32, u32)>::try_from(row))? {
            let (key, last, count) = game?;
            recent.last_numbers.insert(Key(key), last);
            recent.new_records += usize::try_from(count).unwrap_or(MAX_RECORDS);
            recent.new_games += 1;
        }
        Ok(recent)
    }

    pub fn last_number(&self, key: Key) -> Option<u32> {
        self.last_numbers.get(&key).copied()
    }

    /// The number and the time of a game's last record, in whichever table.
    pub fn last(&self, db: &Connection, key: Key) -> Result<Option<(u32, i64)>> {
        match self.last_number(key) {
            None => queries::last_filed(db, key),
            Some(_) => queries::last_recent(db, key),
        }
    }

    pub fn add(&mut self, db: &Connection, key: Key, record: &Record, time: i64) -> Result<()> {
        db.prepare_cached("INSERT INTO recent VALUES (?1, ?2, ?3, ?4)")?.execute(params![
            key.0,
            record.number,
            time,
            record.body
        ])?;
        self.new_records += 1;
        self.new_games += usize::from(self.last_numbers.insert(key, record.number).is_none());
        Ok(())
    }

    pub fn remove(&mut self, db: &Connection, key: Key) -> Result<()> {
        if self.last_numbers.remove(&key).is_some() {
            db.prepare_cached("DELETE FROM recent WHERE game = ?1")?.execute([key.0])?;
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.new_records >= MAX_RECORDS || self.new_games >= MAX_GAMES
    }

    pub fn file_all(&mut self, connection: &mut Connection) -> Result<()> {
        let db = connection.transaction()?;
        db.prepare_cached("INSERT OR IGNORE INTO records SELECT * FROM recent")?.execute([])?;
        db.prepare_cached("DELETE FROM recent")?.execute([])?;
        db.commit()?;
        self.last_numbers.clear();
        (self.new_records, self.new_games) = (0, 0);
        Ok(())
    }

    /// For when `records` has a damaged page: the games that it belongs to stay here.
    pub fn file_each(&mut self, connection: &mut Connection) {
        let mut file = |key: Key| {
            let db = connection.transaction()?;
            db.execute(
                "INSERT OR IGNORE INTO records SELECT * FROM recent WHERE game = ?1",
                [key.0],
            )?;
            db.execute("DELETE FROM recent WHERE game = ?1", [key.0])?;
            db.commit()
        };
        self.last_numbers.retain(|&key, _| file(key).is_err());
        (self.new_records, self.new_games) = (0, 0);
    }
}
