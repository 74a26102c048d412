//! Which server may act for a game, when several share a store.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::Key;

/// This server's right to answer for a game and to append to it.
#[derive(Debug, Clone)]
pub struct Tenure {
    pub key: Key,
    /// `None` in a store that one server has to itself.
    pub(super) fence: Option<Fence>,
}

/// An append takes effect only while the game's row still has this owner and this epoch.
#[derive(Debug, Clone)]
pub(super) struct Fence {
    pub lease: Arc<Lease>,
    pub epoch: i64,
}

impl Tenure {
    pub(super) fn sole(key: Key) -> Self {
        Self { key, fence: None }
    }

    /// Whether another server may have had the game before this tenure began.
    pub fn is_shared(&self) -> bool {
        self.fence.is_some()
    }

    /// Whether another server may have the game by now. Once true, it stays so.
    pub fn has_lapsed(&self) -> bool {
        self.fence.as_ref().is_some_and(|fence| fence.lease.has_lapsed())
    }
}

/// One unbroken spell of a server's membership, as the server itself reckons it.
#[derive(Debug)]
pub(super) struct Lease {
    pub id: Uuid,
    until: Mutex<Instant>,
}

impl Lease {
    pub fn new(id: Uuid, until: Instant) -> Arc<Self> {
        Arc::new(Self { id, until: until.into() })
    }

    pub fn has_lapsed(&self) -> bool {
        *self.until() <= Instant::now()
    }

    /// A renewal that is confirmed too late counts for nothing: while it was on its way, another
    /// server may have seen the lease run out and taken a game.
    pub fn extend(&self, later: Instant) {
        let mut until = self.until();
        if *until > Instant::now() {
            *until = later;
        }
    }

    pub fn end(&self) {
        *self.until() = Instant::now();
    }

    fn until(&self) -> MutexGuard<'_, Instant> {
        self.until.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// How the other servers reach one.
#[derive(Debug, Clone)]
pub struct Contact {
    pub url: String,
    /// Its TLS certificate, in DER.
    pub certificate: Option<Vec<u8>>,
}

/// Another server, for as long as its lease lasts.
#[derive(Debug)]
pub struct Peer {
    pub id: Uuid,
    pub contact: Contact,
    /// Cancelled when it can no longer be taken to own its games.
    pub gone: CancellationToken,
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Peer {}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_renewal_that_comes_after_the_end_does_not_revive_a_lease() {
        let later = Instant::now() + Duration::from_hours(1);
        let lease = Lease::new(Uuid::nil(), later);
        lease.extend(later);
        assert!(!lease.has_lapsed());
        lease.end();
        lease.extend(later);
        assert!(lease.has_lapsed());
    }
}
