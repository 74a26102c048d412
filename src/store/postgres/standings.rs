//! Reading and erasing leaderboards. Scores are written with their games.

use tokio_postgres::Row;
use uuid::Uuid;

use super::connect::Pool;
use crate::common::ids::GameId;
use crate::store::{RankKey, Standing, StoreError};

const DELETE_AT_ONCE: i64 = 2_000;

const PAGE: &str = "
    SELECT -negated, time, member, name, games, game_id FROM standings
    WHERE board = $1 AND (negated, time, member) > ($2, $3, $4)
    ORDER BY negated, time, member LIMIT $5";

const OF_MEMBER: &str = "
    SELECT -negated, time, member, name, games, game_id, (
        SELECT count(*) FROM (
            SELECT FROM standings
            WHERE board = $1 AND (negated, time, member) < (own.negated, own.time, own.member)
            ORDER BY negated, time, member LIMIT $3
        ) AS ahead
    )
    FROM standings own WHERE board = $1 AND member = $2";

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

pub async fn page(
    pool: &Pool,
    board: &str,
    after: RankKey,
    limit: u32,
) -> Result<Vec<Standing>, StoreError> {
    let RankKey { points, time, member } = after;
    let negated = points.saturating_neg();
    let (board, member, limit) = (board.as_bytes(), member.as_bytes(), i64::from(limit));
    let rows = pool.query(PAGE, &[&board, &negated, &time, &member, &limit]).await?;
    rows.iter().map(standing).collect()
}

pub async fn of_member(
    pool: &Pool,
    board: &str,
    member: &str,
    max_rank: u32,
) -> Result<Option<(Standing, Option<u32>)>, StoreError> {
    let (board, member) = (board.as_bytes(), member.as_bytes());
    let rows = pool.query(OF_MEMBER, &[&board, &member, &i64::from(max_rank)]).await?;
    let Some(row) = rows.first() else { return Ok(None) };
    let rank = u32::try_from(row.try_get::<_, i64>(6)? + 1).ok();
    Ok(Some((standing(row)?, rank.filter(|&rank| rank <= max_rank))))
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
    let damaged = || StoreError::Damaged("a leaderboard's entry cannot be read".into());
    let text = |column| String::from_utf8(row.try_get(column)?).map_err(|_| damaged());
    Ok(Standing {
        rank_key: RankKey { points: row.try_get(0)?, time: row.try_get(1)?, member: text(2)? },
        name: text(3)?,
        games: row.try_get(4)?,
        game: GameId(Uuid::from_slice(row.try_get(5)?).map_err(|_| damaged())?),
    })
}
