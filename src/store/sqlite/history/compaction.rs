//! Compaction: moving the journal's records into chunks by game, and then trimming the journal. It
//! takes one step before each batch, so that no write waits long.

use bytes::Bytes;
use rusqlite::Connection;

use super::journal::Memtable;
use super::write_chunks;
use crate::store::{Key, StoreError};

/// A compaction begins when the journal has grown by this much. More would make longer chunks, but
/// cost memory, and time to start after a crash.
const COMPACT_AFTER_BYTES: usize = 8 << 20;
const GAMES_A_STEP: usize = 256;
const BYTES_A_STEP: usize = 256 << 10;
const ROWS_A_STEP: u32 = 256;

#[derive(Default)]
pub struct Compactor {
    /// Added to the journal since the last compaction began.
    pub new_bytes: usize,
    running: Option<Compaction>,
}

struct Compaction {
    /// The games still to compact, the next one last. They go in order of key, so that they share
    /// pages.
    games: Vec<Key>,
    /// Once `games` is empty, the journal can be trimmed up to this row. `None` trims nothing.
    through: Option<i64>,
}

impl Compactor {
    /// After a crash, what the journal holds counts towards the first compaction.
    pub fn resume(db: &Connection) -> rusqlite::Result<Self> {
        let size = "SELECT coalesce(sum(length(body)), 0) FROM journal";
        let bytes: i64 = db.query_row(size, [], |row| row.get(0))?;
        Ok(Self { new_bytes: bytes.try_into().unwrap_or(COMPACT_AFTER_BYTES), running: None })
    }

    pub fn keep_up(&mut self, db: &mut Connection, memtable: &Memtable) -> Result<(), StoreError> {
        if self.running.is_none() && self.new_bytes >= COMPACT_AFTER_BYTES {
            self.begin(db, memtable)?;
        }
        self.step(db, memtable).map(drop)
    }

    /// Begins a compaction of all that has been written.
    pub fn begin(&mut self, db: &Connection, memtable: &Memtable) -> Result<(), StoreError> {
        let mut games = Vec::from_iter(memtable.runs().keys().copied());
        games.sort_unstable_by(|a, b| b.cmp(a));
        let through = db.query_row("SELECT max(batch) FROM journal", [], |row| row.get(0))?;
        *self = Self { new_bytes: 0, running: Some(Compaction { games, through }) };
        Ok(())
    }

    /// Takes one step, and says whether a compaction was under way.
    pub fn step(&mut self, db: &mut Connection, memtable: &Memtable) -> Result<bool, StoreError> {
        let Some(running) = &mut self.running else { return Ok(false) };
        if running.games.is_empty() {
            // SQLite reuses row numbers once the journal is empty, so the compaction must end in
            // the step that trims its last row. A later step could trim new rows.
            if trim(db, running.through)? == 0
                || !db
                    .prepare_cached("SELECT 1 FROM journal WHERE batch <= ?1")?
                    .exists([running.through])?
            {
                self.running = None;
            }
            return Ok(true);
        }
        let mut bytes = 0;
        let fits = |&&key: &&Key| {
            let before = bytes;
            bytes += memtable.get(key, |run| run.records.iter().map(Bytes::len).sum()).unwrap_or(0);
            before < BYTES_A_STEP
        };
        let games =
            Vec::from_iter(running.games.iter().rev().take(GAMES_A_STEP).take_while(fits).copied());
        match compact(db, memtable, &games) {
            Err(StoreError::Damaged(_)) => {
                for &key in &games {
                    if let Err(cause) = compact(db, memtable, &[key]) {
                        tracing::error!(key = key.0, %cause, "a game's newest moves cannot be compacted, so the journal will grow");
                        running.through = None;
                    }
                }
            }
            compacted => compacted?,
        }
        running.games.truncate(running.games.len() - games.len());
        Ok(true)
    }
}

/// New rows soon take over the pages that this frees, so they are not zeroed first. After an
/// erasure, the vacuum drops any that are still free.
fn trim(db: &Connection, through: Option<i64>) -> rusqlite::Result<usize> {
    let mut trim = db.prepare_cached(
        "DELETE FROM journal WHERE batch IN
         (SELECT batch FROM journal WHERE batch <= ?1 ORDER BY batch LIMIT ?2)",
    )?;
    db.pragma_update(None, "secure_delete", "FAST")?;
    let trimmed = trim.execute((through, ROWS_A_STEP));
    db.pragma_update(None, "secure_delete", "ON").and(trimmed)
}

fn compact(
    connection: &mut Connection,
    memtable: &Memtable,
    games: &[Key],
) -> Result<(), StoreError> {
    let db = connection.transaction()?;
    let mut runs = games.iter().filter_map(|&key| memtable.get(key, Clone::clone));
    runs.try_for_each(|run| write_chunks(&db, run))?;
    db.commit()?;
    let mut runs = memtable.runs();
    games.iter().for_each(|key| drop(runs.remove(key)));
    Ok(())
}
