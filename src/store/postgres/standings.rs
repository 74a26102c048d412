//! Reading and erasing leaderboards. Scores are written with their games.

use tokio_postgres::Row;
use uuid::Uuid;

use super::connect::{Pool, Values};
use crate::common::ids::GameId;
use crate::store::{RankKey, Standing, Standings, StandingsQuery, StoreError};

const DELETE_AT_ONCE: i64 = 2_000;

/// The page, and then the row of member `$6`, which is `own`. The first row of each has the number
/// of members ahead of it, up to `$7`.
const READ: &str = "
    SELECT -negated, time, member, name, games, game_id, own, CASE WHEN n = 1 THEN (
        SELECT count(*) FROM (
            SELECT FROM standings
            WHERE board = $1 AND (negated, time, member) < (found.negated, found.time, found.member)
            ORDER BY negated, time, member LIMIT $7
        ) AS ahead
    ) END
    FROM (
        (SELECT *, false AS own, row_number() OVER (ORDER BY negated, time, member ROWS UNBOUNDED PRECEDING) AS n
         FROM standings WHERE board = $1 AND (negated, time, member) > ($2, $3, $4)
         ORDER BY negated, time, member LIMIT $5)
        UNION ALL SELECT *, true, 1 FROM standings WHERE board = $1 AND member = $6
    ) AS found ORDER BY n";

const BOARDS_OF_MEMBER: &str =
    "SELECT board FROM standings WHERE member = $3 AND board > $1 ORDER BY member, board LIMIT $2";

/// Each name is one search of an index, so the cost does not follow the number of members.
const BOARDS: &str = "
    WITH RECURSIVE found (board, n) AS (
        SELECT $1::bytea, 0::bigint
        UNION ALL
        SELECT (SELECT board FROM standings WHERE board > found.board ORDER BY board LIMIT 1), n + 1
        FROM found WHERE board IS NOT NULL AND n < $2
    )
    SELECT board FROM found WHERE n > 0 AND board IS NOT NULL ORDER BY n";

/// Deletes a page of standings, and gives how many it found. It locks them in the same order as a
/// write with scores does, so the two cannot deadlock.
macro_rules! delete {
    ($which:literal) => {
        concat!(
            "WITH page AS MATERIALIZED (
                SELECT * FROM (SELECT member, board FROM standings WHERE ",
            $which,
            "   LIMIT $3) AS found ORDER BY member, board
            ), deleted AS (
                DELETE FROM standings USING page
                WHERE standings.member = page.member AND standings.board = page.board
            )
            SELECT count(*) FROM page"
        )
    };
}

const DELETE_OF_MEMBER: &str = delete!("member = $2 AND board = coalesce($1, board)");
const DELETE_OF_BOARD: &str =
    delete!("board = $1 AND $2::bytea IS NULL ORDER BY negated, time, member");

pub async fn read(pool: &Pool, query: StandingsQuery) -> Result<Standings, StoreError> {
    let StandingsQuery { board, after, limit, member, max_rank } = query;
    let RankKey { points, time, member: last } = after.unwrap_or(RankKey::TOP);
    let values: Values = &[
        &board.as_bytes(),
        &points.saturating_neg(),
        &time,
        &last.as_bytes(),
        &i64::from(limit),
        &member.as_ref().map(String::as_bytes),
        &i64::from(max_rank),
    ];
    let mut standings = Standings::default();
    for row in pool.query(READ, values).await? {
        let ahead: Option<i64> = row.try_get(7)?;
        let rank =
            ahead.and_then(|ahead| u32::try_from(ahead + 1).ok()).filter(|&it| it <= max_rank);
        if row.try_get(6)? {
            standings.member = Some((standing(&row)?, rank));
        } else {
            standings.page.push(standing(&row)?);
            standings.first_rank = standings.first_rank.or(rank);
        }
    }
    Ok(standings)
}

pub async fn boards(
    pool: &Pool,
    member: Option<&str>,
    after: &str,
    limit: u32,
) -> Result<Vec<String>, StoreError> {
    let (after, limit) = (after.as_bytes(), i64::from(limit));
    let rows = match member {
        Some(member) => pool.query(BOARDS_OF_MEMBER, &[&after, &limit, &member.as_bytes()]).await?,
        None => pool.query(BOARDS, &[&after, &limit]).await?,
    };
    rows.iter().map(|row| text(row, 0)).collect()
}

pub async fn delete(
    pool: &Pool,
    board: Option<&str>,
    member: Option<&str>,
) -> Result<(), StoreError> {
    let step = if member.is_some() { DELETE_OF_MEMBER } else { DELETE_OF_BOARD };
    let (board, member) = (board.map(str::as_bytes), member.map(str::as_bytes));
    loop {
        let found = pool.query_one(step, &[&board, &member, &DELETE_AT_ONCE]).await?;
        if found.try_get::<_, i64>(0)? < DELETE_AT_ONCE {
            return Ok(());
        }
    }
}

fn standing(row: &Row) -> Result<Standing, StoreError> {
    Ok(Standing {
        rank_key: RankKey { points: row.try_get(0)?, time: row.try_get(1)?, member: text(row, 2)? },
        name: text(row, 3)?,
        games: row.try_get(4)?,
        game: GameId(Uuid::from_slice(row.try_get(5)?).map_err(|_| damaged())?),
    })
}

fn text(row: &Row, column: usize) -> Result<String, StoreError> {
    String::from_utf8(row.try_get(column)?).map_err(|_| damaged())
}

fn damaged() -> StoreError {
    StoreError::Damaged("a leaderboard's entry cannot be read".into())
}
