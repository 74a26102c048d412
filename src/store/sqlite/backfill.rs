//! Giving the games of format 1 what they would have stored today.

use rusqlite::{Connection, Result, params};

use super::history::Memtable;
use super::{effects, history, queries};
use crate::store::{Alias, Backfill, Key, Kind, Unindexed};

const MOVE_AT_ONCE: u32 = 5_000;

pub fn unindexed(db: &Connection, limit: u32) -> Result<(u64, Vec<Unindexed>)> {
    let mut games = db.prepare_cached(
        "SELECT key, id, kind, touched, remaining FROM unindexed CROSS JOIN games ON key = game
         ORDER BY game LIMIT ?1",
    )?;
    let mut remaining = 0;
    let games = games.query_map([limit], |row| {
        remaining = row.get::<_, i64>(4)?.unsigned_abs().max(remaining);
        let key = Key(row.get(0)?);
        // One damaged game must not keep the others from being served.
        let last = history::last(db, &Memtable::default(), false, key).unwrap_or_default();
        let time = last.map_or(row.get(3)?, |(_, time)| time);
        Ok(Unindexed { key, id: queries::game_id(row, 1)?, kind: Kind(row.get(2)?), time })
    })?;
    let games = games.collect::<Result<_>>()?;
    Ok((remaining, games))
}

pub fn write(db: &Connection, games: &[Backfill]) -> Result<usize> {
    for Backfill { key, summary, alias, entries } in games {
        if db.prepare_cached("DELETE FROM unindexed WHERE game = ?1")?.execute([key.0])? == 0 {
            continue;
        }
        db.prepare_cached("UPDATE games SET summary = coalesce(?2, summary) WHERE key = ?1")?
            .execute(params![key.0, summary])?;
        if let &Some(name) = alias {
            effects::add_alias(db, *key, &Alias { name, number: 1, outlives_deletion: true })?;
        }
        for (place, entry) in (0..).zip(entries) {
            db.prepare_cached("INSERT INTO backlog VALUES (?1, ?2, ?3, ?4)")?
                .execute(params![entry.time, key.0, place, entry.body])?;
        }
    }
    Ok(games.len())
}

pub fn has_backlog(db: &Connection) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM backlog")?.exists([])
}

/// Moves the oldest of the backlog into the feed, and gives how many entries that was.
pub fn publish(db: &Connection) -> Result<usize> {
    const OLDEST: &str = "FROM backlog ORDER BY time, game, place LIMIT ?1";
    db.execute(
        &format!("INSERT INTO feed (time, game, body) SELECT time, game, body {OLDEST}"),
        [MOVE_AT_ONCE],
    )?;
    db.execute(
        &format!(
            "DELETE FROM backlog WHERE (time, game, place) IN (SELECT time, game, place {OLDEST})"
        ),
        [MOVE_AT_ONCE],
    )
}
