//! A game's records. Those that it was created with are in `records`. Later ones go to the journal
//! and the memtable, until compaction moves them to `chunks`.

mod compaction;
mod journal;

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use prost::Message;
use rusqlite::{Connection, OptionalExtension, Result, params};

pub use self::compaction::Compactor;
pub use self::journal::{Due, Memtable, Row, Run};
use super::errors::{damaged, is_damage};
use crate::store::pages::count;
use crate::store::{Key, Record};

/// Reading one record reads its whole chunk.
const CHUNK_BYTES: usize = 16 << 10;
const CHUNKS_AFTER: &str =
    "SELECT first, last, body FROM chunks WHERE game = ?1 AND last > ?2 ORDER BY last";

pub fn read(
    db: &Connection,
    memtable: &Memtable,
    key: Key,
    after: u32,
    limit: u32,
) -> Result<Vec<Record>> {
    let newest = memtable.get(key, |run| Vec::from_iter(run.after(after).take(count(limit))));
    let newest = newest.unwrap_or_default();
    if newest.first().is_some_and(|first| first.number - 1 == after) {
        return Ok(newest);
    }
    let mut records: Vec<Record> = db
        .prepare_cached(
            "SELECT number, body FROM records WHERE game = ?1 AND number > ?2 ORDER BY number LIMIT ?3",
        )?
        .query_map(params![key.0, after, limit], |row| {
            Ok(Record { number: row.get(0)?, body: row.get(1)? })
        })?
        .collect::<Result<_>>()?;
    let mut chunks = db.prepare_cached(CHUNKS_AFTER)?;
    let mut chunks = chunks.query(params![key.0, after])?;
    while records.len() < count(limit)
        && let Some(chunk) = chunks.next()?
    {
        records.extend(run_in(chunk)?.after(records.last().map_or(after, |last| last.number)));
    }
    let compacted = records.last().map_or(after, |last| last.number);
    records.extend(newest.into_iter().filter(|record| record.number > compacted));
    records.truncate(count(limit));
    Ok(records)
}

fn run_in(chunk: &rusqlite::Row) -> Result<Run> {
    let (first, last, body): (u32, u32, Vec<u8>) = chunk.try_into()?;
    let run = Run::decode(Bytes::from(body)).ok().map(|run| Run { first, ..run });
    run.filter(|run| run.last() == last).ok_or_else(|| damaged("a chunk is damaged"))
}

/// Replaces a record that is not in the memtable.
pub fn replace(db: &Connection, key: Key, Record { number, body }: &Record) -> Result<()> {
    let mut update =
        db.prepare_cached("UPDATE records SET body = ?3 WHERE game = ?1 AND number = ?2")?;
    if update.execute(params![key.0, number, body])? > 0 {
        return Ok(());
    }
    let missing = || damaged("a chunk is missing");
    let mut chunks = db.prepare_cached(CHUNKS_AFTER)?;
    let run = chunks.query_row(params![key.0, number.saturating_sub(1)], run_in).optional()?;
    let mut run = run.ok_or_else(missing)?;
    let old = number.checked_sub(run.first).and_then(|index| run.records.get_mut(count(index)));
    *old.ok_or_else(missing)? = body.clone().into();
    let last = run.last();
    db.prepare_cached("UPDATE chunks SET body = ?3 WHERE game = ?1 AND last = ?2")?
        .execute(params![key.0, last, Run { first: 0, ..run }.encode_to_vec()])
        .map(drop)
}

/// The number and the time of a game's last record.
pub fn last(db: &Connection, memtable: &Memtable, key: Key) -> Result<Option<(u32, i64)>> {
    const IN_TABLES: [&str; 2] = [
        "SELECT last, time FROM chunks WHERE game = ?1 ORDER BY last DESC LIMIT 1",
        "SELECT number, time FROM records WHERE game = ?1 ORDER BY number DESC LIMIT 1",
    ];
    let mut last = memtable.get(key, |run| (run.last(), run.time));
    for query in IN_TABLES {
        if last.is_none() {
            last = db.prepare_cached(query)?.query_row([key.0], |row| row.try_into()).optional()?;
        }
    }
    Ok(last)
}

pub fn begin(db: &Connection, key: Key, time: i64, records: &[Vec<u8>]) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO records VALUES (?1, ?2, ?3, ?4)")?;
    (1..).zip(records).try_for_each(|(number, body): (u32, _)| {
        insert.execute(params![key.0, number, time, body]).map(drop)
    })
}

pub fn write_chunks(db: &Connection, run: Run) -> Result<()> {
    let mut insert = db.prepare_cached("INSERT INTO chunks VALUES (?1, ?2, ?3, ?4, ?5)")?;
    let (mut first, mut records) = (run.first, run.records.into_iter());
    while records.len() > 0 {
        let mut bytes = 0;
        let next =
            || (bytes < CHUNK_BYTES).then(|| records.next())?.inspect(|body| bytes += body.len());
        let chunk = Run { records: std::iter::from_fn(next).collect(), ..Run::default() };
        let body = chunk.encode_to_vec();
        let last = Run { first, ..chunk }.last();
        insert.execute(params![run.game, first, last, run.time, body])?;
        first = last.saturating_add(1);
    }
    if let Some(due) = run.due {
        db.prepare_cached("UPDATE games SET due = ?2 WHERE key = ?1")?
            .execute(params![run.game, due.time])?;
    }
    Ok(())
}

pub fn delete(db: &Connection, key: Key) -> Result<()> {
    for table in ["records", "chunks", "checkpoints"] {
        db.prepare_cached(&format!("DELETE FROM {table} WHERE game = ?1"))?.execute([key.0])?;
    }
    Ok(())
}

/// Rebuilds the memtable: what the journal holds, less what has been compacted or deleted since.
pub fn recover(db: &Connection) -> Result<Memtable> {
    let (memtable, mut runs) = (Memtable::default(), journal::read(db)?);
    let mut compacted = HashMap::new();
    for game in HashSet::<i64>::from_iter(runs.iter().map(|run| run.game)) {
        let number = match last(db, &memtable, Key(game)) {
            // The game's chunks cannot be read, so the journal's records are all that is left of
            // it.
            Err(error) if is_damage(&error) => Some(0),
            last => last?.map(|(number, _)| number),
        };
        compacted.extend(number.map(|number| (game, number)));
    }
    runs.retain(|run| compacted.get(&run.game).is_some_and(|&number| number < run.first));
    memtable.extend(runs);
    Ok(memtable)
}
