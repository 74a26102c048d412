//! Keeping a turn from updating the index of due games.
//!
//! A change to an indexed column adds an entry to every index of the row, which nearly doubles what
//! a turn costs the database. So `due` has no index, and `earliest_due`, which has, lags behind it.

use crate::store::StoreError;
use crate::store::postgres::connect::Pool;

const CORRECT_AT_ONCE: i64 = 2_000;

/// The SET clauses for the due times, given an append `a`. `earliest_due` is never later than
/// `due`. It catches up when the summary changes, as at a game's end, and when it is 5 seconds
/// away, which is before the sweep reads the row.
macro_rules! set_due {
    () => {
        "due = CASE WHEN a.sets_due THEN a.due ELSE games.due END,
        earliest_due = least(
            CASE WHEN a.sets_due THEN a.due ELSE games.due END,
            CASE WHEN a.summary IS NULL AND earliest_due > a.time + 5000000 THEN earliest_due END
        )"
    };
}
pub(super) use set_due;

/// Skips locked rows, and so cannot deadlock with a batch of appends.
const CORRECT: &str = "
    WITH corrected AS (
        UPDATE games SET earliest_due = due WHERE key = ANY (ARRAY (
            SELECT key FROM games
            WHERE earliest_due < (extract(epoch FROM now()) * 1e6)::bigint AND earliest_due IS DISTINCT FROM due
            LIMIT $1 FOR UPDATE SKIP LOCKED
        )) RETURNING key
    )
    SELECT count(*) FROM corrected";

/// Corrects each `earliest_due` that has passed with no append to update it, so that the sweep does
/// not keep reading those rows.
pub async fn correct_earliest_due(pool: &Pool) -> Result<(), StoreError> {
    loop {
        let corrected = pool.query_one(CORRECT, &[&CORRECT_AT_ONCE]).await?;
        if corrected.try_get::<_, i64>(0)? < CORRECT_AT_ONCE {
            return Ok(());
        }
    }
}
