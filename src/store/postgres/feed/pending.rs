//! The table `pending`: entries that have no position in the feed yet.
//!
//! While any old snapshot is open, as during a `pg_dump`, the rows that have left `pending` stay in
//! its index. So every search starts at a floor, below which no row is left and none can appear.

use std::sync::{Arc, Mutex};

use uuid::Uuid;

use super::{mark, publish};
use crate::common::lock::lock;
use crate::store::postgres::connect::Pool;
use crate::store::postgres::membership::{Membership, no_lease};
use crate::store::postgres::statements::PROBE;
use crate::store::{Mark, StoreError};

/// The floor is raised once it is this many ids behind.
const SLACK: i64 = 100;

const END: &str = "
    SELECT position, time, EXISTS (SELECT FROM pending WHERE id >= $1),
           (SELECT last_value FROM pending_id_seq)
    FROM feed ORDER BY position DESC LIMIT 1";

/// Gives the newest id, and the transactions that may still commit that id or a lower one. A
/// transaction locks the table before it takes an id, and until it ends. The subquery mentions
/// `last_value` so that the locks are read after it.
const WRITERS: &str = "
    SELECT last_value, ARRAY (
        SELECT virtualtransaction FROM pg_locks
        WHERE relation = 'pending'::regclass AND mode = 'RowExclusiveLock' AND last_value > 0
    ) FROM pending_id_seq";

/// An id, which is valid only under the lease that it was read under. A failover or a restore can
/// give out ids again, and either ends every lease.
#[derive(Clone, Copy, Default)]
struct Floor {
    lease: Uuid,
    id: i64,
}

/// The next floor, and the only transactions that may yet commit a row below it.
#[derive(Default)]
struct Candidate {
    floor: Floor,
    writers: Vec<String>,
}

pub struct Pending {
    membership: Arc<Membership>,
    floor: Mutex<Floor>,
    candidate: tokio::sync::Mutex<Candidate>,
}

impl Pending {
    pub fn new(membership: Arc<Membership>) -> Self {
        Self { membership, floor: Mutex::default(), candidate: Default::default() }
    }

    pub fn floor(&self, lease: Uuid) -> i64 {
        let floor = *lock(&self.floor);
        if floor.lease == lease { floor.id } else { 0 }
    }

    /// Moves every committed entry to the feed, and gives the feed's end.
    pub async fn publish(&self, pool: &Pool) -> Result<Mark, StoreError> {
        let lease = self.membership.lease().ok().map(|lease| lease.id);
        let floor = lease.map_or(0, |lease| self.floor(lease));
        let (end, newest) = publish_from(pool, floor).await?;
        if newest.saturating_sub(floor) > SLACK
            && let Some(lease) = lease
            && let Ok(mut candidate) = self.candidate.try_lock()
        {
            self.raise_floor(pool, lease, &mut candidate).await?;
        }
        Ok(end)
    }

    async fn raise_floor(
        &self,
        pool: &Pool,
        lease: Uuid,
        candidate: &mut Candidate,
    ) -> Result<(), StoreError> {
        // The write makes the id durable, so that a crash cannot give it out again.
        let sql = format!("WITH probed AS ({PROBE}) {WRITERS}, probed");
        let row = pool.query(&sql, &[&lease]).await?.pop().ok_or_else(no_lease)?;
        let next =
            Candidate { floor: Floor { lease, id: row.try_get(0)? }, writers: row.try_get(1)? };
        if candidate.floor.lease == lease {
            if candidate.writers.iter().any(|writer| next.writers.contains(writer)) {
                return Ok(());
            }
            publish_from(pool, self.floor(lease)).await?;
            *lock(&self.floor) = candidate.floor;
        }
        *candidate = next;
        Ok(())
    }
}

/// Gives the feed's end, and the newest id that has been given out.
async fn publish_from(pool: &Pool, floor: i64) -> Result<(Mark, i64), StoreError> {
    let mut last = pool.query_one(END, &[&floor]).await?;
    if last.try_get(2)? {
        publish(pool, "pending", &format!("id >= {floor}"), "id").await?;
        last = pool.query_one(END, &[&floor]).await?;
    }
    Ok((mark(&last)?, last.try_get(3)?))
}
