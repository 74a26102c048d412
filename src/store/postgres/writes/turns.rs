//! A batch of turns, which are appends of one record with no effects, as one statement.

use std::sync::Arc;

use super::due::set_due;
use crate::store::postgres::connect::{Pool, Values, column};
use crate::store::postgres::membership::{Membership, in_force};
use crate::store::{Append, StoreError, batches};

/// Updating a game's row both checks an append and puts it in order with any claim of that game.
/// Gives the ordinals, from 1, of the appends that were made.
const APPEND: &str = concat!(
    "WITH made AS (
        UPDATE games SET
            last_number = a.number,
            last_time = a.time,
            status = coalesce(a.status, games.status),
            summary = coalesce(a.summary, games.summary), ",
    set_due!(),
    "   FROM unnest($2::bigint[], $3::bigint[], $4::bigint[], $5::bigint[], $6::bytea[],
                    $7::integer[], $8::boolean[], $9::bigint[], $10::bytea[], $11::bytea[])
            WITH ORDINALITY
            AS a (key, epoch, number, time, body, status, sets_due, due, summary, checkpoint, ordinal)
        WHERE games.key = a.key AND owner = $1 AND games.epoch = a.epoch
            AND last_number = a.number - 1 AND ",
    in_force!(),
    "   RETURNING a.key, a.number, a.body, a.checkpoint, a.ordinal
    ), recorded AS (
        INSERT INTO records SELECT key, number, body FROM made
    ), checkpointed AS (
        INSERT INTO checkpoints SELECT key, number, checkpoint FROM made WHERE checkpoint IS NOT NULL
        ON CONFLICT (game) DO UPDATE SET number = excluded.number, body = excluded.body
    )
    SELECT ARRAY (SELECT ordinal FROM made)"
);

pub struct TurnWriter {
    pub connection: Pool,
    pub membership: Arc<Membership>,
}

impl batches::Writer for TurnWriter {
    type Write = Append;
    /// Whether the append's condition held.
    type Written = bool;

    fn is_urgent(append: &Append) -> bool {
        append.is_urgent
    }

    async fn commit(&mut self, appends: &mut Vec<Append>) -> Result<Vec<bool>, StoreError> {
        // Rows are locked in this order, so that two batches cannot wait for each other.
        let mut batch: Vec<_> = appends.iter().enumerate().collect();
        batch.sort_by_key(|(_, append)| append.claim.key);
        let batch = batch.as_slice();
        let lease = self.membership.lease()?;
        let values: Values = &[
            &lease.id,
            &column(batch, |(_, append)| append.claim.key.0),
            &column(batch, |(_, append)| append.claim.epoch_under(&lease)),
            &column(batch, |(_, append)| i64::from(append.first)),
            &column(batch, |(_, append)| append.time),
            &column(batch, |(_, append)| append.records.first()),
            &column(batch, |(_, append)| append.header.as_ref().map(|header| header.status)),
            &column(batch, |(_, append)| append.due.is_some()),
            &column(batch, |(_, append)| append.due.flatten()),
            &column(batch, |(_, append)| append.header.as_ref().map(|header| &header.summary)),
            &column(batch, |(_, append)| &append.checkpoint),
        ];
        let mut made: Vec<i64> = self.connection.query_one(APPEND, values).await?.try_get(0)?;
        made.sort_unstable();
        let mut written = vec![false; batch.len()];
        for (ordinal, &(arrival, _)) in (1..).zip(batch) {
            written[arrival] = made.binary_search(&ordinal).is_ok();
        }
        Ok(written)
    }
}
