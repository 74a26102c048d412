//! Replacing bytes that a game has already stored, in one statement.

use crate::store::ownership::Lease;
use crate::store::postgres::connect::{Pool, Values, column};
use crate::store::postgres::membership::in_force;
use crate::store::{Erasure, Key, Rewrite, StoreError, Summaries};

const SUMMARIES: &str = "
    SELECT summary,
           ARRAY (SELECT position FROM feed WHERE game = key ORDER BY position),
           ARRAY (SELECT body FROM feed WHERE game = key ORDER BY position)
    FROM games WHERE key = $1";

const REWRITE: &str = concat!(
    "WITH made AS (
        UPDATE games SET summary = coalesce($8, summary)
        WHERE key = $2 AND owner = $1 AND epoch = $3 AND last_number = $4 AND ",
    in_force!(),
    "   RETURNING key
    ), recorded AS (
        UPDATE records SET body = (SELECT ($6::bytea[])[array_position($5::bigint[], number)])
        WHERE game = (SELECT key FROM made) AND number = ANY ($5)
    ), checkpointed AS (
        UPDATE checkpoints SET number = $4, body = $7 WHERE game = (SELECT key FROM made)
    ), entered AS (
        UPDATE feed SET body = (SELECT ($10::bytea[])[array_position($9::bigint[], position)])
        WHERE game = (SELECT key FROM made) AND position = ANY ($9)
    ), untagged AS (
        DELETE FROM tags WHERE tag = $11 AND game = (SELECT key FROM made)
    )
    SELECT key FROM made"
);

/// It misses any entry that is still in `pending`.
pub async fn summaries(pool: &Pool, key: Key) -> Result<Summaries, StoreError> {
    let row = pool.query(SUMMARIES, &[&key.0]).await?.pop().ok_or(StoreError::Conflict)?;
    let (positions, bodies): (Vec<i64>, Vec<Vec<u8>>) = (row.try_get(1)?, row.try_get(2)?);
    Ok(Summaries { header: row.try_get(0)?, entries: positions.into_iter().zip(bodies).collect() })
}

pub async fn rewrite(pool: &Pool, lease: &Lease, rewrite: Rewrite) -> Result<(), StoreError> {
    let Rewrite { claim, last, records, checkpoint, erasure } = &rewrite;
    let (summaries, tag) =
        erasure.as_ref().map(|Erasure { summaries, tag }| (summaries, &tag.0[..])).unzip();
    let entries = summaries.map_or(&[][..], |summaries| &summaries.entries);
    let values: Values = &[
        &lease.id,
        &claim.key.0,
        &claim.epoch_under(lease),
        &i64::from(*last),
        &column(records, |record| i64::from(record.number)),
        &column(records, |record| &record.body),
        checkpoint,
        &summaries.map(|summaries| &summaries.header),
        &column(entries, |(position, _)| position),
        &column(entries, |(_, body)| body),
        &tag,
    ];
    pool.query(REWRITE, values).await?.first().map(drop).ok_or(StoreError::Conflict)
}
