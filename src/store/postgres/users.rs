//! Bans, and void tokens.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use tokio_postgres::Row;

use super::connect::{Pool, column};
use crate::store::{Name, StoreError, UserChange, UserRow};

const POLL_EVERY: Duration = Duration::from_millis(2);
/// Longer than any statement may run.
const WRITERS_END_WITHIN: Duration = Duration::from_secs(5);

const READ: &str = "
    SELECT coalesce(version, 0), coalesce(banned_until, 0), coalesce(valid_from, 0)
    FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (name, n)
    LEFT JOIN users USING (name) ORDER BY n";

/// As `UserRow::after`. `$3` is the end of a ban, or null to void the tokens.
const CHANGE: &str = "
    INSERT INTO users AS had
    SELECT $1, version, coalesce($3::bigint, 0), CASE WHEN $3 IS NULL THEN version ELSE 0 END
    FROM greatest($2::bigint, 1) AS version
    ON CONFLICT (name) DO UPDATE SET
        version = greatest($2, had.version + 1),
        banned_until = coalesce($3, had.banned_until),
        valid_from = CASE WHEN $3 IS NULL THEN greatest($2, had.version + 1) ELSE had.valid_from END";

/// The transactions that are making a write with effects: all of them, or those among `$1`. Such a
/// write locks `tags` before it takes the snapshot in which it reads `users`.
const WRITERS: &str = "
    SELECT ARRAY (
        SELECT virtualtransaction FROM pg_locks
        WHERE relation = 'tags'::regclass AND mode = 'RowExclusiveLock'
            AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
            AND coalesce(virtualtransaction = ANY ($1::text[]), true)
    )";

pub async fn read(pool: &Pool, users: &[Name]) -> Result<Vec<UserRow>, StoreError> {
    let user = |row: &Row| {
        let (version, banned_until) = (row.try_get(0)?, row.try_get(1)?);
        Ok(UserRow { version, banned_until, valid_from: row.try_get(2)? })
    };
    pool.query(READ, &[&column(users, |user| &user.0[..])]).await?.iter().map(user).collect()
}

/// A write that began before the change may have read the old row, so this waits for all of those.
/// A lock would do that too, but would hold up everybody's writes meanwhile.
pub async fn change(
    pool: &Pool,
    user: Name,
    change: UserChange,
    time: i64,
) -> Result<(), StoreError> {
    pool.query(CHANGE, &[&&user.0[..], &time, &change.banned_until()]).await?;
    let waiting = async {
        let mut earlier: Option<Vec<String>> = None;
        loop {
            let left = earlier.insert(pool.query_one(WRITERS, &[&earlier]).await?.try_get(0)?);
            if left.is_empty() {
                return Ok(());
            }
            sleep(POLL_EVERY).await;
        }
    };
    timeout(WRITERS_END_WITHIN, waiting).await.unwrap_or(Err(StoreError::Busy))
}
