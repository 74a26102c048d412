//! Finding and listing games. Each query searches an index.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};
use uuid::Uuid;

use super::history::Memtable;
use crate::common::ids::GameId;
use crate::store::pages::{Filter, count};
use crate::store::{Found, Key, Kind, Listed, Listing, Order, Record, Scan, Summaries, Timed};

/// For each `Filter`, the first key from `?1` on.
const NEWEST_FIRST: [&str; 3] = [
    "SELECT key FROM games INDEXED BY games_by_kind
     WHERE key <= ?1 AND kind = ?2 ORDER BY key DESC LIMIT 1",
    "SELECT key FROM games INDEXED BY games_by_status
     WHERE key <= ?1 AND kind = ?2 AND status = ?3 ORDER BY key DESC LIMIT 1",
    "SELECT game FROM tags WHERE game <= ?1 AND tag = ?2 ORDER BY game DESC LIMIT 1",
];
const OLDEST_FIRST: [&str; 3] = [
    "SELECT key FROM games INDEXED BY games_by_kind
     WHERE key >= ?1 AND kind = ?2 ORDER BY key LIMIT 1",
    "SELECT key FROM games INDEXED BY games_by_status
     WHERE key >= ?1 AND kind = ?2 AND status = ?3 ORDER BY key LIMIT 1",
    "SELECT game FROM tags WHERE game >= ?1 AND tag = ?2 ORDER BY game LIMIT 1",
];

const DUE: &str = "SELECT key, id, due, due FROM games INDEXED BY games_by_due
                   WHERE kind = ?1 AND due <= ?2 AND (due, key) > (?3, ?4) ORDER BY due, key";
const INACTIVE: &str = "SELECT key, id, touched, due FROM games INDEXED BY games_by_touched
                     WHERE kind = ?1 AND touched <= ?2 AND (touched, key) > (?3, ?4) ORDER BY touched, key";
const ENTRIES: &str = "SELECT position, body FROM feed WHERE game = ?1 ORDER BY position";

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

pub fn list(db: &Connection, listing: &Listing) -> Result<Vec<Listed>> {
    let _snapshot = db.unchecked_transaction()?;
    let [any, by_status, by_tag] =
        if listing.order == Order::NewestFirst { NEWEST_FIRST } else { OLDEST_FIRST };
    let seek = |filter, Key(from)| {
        let key = |row: &Row| row.get(0).map(Key);
        match filter {
            Filter::Any => db.prepare_cached(any)?.query_row((from, listing.kind.0), key),
            Filter::Status(status) => {
                db.prepare_cached(by_status)?.query_row((from, listing.kind.0, status), key)
            }
            Filter::Tag(tag) => db.prepare_cached(by_tag)?.query_row((from, tag.0), key),
        }
        .optional()
    };
    listing.page(seek, |key| {
        db.prepare_cached("SELECT id, status, summary FROM games WHERE key = ?1")?
            .query_row([key.0], |row| {
                Ok(Listed { key, id: game_id(row, 0)?, status: row.get(1)?, summary: row.get(2)? })
            })
            .optional()
    })
}

pub fn summaries(db: &Connection, key: Key) -> Result<Option<Summaries>> {
    let mut header = db.prepare_cached("SELECT summary FROM games WHERE key = ?1")?;
    let Some(header) = header.query_row([key.0], |row| row.get(0)).optional()? else {
        return Ok(None);
    };
    let mut entries = db.prepare_cached(ENTRIES)?;
    let entries = entries.query_map([key.0], |row| row.try_into())?.collect::<Result<_>>()?;
    Ok(Some(Summaries { header, entries }))
}

/// A due time reaches its game's row only at compaction, so the newest are in `memtable`.
pub fn due(db: &Connection, memtable: &Memtable, scan: Scan) -> Result<Vec<Timed>> {
    let mut moved: Vec<(i64, Key)> = (memtable.runs().iter())
        .filter_map(|(&key, run)| Some((run.due?.time?, key)))
        .filter(|&(time, key)| time <= scan.until && (time, key) > scan.resume_after())
        .collect();
    moved.sort_unstable();
    let mut id_of = db.prepare_cached("SELECT id FROM games WHERE key = ?1 AND kind = ?2")?;
    let of_this_kind = |(time, key): (i64, Key)| {
        let timed = |row: &Row| Ok(Timed { time, key, id: game_id(row, 0)? });
        id_of.query_row((key.0, scan.kind.0), timed).optional().transpose()
    };
    let mut games: Vec<Timed> = moved
        .into_iter()
        .filter_map(of_this_kind)
        .take(count(scan.limit))
        .collect::<Result<_>>()?;
    games.extend(scan_games(db, DUE, scan, |key, due| memtable.due(key, due) == due)?);
    games.sort_unstable();
    games.dedup();
    games.truncate(count(scan.limit));
    Ok(games)
}

pub fn inactive(db: &Connection, memtable: &Memtable, scan: Scan) -> Result<Vec<Timed>> {
    scan_games(db, INACTIVE, scan, |key, due| {
        memtable.due(key, due).is_none_or(|due| due <= scan.until)
    })
}

/// Scans the `games` table. `keep` is given each game's key, and the due time in its row.
fn scan_games(
    db: &Connection,
    query: &str,
    scan: Scan,
    keep: impl Fn(Key, Option<i64>) -> bool,
) -> Result<Vec<Timed>> {
    let (time, key) = scan.resume_after();
    db.prepare_cached(query)?
        .query_map(params![scan.kind.0, scan.until, time, key.0], |row| {
            let game = Timed { key: Key(row.get(0)?), id: game_id(row, 1)?, time: row.get(2)? };
            Ok(keep(game.key, row.get(3)?).then_some(game))
        })?
        .filter_map(Result::transpose)
        .take(count(scan.limit))
        .collect()
}

pub fn game_id(row: &Row, column: usize) -> Result<GameId> {
    Ok(GameId(Uuid::from_bytes(row.get(column)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::sqlite::schema::MIGRATIONS;
    use crate::store::sqlite::standings::{NEXT_BOARD, NEXT_BOARD_OF_MEMBER};

    /// The plan of `query`, which must be one search of an index, with no sort.
    fn search(query: &str) -> String {
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(&MIGRATIONS.concat()).unwrap();
        let mut explain = db.prepare(&format!("EXPLAIN QUERY PLAN {query}")).unwrap();
        let plan: Vec<String> =
            explain.raw_query().mapped(|row| row.get("detail")).map(Result::unwrap).collect();
        let [step] = plan.as_slice() else { panic!("{query}: {plan:?}") };
        assert!(step.starts_with("SEARCH "), "{query}: {step}");
        step.clone()
    }

    #[test]
    fn listing_and_sweeping_search_an_index_and_never_sort() {
        for query in [&NEWEST_FIRST[..], &OLDEST_FIRST, &[DUE, INACTIVE]].concat() {
            assert!(search(query).contains(['<', '>']), "{query}: {}", search(query));
        }
    }

    #[test]
    fn a_games_entries_and_the_next_leaderboard_are_searched_for_by_every_term() {
        for (query, terms) in [
            (ENTRIES, "(game=?)"),
            (NEXT_BOARD, "(board>?)"),
            (NEXT_BOARD_OF_MEMBER, "(member=? AND board>?)"),
        ] {
            assert!(search(query).ends_with(terms), "{query}: {}", search(query));
        }
    }
}
