//! The upgrade of a SQLite store.

use async_trait::async_trait;
use rusqlite::{Connection, Result, params};

use super::{Backfill, Unindexed, Upgrade};
use crate::store::sqlite::history::{self, Memtable};
use crate::store::sqlite::{effects, queries};
use crate::store::{Alias, Key, Kind, SqliteStore, StoreError};

const MOVE_AT_ONCE: u32 = 5_000;

#[async_trait]
impl Upgrade for SqliteStore {
    async fn unindexed(&self, limit: u32) -> Result<Vec<Unindexed>, StoreError> {
        self.query(move |db| unindexed(db, limit)).await
    }

    async fn backfill(&self, games: Vec<Backfill>) -> Result<(), StoreError> {
        self.change(move |db| backfill(db, &games)).await.map(drop)
    }

    async fn finish(&self) -> Result<(), StoreError> {
        // Every start comes here, and must need no write: the disk may be full.
        if self.query(|db| db.prepare("SELECT 1 FROM backlog")?.exists([])).await? {
            self.in_steps(publish).await?;
        }
        Ok(())
    }
}

fn unindexed(db: &Connection, limit: u32) -> Result<Vec<Unindexed>> {
    db.prepare_cached(
        "SELECT key, id, kind, touched, remaining FROM unindexed CROSS JOIN games ON key = game
         ORDER BY game LIMIT ?1",
    )?
    .query_map([limit], |row| {
        let key = Key(row.get(0)?);
        // One damaged game must not keep the others from being served.
        let last = history::last(db, &Memtable::default(), key).unwrap_or_default();
        Ok(Unindexed {
            key,
            id: queries::game_id(row, 1)?,
            kind: Kind(row.get(2)?),
            time: last.map_or(row.get(3)?, |(_, time)| time),
            remaining: row.get::<_, i64>(4)?.unsigned_abs(),
        })
    })?
    .collect()
}

fn backfill(db: &Connection, games: &[Backfill]) -> Result<usize> {
    for Backfill { key, summary, alias, entries } in games {
        if db.prepare_cached("DELETE FROM unindexed WHERE game = ?1")?.execute([key.0])? == 0 {
            continue;
        }
        db.prepare_cached("UPDATE games SET summary = coalesce(?2, summary) WHERE key = ?1")?
            .execute(params![key.0, summary])?;
        if let &Some(name) = alias {
            effects::add_alias(db, *key, &Alias { name, number: 1, outlives_deletion: true })?;
        }
        for (index, entry) in (0..).zip(entries) {
            db.prepare_cached("INSERT INTO backlog VALUES (?1, ?2, ?3, ?4)")?
                .execute(params![entry.time, key.0, index, entry.body])?;
        }
    }
    Ok(games.len())
}

/// Moves the oldest of the backlog into the feed, and gives how many entries that was.
fn publish(db: &Connection) -> Result<usize> {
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
