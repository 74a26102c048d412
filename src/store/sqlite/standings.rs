//! Leaderboards.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::{erasure, queries};
use crate::store::{Points, RankKey, Score, Standing};

const DELETE_AT_ONCE: u32 = 1_000;

pub fn score(db: &Connection, score: &Score) -> Result<()> {
    let Score { board, member, name, points, game, time } = score;
    let (points, adds) = match *points {
        Points::Add(more) => (more, true),
        Points::RaiseTo(least) => (least, false),
    };
    db.prepare_cached(
        "INSERT INTO standings VALUES (?1, ?2, -?3, ?4, ?5, 1, ?6) ON CONFLICT DO UPDATE SET
            name = ?5, games = games + 1,
            negated = iif(?7, negated - ?3, min(negated, -?3)),
            time = iif(iif(?7, ?3 <> 0, -?3 < negated), ?4, time),
            game_id = iif(iif(?7, ?3 <> 0, -?3 < negated), ?6, game_id)",
    )?
    .execute(params![board, member, points, time, name, game.0.as_bytes(), adds])
    .map(drop)
}

/// The members who rank below the given key.
pub fn page(
    db: &Connection,
    board: &str,
    RankKey { points, time, member }: RankKey,
    limit: u32,
) -> Result<Vec<Standing>> {
    db.prepare_cached(
        "SELECT -negated, time, member, name, games, game_id FROM standings
         WHERE board = ?1 AND (negated, time, member) > (-?2, ?3, ?4)
         ORDER BY negated, time, member LIMIT ?5",
    )?
    .query_map(params![board, points, time, member, limit], standing)?
    .collect()
}

pub fn of_member(
    db: &Connection,
    board: &str,
    member: &str,
    max_rank: u32,
) -> Result<Option<(Standing, Option<u32>)>> {
    // The members ahead are counted in three ranges. Given one comparison of all three columns,
    // SQLite would test every row, and not only the index's bounds.
    const AHEAD: [&str; 3] = [
        "negated < -?3",
        "negated = -?3 AND time < ?4",
        "negated = -?3 AND time = ?4 AND member < ?5",
    ];
    let _snapshot = db.unchecked_transaction()?;
    let own = db
        .prepare_cached(
            "SELECT -negated, time, member, name, games, game_id FROM standings
             WHERE board = ?1 AND member = ?2",
        )?
        .query_row([board, member], standing);
    let Some(own) = own.optional()? else { return Ok(None) };
    let (RankKey { points, time, .. }, mut ahead) = (&own.rank_key, 0);
    for (condition, used) in AHEAD.into_iter().zip(3..) {
        let values = params![board, max_rank - ahead, points, time, member];
        ahead += db
            .prepare_cached(&format!(
                "SELECT count(*) FROM (SELECT 1 FROM standings WHERE board = ?1 AND {condition} LIMIT ?2)"
            ))?
            .query_row(&values[..used], |row| row.get::<_, u32>(0))?;
    }
    Ok(Some((own, (ahead < max_rank).then(|| ahead + 1))))
}

/// One step of `Store::delete_standings`. It gives how many it deleted.
pub fn delete(db: &Connection, board: Option<&str>, member: Option<&str>) -> Result<usize> {
    let which = match member {
        Some(_) => "member = ?2 AND board = coalesce(?1, board)",
        None => "board = ?1",
    };
    let deleted = db
        .prepare_cached(&format!(
            "DELETE FROM standings WHERE (member, board) IN
             (SELECT member, board FROM standings WHERE {which} LIMIT ?3)"
        ))?
        .execute(params![board, member, DELETE_AT_ONCE])?;
    if deleted > 0 {
        erasure::note(db)?;
    }
    Ok(deleted)
}

fn standing(row: &Row) -> Result<Standing> {
    Ok(Standing {
        rank_key: RankKey { points: row.get(0)?, time: row.get(1)?, member: row.get(2)? },
        name: row.get(3)?,
        games: row.get(4)?,
        game: queries::game_id(row, 5)?,
    })
}
