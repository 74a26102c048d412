//! The one task that appends. All the appends that are waiting share a statement, and so a commit.

use std::sync::Arc;

use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::{mpsc, oneshot};

use super::membership::{Membership, in_force};
use super::pool::Pool;
use crate::store::{Append, StoreError};

const MAX_BATCH: usize = 512;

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

pub struct Job {
    pub append: Append,
    pub done: oneshot::Sender<Result<(), StoreError>>,
}

pub struct Writer {
    pub connection: Pool,
    pub membership: Arc<Membership>,
    pub batch_size: Histogram,
}

impl Writer {
    /// Returns when every sender is gone and every job is done.
    pub async fn run(self, mut jobs: mpsc::UnboundedReceiver<Job>) {
        let mut batch = Vec::new();
        while jobs.recv_many(&mut batch, MAX_BATCH).await > 0 {
            self.batch_size.observe(u32::try_from(batch.len()).map_or(f64::MAX, f64::from));
            // Rows are locked in this order, so that two batches cannot wait for each other.
            batch.sort_by_key(|job| job.append.tenure.key);
            let outcome = self.commit(&batch).await;
            for (place, job) in (1..).zip(batch.drain(..)) {
                let made = match &outcome {
                    Ok(made) => Ok(made.binary_search(&place).is_ok()),
                    // One game's damaged page must not fail the games that shared its statement.
                    Err(StoreError::Damaged(_)) => {
                        self.commit(std::slice::from_ref(&job)).await.map(|made| !made.is_empty())
                    }
                    Err(error) => Err(error.clone()),
                };
                job.done
                    .send(made.and_then(|made| made.then_some(()).ok_or(StoreError::Conflict)))
                    .ok();
            }
        }
    }

    async fn commit(&self, batch: &[Job]) -> Result<Vec<i64>, StoreError> {
        fn column<'a, T>(batch: &'a [Job], value: impl Fn(&'a Append) -> T) -> Vec<T> {
            batch.iter().map(|job| value(&job.append)).collect()
        }
        let lease = self.membership.lease()?;
        // An append from an earlier lease has no epoch, and so matches no row.
        let epoch = |append: &Append| {
            append
                .tenure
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
                    &column(batch, |append| append.tenure.key.0),
                    &column(batch, epoch),
                    &column(batch, |append| i64::from(append.record.number)),
                    &column(batch, |append| append.time),
                    &column(batch, |append| &append.record.body),
                    &column(batch, |append| append.header.as_ref().map(|header| header.status)),
                    &column(batch, |append| append.header.as_ref().and_then(|header| header.due)),
                    &column(batch, |append| append.header.as_ref().map(|header| &header.summary)),
                    &column(batch, |append| &append.checkpoint),
                ],
            )
            .await?;
        let mut made: Vec<i64> =
            rows.first().map(|row| row.try_get(0)).transpose()?.unwrap_or_default();
        made.sort_unstable();
        Ok(made)
    }
}
