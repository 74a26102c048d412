//! Leaderboards.

use rusqlite::{Connection, OptionalExtension, Result, Row, params};

use super::{erasure, queries};
use crate::store::pages::count;
use crate::store::{Points, RankKey, Score, Standing, Standings, StandingsQuery};

const DELETE_AT_ONCE: u32 = 1_000;
pub const NEXT_BOARD: &str = "SELECT min(board) FROM standings WHERE ?2 IS NULL AND board > ?1";
pub const NEXT_BOARD_OF_MEMBER: &str =
    "SELECT min(board) FROM standings WHERE member = ?2 AND board > ?1";

pub fn score(db: &Connection, score: &Score) -> Result<()> {
    let Score { board, member, name, points, game, time } = score;
    let (points, adds) = match *points {
        Points::Add(more) => (more, true),
        Points::RaiseTo(least) => (least, false),
    };
    db.prepare_cached(
        "INSERT INTO standings VALUES (?1, ?2, -?3, ?4, ?5, 1, ?6) ON CONFLICT DO UPDATE SET
            name = iif(?5 = '', name, ?5), games = games + 1,
            negated = iif(?7, negated - ?3, min(negated, -?3)),
            time = iif(iif(?7, ?3 <> 0, -?3 < negated), ?4, time),
            game_id = iif(iif(?7, ?3 <> 0, -?3 < negated), ?6, game_id)",
    )?
    .execute(params![board, member, points, time, name, game.0.as_bytes(), adds])
    .map(drop)
}

pub fn read(db: &Connection, query: StandingsQuery) -> Result<Standings> {
    let StandingsQuery { board, after, limit, member, max_rank } = query;
    let RankKey { points, time, member: last } = after.unwrap_or(RankKey::TOP);
    let _snapshot = db.unchecked_transaction()?;
    let page: Vec<Standing> = db
        .prepare_cached(
            "SELECT -negated, time, member, name, games, game_id FROM standings
             WHERE board = ?1 AND (negated, time, member) > (-?2, ?3, ?4)
             ORDER BY negated, time, member LIMIT ?5",
        )?
        .query_map(params![board, points, time, last, limit], standing)?
        .collect::<Result<_>>()?;
    let own = db
        .prepare_cached(
            "SELECT -negated, time, member, name, games, game_id FROM standings
             WHERE board = ?1 AND member = ?2",
        )?
        .query_row(params![board, member], standing)
        .optional()?;
    let rank_of = |standing: Option<&Standing>| {
        standing.map_or(Ok(None), |standing| rank(db, &board, &standing.rank_key, max_rank))
    };
    let (first_rank, own_rank) = (rank_of(page.first())?, rank_of(own.as_ref())?);
    Ok(Standings { page, first_rank, member: own.map(|own| (own, own_rank)) })
}

fn rank(db: &Connection, board: &str, key: &RankKey, max_rank: u32) -> Result<Option<u32>> {
    // The members ahead are counted in three ranges. Given one comparison of all three columns,
    // SQLite would test every row, and not only the index's bounds.
    const AHEAD: [&str; 3] = [
        "negated < -?3",
        "negated = -?3 AND time < ?4",
        "negated = -?3 AND time = ?4 AND member < ?5",
    ];
    let (RankKey { points, time, member }, mut ahead) = (key, 0);
    for (condition, used) in AHEAD.into_iter().zip(3..) {
        let values = params![board, max_rank - ahead, points, time, member];
        ahead += db
            .prepare_cached(&format!(
                "SELECT count(*) FROM (SELECT 1 FROM standings WHERE board = ?1 AND {condition} LIMIT ?2)"
            ))?
            .query_row(&values[..used], |row| row.get::<_, u32>(0))?;
    }
    Ok((ahead < max_rank).then(|| ahead + 1))
}

/// Each name is one search of an index, so the cost does not follow the number of members.
pub fn boards(
    db: &Connection,
    member: Option<&str>,
    after: String,
    limit: u32,
) -> Result<Vec<String>> {
    let mut next =
        db.prepare_cached(if member.is_some() { NEXT_BOARD_OF_MEMBER } else { NEXT_BOARD })?;
    let mut boards = Vec::new();
    while boards.len() < count(limit)
        && let Some(board) =
            next.query_row((boards.last().unwrap_or(&after), member), |row| row.get(0))?
    {
        boards.push(board);
    }
    Ok(boards)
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
