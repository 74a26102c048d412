//! The reads. Each searches an index, but for those of `recent`, which is small.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use uuid::Uuid;

use crate::common::ids::GameId;
use crate::store::{Found, Key, Kind, Listed, Listing, Record, Scan, Timed};

const LIST: &str = "SELECT key, id, status, summary FROM games INDEXED BY games_by_kind
                    WHERE kind = ?1 AND key < ?2 ORDER BY key DESC LIMIT ?3";
const LIST_BY_STATUS: &str = "SELECT key, id, status, summary FROM games INDEXED BY games_by_status
                              WHERE kind = ?1 AND key < ?2 AND status = ?4 ORDER BY key DESC LIMIT ?3";
pub const DUE: &str = "SELECT key, id, due FROM games INDEXED BY games_by_due
                       WHERE kind = ?1 AND due <= ?2 AND (due, key) > (?3, ?4) ORDER BY due, key LIMIT ?5";
pub const QUIET: &str = "SELECT key, id, touched FROM games INDEXED BY games_by_touched
                         WHERE kind = ?1 AND touched <= ?2 AND (touched, key) > (?3, ?4)
                         AND (due IS NULL OR due <= ?2) ORDER BY touched, key LIMIT ?5";

pub fn secret(db: &Connection) -> Result<[u8; 32]> {
    db.query_row("SELECT value FROM meta WHERE name = 'secret'", [], |row| row.get(0))
}

pub fn find(db: &Connection, id: GameId, kind: Kind) -> Result<Option<Found>> {
    db.prepare_cached(
        "SELECT key, games.number, checkpoints.number, checkpoints.body
         FROM games LEFT JOIN checkpoints ON game = key WHERE id = ?1 AND kind = ?2",
    )?
    .query_row(params![id.0.as_bytes(), kind.0], |row| {
        let (key, known_number, number, body): (_, _, Option<u32>, Option<Vec<u8>>) =
            row.try_into()?;
        Ok(Found {
            key: Key(key),
            known_number,
            owner: None,
            checkpoint: number.zip(body).map(|(number, body)| Record { number, body }),
        })
    })
    .optional()
}

/// Filing may move records between the two tables at any time, so both are read as of one instant.
pub fn read(db: &Connection, key: Key, after: u32, limit: u32) -> Result<Vec<Record>> {
    let _instant = db.is_autocommit().then(|| db.unchecked_transaction()).transpose()?;
    let mut records = filed(db, key, after, limit)?;
    let wanted = limit.saturating_sub(records.len().try_into().unwrap_or(limit));
    if wanted > 0 {
        let recent = "SELECT number, body FROM recent WHERE game = ?1 AND number > ?2 ORDER BY rowid LIMIT ?3";
        records.extend(page(db, recent, key, after, wanted)?);
    }
    Ok(records)
}

pub fn filed(db: &Connection, key: Key, after: u32, limit: u32) -> Result<Vec<Record>> {
    let filed =
        "SELECT number, body FROM records WHERE game = ?1 AND number > ?2 ORDER BY number LIMIT ?3";
    page(db, filed, key, after, limit)
}

fn page(db: &Connection, query: &str, key: Key, after: u32, limit: u32) -> Result<Vec<Record>> {
    db.prepare_cached(query)?
        .query_map(params![key.0, after, limit], |row| {
            Ok(Record { number: row.get(0)?, body: row.get(1)? })
        })?
        .collect()
}

/// The number and the time of a game's last record in `records`.
pub fn last_filed(db: &Connection, key: Key) -> Result<Option<(u32, i64)>> {
    db.prepare_cached(
        "SELECT number, time FROM records WHERE game = ?1 ORDER BY number DESC LIMIT 1",
    )?
    .query_row([key.0], |row| row.try_into())
    .optional()
}

/// The same in `recent`, whose records all come after those.
pub fn last_recent(db: &Connection, key: Key) -> Result<Option<(u32, i64)>> {
    db.prepare_cached(
        "SELECT number, time FROM recent WHERE game = ?1 ORDER BY rowid DESC LIMIT 1",
    )?
    .query_row([key.0], |row| row.try_into())
    .optional()
}

pub fn list(
    db: &Connection,
    Listing { kind, status, after: before, limit, .. }: Listing,
) -> Result<Vec<Listed>> {
    let listed = |row: &Row| {
        Ok(Listed {
            key: Key(row.get(0)?),
            id: game_id(row)?,
            status: row.get(2)?,
            summary: row.get(3)?,
        })
    };
    let before = before.map_or(i64::MAX, |key| key.0);
    match status {
        None => {
            db.prepare_cached(LIST)?.query_map(params![kind.0, before, limit], listed)?.collect()
        }
        Some(status) => db
            .prepare_cached(LIST_BY_STATUS)?
            .query_map(params![kind.0, before, limit, status], listed)?
            .collect(),
    }
}

pub fn scan(db: &Connection, query: &str, scan: Scan) -> Result<Vec<Timed>> {
    let (time, key) = scan.resume_after();
    db.prepare_cached(query)?
        .query_map(params![scan.kind.0, scan.until, time, key.0, scan.limit], |row| {
            Ok(Timed { key: Key(row.get(0)?), id: game_id(row)?, time: row.get(2)? })
        })?
        .collect()
}

pub fn game_id(row: &Row) -> Result<GameId> {
    Ok(GameId(Uuid::from_bytes(row.get("id")?)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn listing_and_sweeping_search_an_index_and_never_sort() {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(include_str!("schema.sql")).unwrap();
        for query in [LIST, LIST_BY_STATUS, DUE, QUIET] {
            let mut explain = db.prepare(&format!("EXPLAIN QUERY PLAN {query}")).unwrap();
            let plan: Vec<String> =
                explain.raw_query().mapped(|row| row.get("detail")).map(Result::unwrap).collect();
            let [step] = plan.as_slice() else { panic!("{query}: {plan:?}") };
            assert!(
                step.starts_with("SEARCH games USING INDEX") && step.contains('<'),
                "{query}: {step}"
            );
        }
    }
}
