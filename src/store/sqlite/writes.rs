//! What each write does, within the transaction of its batch.

use foldhash::{HashMap, HashMapExt};
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::history::{Due, Memtable, Row, Run};
use super::{effects, erasure, history, users};
use crate::store::{Append, Entry, Key, NewGame, Rewrite, StoreError};

/// Returns how many rows it changed.
type Work = dyn Fn(&Connection) -> Result<usize> + Send + Sync;

pub enum Write {
    Create(NewGame),
    Append(Append),
    Rewrite(Box<Rewrite>),
    Delete(Key, Entry),
    DeleteIfInactive {
        key: Key,
        until: i64,
    },
    /// A write that touches no game's records.
    Other(Box<Work>),
    /// One step of clearing erased bytes from the journal and the write-ahead log. `restart` begins
    /// a new compaction, which covers all that has been written.
    Purge {
        restart: bool,
    },
}

/// A new game's key, or for any other write a count that is 0 if it had nothing to do. An error
/// refuses this write alone, and the rest of its batch is committed.
pub type Written = Result<i64, StoreError>;

const CONFLICT: Result<Written> = Ok(Err(StoreError::Conflict));

pub struct Transaction<'a> {
    pub db: &'a Connection,
    memtable: &'a Memtable,
    users: &'a users::Filter,
    /// The batch's appends, as the one row that they add to the journal.
    pub row: Row,
    /// The index in `row` of each game's newest run.
    newest: HashMap<Key, usize>,
    pub deleted: Vec<Key>,
    /// The games whose runs in the memtable have been moved to chunks, to be rewritten there.
    pub compacted: Vec<Key>,
}

impl<'a> Transaction<'a> {
    pub fn new(
        db: &'a Connection,
        memtable: &'a Memtable,
        users: &'a users::Filter,
        writes: &[Write],
    ) -> Self {
        let records = writes.iter().flat_map(|write| match write {
            Write::Append(append) => &append.records[..],
            _ => &[],
        });
        let row = Row::with_capacity(writes.len(), records.map(Vec::len).sum());
        let newest = HashMap::with_capacity(writes.len());
        Self { db, memtable, users, row, newest, deleted: Vec::new(), compacted: Vec::new() }
    }

    pub fn perform(&mut self, write: &Write) -> Result<Written> {
        match write {
            Write::Create(game) => self.create(game),
            Write::Append(append) => self.append(append),
            Write::Rewrite(rewrite) => self.rewrite(rewrite),
            Write::Delete(key, entry) => self.delete(*key, entry),
            &Write::DeleteIfInactive { key, until } => self.delete_if_inactive(key, until),
            Write::Other(work) => Ok(Ok(work(self.db)?.try_into().unwrap_or(i64::MAX))),
            Write::Purge { .. } => Ok(Ok(0)),
        }
    }

    fn create(&self, game: &NewGame) -> Result<Written> {
        let (db, NewGame { id, kind, time, header, due, records, effects }) = (self.db, game);
        if db.prepare_cached("SELECT 1 FROM games WHERE id = ?1")?.exists([id.0.as_bytes()])? {
            return CONFLICT;
        }
        if !effects::can_be_written(db, self.users, effects)? {
            return Ok(Err(StoreError::LostRace));
        }
        let number = i64::try_from(records.len()).ok();
        db.prepare_cached(
            "INSERT INTO games (id, kind, status, due, summary, number, touched)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)",
        )?
        .execute(params![
            id.0.as_bytes(),
            kind.0,
            header.status,
            due,
            header.summary,
            number,
            time
        ])?;
        let key = Key(db.last_insert_rowid());
        history::begin(db, key, *time, records)?;
        effects::write(db, key, effects)?;
        Ok(Ok(key.0))
    }

    fn append(&mut self, append: &Append) -> Result<Written> {
        let Append { claim, first, records, time, header, due, checkpoint, effects, .. } = append;
        let (db, key) = (self.db, claim.key);
        if self.last(key)?.is_none_or(|(last, _)| Some(last) != first.checked_sub(1)) {
            return CONFLICT;
        }
        if !effects::can_be_written(db, self.users, effects)? {
            return Ok(Err(StoreError::LostRace));
        }
        if let Some(header) = header {
            db.prepare_cached(
                "UPDATE games SET status = ?2, summary = ?3, number = ?4 WHERE key = ?1",
            )?
            .execute(params![key.0, header.status, header.summary, append.last()])?;
        }
        if let Some(body) = checkpoint {
            db.prepare_cached("REPLACE INTO checkpoints VALUES (?1, ?2, ?3)")?.execute(params![
                key.0,
                append.last(),
                body
            ])?;
        }
        effects::write(db, key, effects)?;
        let due = due.map(|time| Due { time }).or_else(|| self.staged(key)?.due);
        self.newest.insert(key, self.row.contents.runs.len());
        let run = Run { game: key.0, first: *first, time: *time, due, ..Run::default() };
        self.row.push(run, records);
        Ok(Ok(1))
    }

    fn rewrite(&mut self, rewrite: &Rewrite) -> Result<Written> {
        let Rewrite { claim, last, records, checkpoint, erasure } = rewrite;
        let (db, key) = (self.db, claim.key);
        if self.staged(key).is_some() || self.last(key)?.is_none_or(|(stored, _)| stored != *last) {
            return CONFLICT;
        }
        if !self.compacted.contains(&key)
            && let Some(run) = self.memtable.get(key, Clone::clone)
        {
            history::write_chunks(db, run)?;
            self.compacted.push(key);
        }
        records.iter().try_for_each(|record| history::replace(db, key, record))?;
        db.prepare_cached("UPDATE checkpoints SET number = ?2, body = ?3 WHERE game = ?1")?
            .execute(params![key.0, last, checkpoint])?;
        if let Some(erasure) = erasure {
            effects::rewrite(db, key, erasure)?;
            erasure::note(db)?;
        }
        Ok(Ok(1))
    }

    fn delete(&mut self, key: Key, entry: &Entry) -> Result<Written> {
        if !self.db.prepare_cached("SELECT 1 FROM games WHERE key = ?1")?.exists([key.0])? {
            return CONFLICT;
        }
        effects::erase(self.db, key, entry)?;
        erasure::note(self.db)?;
        self.remove(key)
    }

    fn delete_if_inactive(&mut self, key: Key, until: i64) -> Result<Written> {
        let mut row = self.db.prepare_cached("SELECT due FROM games WHERE key = ?1")?;
        let Some(due) = row.query_row([key.0], |row| row.get(0)).optional()? else {
            return Ok(Ok(0));
        };
        if let Some((_, time)) = self.last(key)?.filter(|&(_, time)| time > until) {
            self.db
                .prepare_cached("UPDATE games SET touched = ?2 WHERE key = ?1")?
                .execute([key.0, time])?;
            return Ok(Ok(0));
        }
        let staged = self.staged(key).and_then(|run| run.due);
        let due = staged.map_or_else(|| self.memtable.due(key, due), |due| due.time);
        if due.is_some_and(|due| due > until) { Ok(Ok(0)) } else { self.remove(key) }
    }

    fn remove(&mut self, key: Key) -> Result<Written> {
        history::delete(self.db, key)?;
        effects::unlink(self.db, key)?;
        self.db.prepare_cached("DELETE FROM games WHERE key = ?1")?.execute([key.0])?;
        self.deleted.push(key);
        Ok(Ok(1))
    }

    fn staged(&self, key: Key) -> Option<&Run> {
        self.row.contents.runs.get(*self.newest.get(&key)?)
    }

    fn last(&self, key: Key) -> Result<Option<(u32, i64)>> {
        match self.staged(key) {
            _ if self.deleted.contains(&key) => Ok(None),
            Some(run) => Ok(Some((run.last(), run.time))),
            None => history::last(self.db, self.memtable, key),
        }
    }
}
