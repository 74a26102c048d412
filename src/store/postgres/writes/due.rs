//! Keeping the index of due games out of a turn's way.
//!
//! A change to an indexed column adds an entry to every index of the row, which nearly doubles what
//! a turn costs the database. So `due` has no index, and `earliest_due`, which has, lags behind it.

use crate::store::StoreError;
use crate::store::postgres::connect::Pool;

const CORRECT_AT_ONCE: i64 = 2_000;

/// The assignments of the append `a`. `earliest_due` catches up when the summary changes, as at a game's
/// end, and when it is 5 seconds away, which is before the sweep comes to read the row.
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

/// It waits for no append, and so cannot deadlock with a batch of them.
const CORRECT: &str = "
    WITH corrected AS (
        UPDATE games SET earliest_due = due WHERE key = ANY (ARRAY (
            SELECT key FROM games
            WHERE earliest_due < (extract(epoch FROM now()) * 1e6)::bigint AND earliest_due IS DISTINCT FROM due
            LIMIT $1 FOR UPDATE SKIP LOCKED
        )) RETURNING key
    )
    SELECT count(*) FROM corrected";

/// Spares the sweep the games whose `earliest_due` has passed with no append to bring it up to date.
pub async fn correct_earliest_due(pool: &Pool) -> Result<(), StoreError> {
    loop {
        let corrected = pool.query_one(CORRECT, &[&CORRECT_AT_ONCE]).await?;
        if corrected.try_get::<_, i64>(0)? < CORRECT_AT_ONCE {
            return Ok(());
        }
    }
}
