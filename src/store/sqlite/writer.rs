//! The one thread that writes. All the writes that are waiting share a transaction, and so a sync.

use prometheus_client::metrics::histogram::Histogram;
use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use tokio::sync::{mpsc, oneshot};

use crate::store::{Append, Key, NewGame, StoreError, Tenure};

const MAX_BATCH: usize = 1_024;

pub enum Write {
    Create(NewGame),
    Append(Append),
    DeleteIfQuiet { key: Key, until: i64 },
    Probe,
}

/// The game that was written, or `None` if the write's condition did not hold.
pub type Written = Option<Key>;

pub struct Job {
    pub write: Write,
    pub done: oneshot::Sender<Result<Written, StoreError>>,
}

/// Returns when every sender is gone and every job is done.
pub fn run(
    mut connection: Connection,
    mut jobs: mpsc::UnboundedReceiver<Job>,
    batch_size: &Histogram,
) {
    let mut batch = Vec::new();
    while jobs.blocking_recv_many(&mut batch, MAX_BATCH) > 0 {
        batch_size.observe(u32::try_from(batch.len()).map_or(f64::MAX, f64::from));
        let outcome = commit(&mut connection, &batch).map_err(StoreError::from);
        for (i, job) in batch.drain(..).enumerate() {
            let result = match &outcome {
                Ok(written) => Ok(written.get(i).copied().flatten()),
                // One game's damaged page must not fail the games that shared its transaction.
                Err(StoreError::Damaged(_)) => commit(&mut connection, std::slice::from_ref(&job))
                    .map(|mut written| written.pop().flatten())
                    .map_err(StoreError::from),
                Err(error) => Err(error.clone()),
            };
            job.done.send(result).ok();
        }
    }
}

fn commit(connection: &mut Connection, batch: &[Job]) -> rusqlite::Result<Vec<Written>> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let written = batch
        .iter()
        .map(|job| perform(&transaction, &job.write))
        .collect::<rusqlite::Result<_>>()?;
    transaction.commit()?;
    Ok(written)
}

fn perform(db: &Connection, write: &Write) -> rusqlite::Result<Written> {
    match write {
        Write::Create(game) => create(db, game),
        Write::Append(entry) => append(db, entry),
        &Write::DeleteIfQuiet { key, until } => delete_if_quiet(db, key, until),
        Write::Probe => {
            db.execute("REPLACE INTO meta VALUES ('probe', randomblob(8))", []).map(|_| None)
        }
    }
}

fn create(
    db: &Connection,
    NewGame { id, kind, time, header, body }: &NewGame,
) -> rusqlite::Result<Written> {
    let inserted = db
        .prepare_cached(
            "INSERT INTO games (id, kind, status, due, summary, number, touched) VALUES (?1, ?2, ?3, ?4, ?5, 1, ?6)
             ON CONFLICT DO NOTHING",
        )?
        .execute(params![id.0.as_bytes(), kind.0, header.status, header.due, header.summary, time])?;
    if inserted == 0 {
        return Ok(None);
    }
    let key = db.last_insert_rowid();
    db.prepare_cached("INSERT INTO records VALUES (?1, 1, ?2, ?3)")?
        .execute(params![key, time, body])?;
    Ok(Some(Key(key)))
}

fn append(
    db: &Connection,
    Append { tenure: Tenure { key, .. }, record, time, header, checkpoint }: &Append,
) -> rusqlite::Result<Written> {
    let last: Option<i64> = db
        .prepare_cached("SELECT max(number) FROM records WHERE game = ?1")?
        .query_row([key.0], |row| row.get(0))?;
    if last != Some(i64::from(record.number) - 1) {
        return Ok(None);
    }
    db.prepare_cached("INSERT INTO records VALUES (?1, ?2, ?3, ?4)")?.execute(params![
        key.0,
        record.number,
        time,
        record.body
    ])?;
    if let Some(header) = header {
        db.prepare_cached(
            "UPDATE games SET status = ?2, due = ?3, summary = ?4, number = ?5 WHERE key = ?1",
        )?
        .execute(params![
            key.0,
            header.status,
            header.due,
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

fn delete_if_quiet(db: &Connection, key: Key, until: i64) -> rusqlite::Result<Written> {
    let last_time: Option<i64> = db
        .prepare_cached("SELECT time FROM records WHERE game = ?1 ORDER BY number DESC LIMIT 1")?
        .query_row([key.0], |row| row.get(0))
        .optional()?;
    if let Some(time) = last_time.filter(|&time| time > until) {
        db.prepare_cached("UPDATE games SET touched = ?2 WHERE key = ?1")?
            .execute([key.0, time])?;
        return Ok(None);
    }
    db.prepare_cached("DELETE FROM records WHERE game = ?1")?.execute([key.0])?;
    db.prepare_cached("DELETE FROM checkpoints WHERE game = ?1")?.execute([key.0])?;
    let deleted = db.prepare_cached("DELETE FROM games WHERE key = ?1")?.execute([key.0])?;
    Ok((deleted > 0).then_some(key))
}
