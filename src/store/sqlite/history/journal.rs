//! The newest records of all games: on disk in order of arrival, and in memory by game.
//!
//! If each append went straight to its game's rows, it would write a page of its own. In the
//! journal a whole batch shares a page or two, and compaction later writes many of a game's records
//! as one chunk.

use std::collections::hash_map::Entry;
use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use foldhash::HashMap;
use prost::Message;
use rusqlite::{Connection, Result, Transaction};

pub use self::stored::{Batch, Due, Run};
use crate::common::lock::lock;
use crate::store::sqlite::errors::damaged;
use crate::store::{Key, Record};

const BEYOND_REPAIR: &str = "the journal of the newest moves is damaged; restore a backup";

/// The stored form, generated from `journal.proto`.
#[allow(clippy::all, clippy::pedantic)]
mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored/snakepit.stored.sqlite.rs"));
}

impl Run {
    pub fn last(&self) -> u32 {
        let count = (self.records.len() + self.lengths.len()).try_into().unwrap_or(u32::MAX);
        self.first.saturating_add(count).saturating_sub(1)
    }

    pub fn after(&self, after: u32) -> impl Iterator<Item = Record> {
        let later =
            (self.first..=u32::MAX).zip(&self.records).skip_while(move |(n, _)| *n <= after);
        later.map(|(number, body)| Record { number, body: body.to_vec() })
    }
}

/// One row of the journal: the list of a batch's runs, and all their records end to end.
pub struct Row {
    pub contents: Batch,
    pub body: Vec<u8>,
}

impl Row {
    pub fn with_capacity(runs: usize, bytes: usize) -> Self {
        Self { contents: Batch { runs: Vec::with_capacity(runs) }, body: Vec::with_capacity(bytes) }
    }

    pub fn push(&mut self, run: Run, records: &[Vec<u8>]) {
        records.iter().for_each(|record| self.body.extend_from_slice(record));
        let lengths = records.iter().map(|record| record.len() as u64).collect();
        self.contents.runs.push(Run { lengths, ..run });
    }

    /// Each record has a checksum of its own, so damage to one costs only its game. Damage to
    /// `contents` would cost every game in the row, so that is stored twice.
    pub fn write(&self, db: &Connection) -> Result<()> {
        let mut contents = self.contents.encode_to_vec();
        contents.extend(crc32fast::hash(&contents).to_le_bytes());
        let mut insert = db.prepare_cached("INSERT INTO journal VALUES (NULL, ?1, ?2, ?1)")?;
        insert.execute([&contents, &self.body]).map(drop)
    }

    /// The records are slices of one buffer. Allocated one by one, they would outlive the calls'
    /// allocations around them and fragment the heap.
    fn into_runs(self) -> impl Iterator<Item = Run> {
        let mut rest = Bytes::from(self.body);
        self.contents.runs.into_iter().map(move |mut run| {
            for length in std::mem::take(&mut run.lengths) {
                let length = length.try_into().ok().filter(|&length| length <= rest.len());
                run.records.push(rest.split_to(length.unwrap_or(0)));
            }
            run
        })
    }
}

/// The journal's records that are not yet compacted, by game. A run enters after its commit, and
/// leaves after the commit that compacts it. So a reader who looks here first, and then at the
/// tables, misses nothing.
#[derive(Clone, Default)]
pub struct Memtable {
    runs: Arc<Mutex<HashMap<Key, Run>>>,
    /// Held from before a commit until its runs are here.
    committing: Arc<Mutex<()>>,
}

impl Memtable {
    pub fn runs(&self) -> MutexGuard<'_, HashMap<Key, Run>> {
        lock(&self.runs)
    }

    /// `db` has added `row` to the journal, and written the runs of `compacted` as chunks.
    pub fn commit(&self, db: Transaction, compacted: &[Key], row: Row) -> Result<()> {
        let _committing = lock(&self.committing);
        db.commit()?;
        compacted.iter().for_each(|key| drop(self.runs().remove(key)));
        self.extend(row.into_runs());
        Ok(())
    }

    /// Waits for the runs of every commit that a query can have seen.
    pub fn catch_up(&self) {
        drop(lock(&self.committing));
    }

    pub fn get<T>(&self, key: Key, look: impl FnOnce(&Run) -> T) -> Option<T> {
        self.runs().get(&key).map(look)
    }

    /// A game's due time, given the one in its row.
    pub fn due(&self, key: Key, in_row: Option<i64>) -> Option<i64> {
        self.get(key, |run| run.due).flatten().map_or(in_row, |due| due.time)
    }

    pub fn extend(&self, later: impl IntoIterator<Item = Run>) {
        let mut runs = self.runs();
        for later in later {
            match runs.entry(Key(later.game)) {
                Entry::Vacant(entry) => drop(entry.insert(later)),
                Entry::Occupied(mut entry) => {
                    let run = entry.get_mut();
                    run.records.extend(later.records);
                    (run.time, run.due) = (later.time, later.due.or(run.due));
                }
            }
        }
    }
}

/// Every run in the journal, oldest first.
pub fn read(db: &Connection) -> Result<Vec<Run>> {
    let mut rows = db.prepare("SELECT contents, body, spare FROM journal ORDER BY batch")?;
    let mut runs = Vec::new();
    for row in rows.query_map([], |row| <(Vec<u8>, Vec<u8>, Vec<u8>)>::try_from(row))? {
        let (contents, body, spare) = row?;
        let contents = intact(&contents).or_else(|| intact(&spare));
        let contents = contents.ok_or_else(|| damaged(BEYOND_REPAIR))?;
        runs.extend(Row { contents, body }.into_runs());
    }
    Ok(runs)
}

fn intact(contents: &[u8]) -> Option<Batch> {
    let (batch, checksum) = contents.split_last_chunk()?;
    (crc32fast::hash(batch).to_le_bytes() == *checksum).then(|| Batch::decode(batch).ok())?
}
