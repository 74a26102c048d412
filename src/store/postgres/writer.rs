//! A batch of appends, as one statement.

use std::sync::Arc;

use super::membership::{Membership, in_force};
use super::pool::Pool;
use crate::store::{Append, StoreError, batches};

/// Updating a game's row both checks an append and puts it in order with any claim of that game.
/// The answer is the places, from 1, of the appends that were made.
const APPEND: &str = concat!(
    "WITH made AS (
        UPDATE games SET
            last_number = a.number,
            last_time = a.time,
            status = coalesce(a.status, games.status),
            due = CASE WHEN a.status IS NULL THEN games.due ELSE a.due END,
            summary = coalesce(a.summary, games.summary)
        FROM unnest($2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bytea[],
                    $7::integer[], $8::bigint[], $9::bytea[], $10::bytea[])
            WITH ORDINALITY AS a (key, epoch, number, time, body, status, due, summary, checkpoint, place)
        WHERE games.key = a.key AND owner = $1 AND games.epoch = a.epoch
            AND last_number = a.number - 1 AND ",
    in_force!(),
    "   RETURNING a.key, a.number, a.body, a.checkpoint, a.place
    ), recorded AS (
        INSERT INTO records SELECT key, number, body FROM made
    ), checkpointed AS (
        INSERT INTO checkpoints SELECT key, number, checkpoint FROM made WHERE checkpoint IS NOT NULL
        ON CONFLICT (game) DO UPDATE SET number = excluded.number, body = excluded.body
    )
    SELECT ARRAY (SELECT place FROM made)"
);

pub struct Writer {
    pub connection: Pool,
    pub membership: Arc<Membership>,
}

impl batches::Writer for Writer {
    type Write = Append;
    /// Whether the append's condition held.
    type Written = bool;

    async fn commit(&mut self, appends: &mut Vec<Append>) -> Result<Vec<bool>, StoreError> {
        fn column<'a, T>(batch: &[(usize, &'a Append)], value: impl Fn(&'a Append) -> T) -> Vec<T> {
            batch.iter().map(|&(_, append)| value(append)).collect()
        }
        // Rows are locked in this order, so that two batches cannot wait for each other.
        let mut batch: Vec<_> = appends.iter().enumerate().collect();
        batch.sort_by_key(|(_, append)| append.claim.key);
        let batch = batch.as_slice();
        let lease = self.membership.lease()?;
        // An append from an earlier lease has no epoch, and so matches no row.
        let epoch = |append: &Append| {
            append
                .claim
                .fence
                .as_ref()
                .filter(|fence| fence.lease.id == lease.id)
                .map(|fence| fence.epoch)
        };
        let rows = self
            .connection
            .query(
                APPEND,
                &[
                    &lease.id,
                    &column(batch, |append| append.claim.key.0),
                    &column(batch, epoch),
                    &column(batch, |append| i64::from(append.first)),
                    &column(batch, |append| append.time),
                    &column(batch, |append| append.records.first()),
                    &column(batch, |append| append.header.as_ref().map(|header| header.status)),
                    &column(batch, |append| append.due.flatten()),
                    &column(batch, |append| append.header.as_ref().map(|header| &header.summary)),
                    &column(batch, |append| &append.checkpoint),
                ],
            )
            .await?;
        let mut made: Vec<i64> =
            rows.first().map(|row| row.try_get(0)).transpose()?.unwrap_or_default();
        made.sort_unstable();
        let mut written = vec![false; batch.len()];
        for (place, &(arrival, _)) in (1..).zip(batch) {
            written[arrival] = made.binary_search(&place).is_ok();
        }
        Ok(written)
    }
}
