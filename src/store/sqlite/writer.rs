//! The one connection that writes, a batch at a time and off the async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rusqlite::{Connection, TransactionBehavior, params};
use tokio::task::spawn_blocking;

use super::folder::Lock;
use super::queries;
use super::recent::Recent;
use crate::store::{Append, Claim, Key, NewGame, StoreError, batches};

pub enum Write {
    Create(NewGame),
    Append(Append),
    DeleteIfQuiet { key: Key, until: i64 },
    Probe,
}

/// The game that was written, or `None` if the write's condition did not hold.
pub type Written = Option<Key>;

/// Empty only while a batch is being written.
pub struct Writer(Option<Box<Database>>);

struct Database {
    connection: Connection,
    /// `None` until it is first read, and after a failure.
    recent: Option<Recent>,
    /// It is dropped after the connection.
    _lock: Lock,
}

impl Writer {
    pub fn new(connection: Connection, lock: Lock) -> Self {
        Self(Some(Box::new(Database { connection, recent: None, _lock: lock })))
    }
}

impl batches::Writer for Writer {
    type Write = Write;
    type Written = Written;

    async fn commit(&mut self, batch: &mut Vec<Write>) -> Result<Vec<Written>, StoreError> {
        let (mut database, writes) =
            (self.0.take().ok_or_else(StoreError::closed)?, std::mem::take(batch));
        let committing = spawn_blocking(move || {
            // A panic rolls its transaction back, and must not take the one connection with it.
            let written = catch_unwind(AssertUnwindSafe(|| database.commit(&writes)));
            (written.unwrap_or(Err(StoreError::Panicked)), Some(database), writes)
        });
        let written;
        (written, self.0, *batch) = committing.await?;
        written
    }

    /// A store at rest has every record filed. Should that fail, they are as safe where they are.
    async fn finish(self) {
        spawn_blocking(|| self.0.map(|mut database| database.recent(|_| true).map(drop)))
            .await
            .ok();
    }
}

impl Database {
    fn commit(&mut self, batch: &[Write]) -> Result<Vec<Written>, StoreError> {
        let mut recent = self.recent(Recent::is_full)?;
        let db = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let written = batch
            .iter()
            .map(|write| perform(&db, &mut recent, write))
            .collect::<rusqlite::Result<_>>()?;
        db.commit()?;
        self.recent = Some(recent);
        Ok(written)
    }

    /// Takes out what is known of the recent records, after filing them if `due` says so.
    fn recent(&mut self, due: impl FnOnce(&Recent) -> bool) -> Result<Recent, StoreError> {
        // Damage there is no one game's, and no write can be checked until it is mended.
        let mut recent = self
            .recent
            .take()
            .map_or_else(|| Recent::read(&self.connection), Ok)
            .map_err(|error| StoreError::Unavailable(error.to_string()))?;
        if due(&recent) {
            match recent.file_all(&mut self.connection).map_err(StoreError::from) {
                Err(StoreError::Damaged(_)) => recent.file_each(&mut self.connection),
                filed => filed?,
            }
        }
        Ok(recent)
    }
}

fn perform(db: &Connection, recent: &mut Recent, write: &Write) -> rusqlite::Result<Written> {
    match write {
        Write::Create(game) => create(db, game),
        Write::Append(entry) => append(db, recent, entry),
        &Write::DeleteIfQuiet { key, until } => delete_if_quiet(db, recent, key, until),
        Write::Probe => {
            db.execute("REPLACE INTO meta VALUES ('probe', randomblob(8))", []).map(|_| None)
        }
    }
}

fn create(
    db: &Connection,
    NewGame { id, kind, time, header, due, records, .. }: &NewGame,
) -> rusqlite::Result<Written> {
    let inserted = db
        .prepare_cached(
            "INSERT INTO games (id, kind, status, due, summary, number, touched) VALUES (?1, ?2, ?3, ?4, ?5, 1, ?6)
             ON CONFLICT DO NOTHING",
        )?
        .execute(params![id.0.as_bytes(), kind.0, header.status, due, header.summary, time])?;
    if inserted == 0 {
        return Ok(None);
    }
    let key = db.last_insert_rowid();
    db.prepare_cached("INSERT INTO records VALUES (?1, 1, ?2, ?3)")?.execute(params![
        key,
        time,
        records.first()
    ])?;
    Ok(Some(Key(key)))
}

fn append(
    db: &Connection,
    recent: &mut Recent,
    Append { claim: Claim { key, .. }, first, records, time, header, due, checkpoint, .. }: &Append,
) -> rusqlite::Result<Written> {
    let record = &crate::store::Record { number: *first, body: records.concat() };
    let last = match recent.last_number(*key) {
        None => queries::last_filed(db, *key)?.map(|(number, _)| number),
        known => known,
    };
    if last.is_none() || last != record.number.checked_sub(1) {
        return Ok(None);
    }
    recent.add(db, *key, record, *time)?;
    if let Some(header) = header {
        db.prepare_cached(
            "UPDATE games SET status = ?2, due = ?3, summary = ?4, number = ?5 WHERE key = ?1",
        )?
        .execute(params![
            key.0,
            header.status,
            due.flatten(),
            header.summary,
            record.number
        ])?;
    }
    if let Some(body) = checkpoint {
        db.prepare_cached("REPLACE INTO checkpoints VALUES (?1, ?2, ?3)")?.execute(params![
            key.0,
            record.number,
            body
        ])?;
    }
    Ok(Some(*key))
}

fn delete_if_quiet(
    db: &Connection,
    recent: &mut Recent,
    key: Key,
    until: i64,
) -> rusqlite::Result<Written> {
    let last_time = recent.last(db, key)?.map(|(_, time)| time);
    if let Some(time) = last_time.filter(|&time| time > until) {
        db.prepare_cached("UPDATE games SET touched = ?2 WHERE key = ?1")?
            .execute([key.0, time])?;
        return Ok(None);
    }
    if db
        .prepare_cached("SELECT 1 FROM games WHERE key = ?1 AND due > ?2")?
        .exists([key.0, until])?
    {
        return Ok(None);
    }
    recent.remove(db, key)?;
    db.prepare_cached("DELETE FROM records WHERE game = ?1")?.execute([key.0])?;
    db.prepare_cached("DELETE FROM checkpoints WHERE game = ?1")?.execute([key.0])?;
    let deleted = db.prepare_cached("DELETE FROM games WHERE key = ?1")?.execute([key.0])?;
    Ok((deleted > 0).then_some(key))
}
