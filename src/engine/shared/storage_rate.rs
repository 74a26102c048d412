//! How fast the games of one guest may fill the store.

use std::time::Duration;

use dashmap::DashMap;
use tokio::time::Instant;

use crate::common::budget::{Account, GuestId, Limit};

const BYTES_A_SECOND: u32 = 64 << 10;
/// What a store adds to each record, in keys and indexes.
const BYTES_A_WRITE: usize = 64;
/// 16 MiB.
const BURST: Duration = Duration::from_secs(256);

const STORED_BYTES: Limit =
    Limit { name: "stored_bytes", message: "the games made from one address store too much" };

/// Why something is to be written. New games, bots and timers stop at half the burst, so the other
/// half is left for people's moves.
#[derive(Clone, Copy)]
pub enum Priority {
    Move,
    Background,
}

/// For each guest, the time at which its rate will have paid for all that it has stored.
#[derive(Default)]
pub struct StorageRate(DashMap<GuestId, Instant>);

impl StorageRate {
    /// Checks the rate before a change. The change's size is known only when it is too late to
    /// refuse it, and goes to `spend`.
    pub fn check(&self, creator: Account, priority: Priority) -> Result<(), &'static Limit> {
        let Account::Guest(guest) = creator else { return Ok(()) };
        let burst = match priority {
            Priority::Move => BURST,
            Priority::Background => BURST / 2,
        };
        let over = self.0.get(&guest).is_some_and(|until| *until > Instant::now() + burst);
        if over { Err(&STORED_BYTES) } else { Ok(()) }
    }

    pub fn spend(&self, creator: Account, bytes: usize) {
        let Account::Guest(guest) = creator else { return };
        let bytes = u64::try_from(bytes + BYTES_A_WRITE).unwrap_or(0);
        let now = Instant::now();
        let mut until = self.0.entry(guest).or_insert(now);
        *until = now.max(*until) + Duration::from_secs(bytes) / BYTES_A_SECOND;
    }

    pub fn forget_idle(&self) {
        let now = Instant::now();
        self.0.retain(|_, until| *until > now);
    }
}
