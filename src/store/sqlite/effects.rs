//! Tags, aliases and the feed.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::{queries, standings, users};
use crate::store::pages::feed_page;
use crate::store::{Alias, Aliased, Effects, Entry, Erasure, FeedRow, Key, Mark, Name};

const EXPIRE_AT_ONCE: u32 = 1_000;

/// Whether the aliases are free, and the users unchanged.
pub fn can_be_written(db: &Connection, users: &users::Filter, effects: &Effects) -> Result<bool> {
    for Alias { name, .. } in &effects.aliases {
        if db.prepare_cached("SELECT 1 FROM aliases WHERE name = ?1")?.exists([name.0])? {
            return Ok(false);
        }
    }
    for read in &effects.users {
        if users.read(db, read.user)?.version != read.version {
            return Ok(false);
        }
    }
    Ok(!effects.repeats_an_alias())
}

pub fn write(db: &Connection, key: Key, effects: &Effects) -> Result<()> {
    let Effects { tags, aliases, released, entries, scores, users: _ } = effects;
    for tag in tags {
        db.prepare_cached("INSERT OR IGNORE INTO tags VALUES (?1, ?2)")?.execute((tag.0, key.0))?;
    }
    for alias in aliases.iter().filter(|alias| !released.contains(&alias.name)) {
        add_alias(db, key, alias)?;
    }
    for name in released {
        untag(db, key, *name)?;
        db.prepare_cached("DELETE FROM aliases WHERE name = ?1 AND game = ?2")?
            .execute((name.0, key.0))?;
    }
    entries.iter().try_for_each(|entry| add_entry(db, Some(key), entry))?;
    scores.iter().try_for_each(|score| standings::score(db, score))
}

fn untag(db: &Connection, key: Key, tag: Name) -> Result<()> {
    db.prepare_cached("DELETE FROM tags WHERE tag = ?1 AND game = ?2")?
        .execute((tag.0, key.0))
        .map(drop)
}

pub fn add_alias(db: &Connection, key: Key, alias: &Alias) -> Result<()> {
    db.prepare_cached("INSERT OR IGNORE INTO aliases VALUES (?1, ?2, ?3, ?4, NULL)")?
        .execute(params![alias.name.0, key.0, alias.number, alias.outlives_deletion])
        .map(drop)
}

fn add_entry(db: &Connection, game: Option<Key>, Entry { time, body }: &Entry) -> Result<()> {
    db.prepare_cached("INSERT INTO feed (time, game, body) VALUES (?1, ?2, ?3)")?
        .execute(params![time, game.map(|key| key.0), body])
        .map(drop)
}

/// What `Store::delete` does beyond removing the game.
pub fn erase(db: &Connection, key: Key, entry: &Entry) -> Result<()> {
    db.prepare_cached("UPDATE aliases SET game = NULL, deleted = ?2 WHERE game = ?1 AND lasting")?
        .execute([key.0, entry.time])?;
    db.prepare_cached("UPDATE feed SET game = NULL, body = NULL WHERE game = ?1")?
        .execute([key.0])?;
    add_entry(db, None, entry)
}

pub fn rewrite(db: &Connection, key: Key, Erasure { summaries, tag }: &Erasure) -> Result<()> {
    db.prepare_cached("UPDATE games SET summary = ?2 WHERE key = ?1")?
        .execute(params![key.0, summaries.header])?;
    for (position, body) in &summaries.entries {
        db.prepare_cached("UPDATE feed SET body = ?3 WHERE position = ?1 AND game = ?2")?
            .execute(params![position, key.0, body])?;
    }
    untag(db, key, *tag)
}

pub fn unlink(db: &Connection, key: Key) -> Result<()> {
    db.prepare_cached("DELETE FROM tags WHERE game = ?1")?.execute([key.0])?;
    db.prepare_cached("DELETE FROM aliases WHERE game = ?1")?.execute([key.0]).map(drop)
}

/// One step of `Store::expire`. It gives how many rows it deleted.
pub fn expire(db: &Connection, until: i64) -> Result<usize> {
    let aliases = db
        .prepare_cached(
            "DELETE FROM aliases WHERE name IN (SELECT name FROM aliases WHERE deleted <= ?1 LIMIT ?2)",
        )?
        .execute(params![until, EXPIRE_AT_ONCE])?;
    let mut oldest =
        db.prepare_cached("SELECT position, time FROM feed ORDER BY position LIMIT ?1 OFFSET 1")?;
    let marks: Vec<Mark> = oldest.query_map([EXPIRE_AT_ONCE], mark)?.collect::<Result<_>>()?;
    let Some(last) = marks.iter().take_while(|mark| mark.time <= until).last() else {
        return Ok(aliases);
    };
    db.prepare_cached("UPDATE feed SET game = NULL, body = NULL WHERE position = ?1")?
        .execute([last.position])?;
    Ok(aliases
        + db.prepare_cached("DELETE FROM feed WHERE position < ?1")?.execute([last.position])?)
}

pub fn resolve(db: &Connection, name: &Name) -> Result<Option<Aliased>> {
    db.prepare_cached(
        "SELECT key, aliases.number, id FROM aliases LEFT JOIN games ON key = game WHERE name = ?1",
    )?
    .query_row([name.0], |row| {
        let Some(key) = row.get(0)? else { return Ok(Aliased::Deleted) };
        Ok(Aliased::Record { id: queries::game_id(row, 2)?, key: Key(key), number: row.get(1)? })
    })
    .optional()
}

pub fn feed(db: &Connection, from: i64, limit: u32, max_bytes: usize) -> Result<Vec<FeedRow>> {
    let mut rows = db.prepare_cached(
        "SELECT position, time, body FROM feed WHERE position >= ?1 ORDER BY position LIMIT ?2",
    )?;
    let rows = rows.query_map(params![from, limit], |row| {
        Ok(FeedRow { mark: mark(row)?, body: row.get(2)? })
    })?;
    feed_page(rows, max_bytes)
}

pub fn feed_end(db: &Connection) -> Result<Mark> {
    db.prepare_cached("SELECT position, time FROM feed ORDER BY position DESC LIMIT 1")?
        .query_row([], mark)
}

fn mark(row: &rusqlite::Row) -> Result<Mark> {
    Ok(Mark { position: row.get(0)?, time: row.get(1)? })
}
