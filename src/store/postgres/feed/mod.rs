//! The feed. An entry gets its position only once it is committed, and from one server at a time,
//! so no new entry ever appears before one that has been read.

mod pending;

use tokio_postgres::Row;

pub use self::pending::Pending;
use super::connect::{Pool, bigint};
use crate::store::{FeedRow, Mark, StoreError};

/// How many rows one statement moves or deletes, so that it stays well within its time limit.
const AT_ONCE: u32 = 2_000;

const READ: &str = "
    SELECT position, time, body FROM (
        SELECT *, sum(bytes) OVER earlier - first_value(bytes) OVER earlier AS before
        FROM (
            SELECT position, time, body, coalesce(length(body), 0) AS bytes
            FROM feed WHERE position >= $1 ORDER BY position LIMIT $2
        ) AS page
        WINDOW earlier AS (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ) AS summed
    WHERE before IS NULL OR before < $3 ORDER BY position";

/// Locks rows in order of position, as a game's deletion does, so the two cannot deadlock.
const EXPIRE: &str = "
    WITH newest AS (
        SELECT max(position) AS position FROM (
            SELECT position, bool_and(time <= $1) OVER (ORDER BY position) AS expired
            FROM (SELECT position, time FROM feed ORDER BY position OFFSET 1 LIMIT $2) AS page
        ) AS oldest WHERE expired
    ), deleted AS (
        DELETE FROM feed WHERE position < (SELECT position FROM newest) RETURNING position
    ), emptied AS (
        UPDATE feed SET game = NULL, body = NULL WHERE position = (SELECT position FROM newest)
    )
    SELECT count(*) FROM deleted";

const EXPIRE_ALIASES: &str = "
    WITH deleted AS (
        DELETE FROM aliases WHERE name = ANY (ARRAY (
            SELECT name FROM aliases WHERE deleted <= $1 ORDER BY deleted LIMIT $2 FOR UPDATE SKIP LOCKED
        )) RETURNING name
    )
    SELECT count(*) FROM deleted";

/// Moves the rows of `table` that pass `filter` to the feed's end, in the order of its primary key `order`.
pub async fn publish(
    pool: &Pool,
    table: &str,
    filter: &str,
    order: &str,
) -> Result<(), StoreError> {
    // The lock is taken in a statement of its own, so that the next statement sees what the lock's
    // last holder wrote. Its number is one more than that of the lock for migrations.
    let step = format!(
        "SELECT pg_advisory_xact_lock(1397639505);
         WITH moved AS (
             DELETE FROM {table}
             WHERE ctid = ANY (ARRAY (SELECT ctid FROM {table} WHERE {filter} ORDER BY {order} LIMIT {AT_ONCE}))
             RETURNING *
         )
         INSERT INTO feed
         SELECT (SELECT max(position) FROM feed) + row_number() OVER (ORDER BY {order}), time, game, body
         FROM moved"
    );
    while pool.script(&step).await? == u64::from(AT_ONCE) {}
    Ok(())
}

pub async fn read(
    pool: &Pool,
    from: i64,
    limit: u32,
    max_bytes: usize,
) -> Result<Vec<FeedRow>, StoreError> {
    let rows = pool.query(READ, &[&from, &i64::from(limit), &bigint(max_bytes)]).await?;
    rows.iter().map(|row| Ok(FeedRow { mark: mark(row)?, body: row.try_get(2)? })).collect()
}

pub async fn expire(pool: &Pool, until: i64) -> Result<(), StoreError> {
    let limit = i64::from(AT_ONCE);
    for step in [EXPIRE_ALIASES, EXPIRE] {
        while pool.query_one(step, &[&until, &limit]).await?.try_get::<_, i64>(0)? == limit {}
    }
    Ok(())
}

fn mark(row: &Row) -> Result<Mark, StoreError> {
    Ok(Mark { position: row.try_get(0)?, time: row.try_get(1)? })
}
