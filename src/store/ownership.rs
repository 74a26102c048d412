//! Which server may act for a game, when several share a store.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::common::lock::lock;
use crate::common::tls::CurrentCertificate;

/// A store's own number for a game. A later game has a higher one, and none is used twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub i64);

/// This server's right to answer for a game and to append to it.
#[derive(Debug, Clone)]
pub struct Claim {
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

impl Claim {
    pub(super) fn sole(key: Key) -> Self {
        Self { key, fence: None }
    }

    /// `None`, which matches no game's row, if the claim was made under an earlier lease.
    pub(super) fn epoch_under(&self, lease: &Lease) -> Option<i64> {
        self.fence.as_ref().filter(|fence| fence.lease.id == lease.id).map(|fence| fence.epoch)
    }

    /// Whether another server may have had the game before this claim began.
    pub fn is_shared(&self) -> bool {
        self.fence.is_some()
    }

    /// Whether another server may have the game by now. Once true, it stays so.
    pub fn has_expired(&self) -> bool {
        self.fence.as_ref().is_some_and(|fence| fence.lease.has_expired())
    }

    /// `None` if it is certain that no other server has the game now. Otherwise a future that waits
    /// for the lease's next renewal, and gives whether that made it certain.
    pub fn confirmation(&self) -> Option<impl Future<Output = bool> + use<>> {
        let (renewal, now) = (&self.fence.as_ref()?.lease.renewal, Deadline::after(Duration::ZERO));
        let is_sure = move |renewal: &Renewal| renewal.sure_until.is_after(now);
        let is_stale = !is_sure(&renewal.borrow());
        let mut renewals = is_stale.then(|| renewal.subscribe())?;
        Some(async move {
            let known = renewals.wait_for(|renewal| is_sure(renewal) || renewal.is_in_doubt);
            known.await.is_ok_and(|renewal| is_sure(&renewal))
        })
    }
}

/// A time by both the monotonic clock and the wall clock. It has passed once either says so,
/// because the monotonic clock stands still while the machine is suspended.
#[derive(Debug, Clone, Copy)]
pub(super) struct Deadline(Instant, SystemTime);

impl Deadline {
    pub fn after(wait: Duration) -> Self {
        Self(Instant::now() + wait, SystemTime::now() + wait)
    }

    fn has_passed(self) -> bool {
        !self.is_after(Self::after(Duration::ZERO))
    }

    fn is_after(self, other: Self) -> bool {
        self.0 > other.0 && self.1 > other.1
    }
}

/// This server's own view of its lease. A lease that has ended is never resumed: the server takes a
/// new one.
#[derive(Debug)]
pub(super) struct Lease {
    pub id: Uuid,
    /// `None` once the lease has been seen to end.
    until: Mutex<Option<Deadline>>,
    renewal: watch::Sender<Renewal>,
}

/// The outcome of the latest renewal of a lease.
#[derive(Debug)]
struct Renewal {
    /// Until then, no other server can have declared this one dead.
    sure_until: Deadline,
    /// The last renewal failed, or there will be no more.
    is_in_doubt: bool,
}

impl Lease {
    pub fn new(id: Uuid, until: Deadline, sure_until: Deadline) -> Arc<Self> {
        let renewal = watch::Sender::new(Renewal { sure_until, is_in_doubt: false });
        Arc::new(Self { id, until: Some(until).into(), renewal })
    }

    pub fn ended() -> Arc<Self> {
        let now = Deadline::after(Duration::ZERO);
        Self::new(Uuid::nil(), now, now)
    }

    pub fn has_expired(&self) -> bool {
        self.until().is_none()
    }

    /// A renewal that is confirmed too late counts for nothing: while it was on its way, another
    /// server may have seen the lease run out and taken a game.
    pub fn extend(&self, later: Deadline, sure_until: Deadline) {
        if let Some(until) = &mut *self.until() {
            *until = later;
            self.renewal.send_replace(Renewal { sure_until, is_in_doubt: false });
        }
    }

    pub fn doubt(&self) {
        self.renewal.send_modify(|renewal| renewal.is_in_doubt = true);
    }

    pub fn end(&self) {
        *self.until() = None;
        self.doubt();
    }

    fn until(&self) -> MutexGuard<'_, Option<Deadline>> {
        let mut until = lock(&self.until);
        until.take_if(|until| until.has_passed());
        until
    }
}

/// How the other servers reach a server.
#[derive(Debug, Clone)]
pub struct Contact {
    pub url: String,
    pub certificate: CurrentCertificate,
}

/// How many games this server should hand over now, and to which lease.
#[derive(Debug, Clone, Copy)]
pub struct Surplus {
    pub to: Uuid,
    pub games: usize,
}

/// Another server, for as long as its lease lasts.
#[derive(Debug)]
pub struct Peer {
    pub id: Uuid,
    pub contact: Contact,
    /// Cancelled when its lease is no longer known to be in force.
    pub gone: CancellationToken,
    /// This server's own lease. Its renewals are what cancel `gone`, so once it has expired `gone`
    /// may be out of date.
    pub(super) known_under: Arc<Lease>,
}

impl Peer {
    pub fn may_be_gone(&self) -> bool {
        self.known_under.has_expired() || self.gone.is_cancelled()
    }
}

impl PartialEq for Peer {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Peer {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lease_that_has_ended_by_either_clock_is_not_revived_by_a_late_renewal() {
        let (now, later) =
            (Deadline::after(Duration::ZERO), Deadline::after(Duration::from_hours(1)));
        for (until, expired) in
            [(later, false), (Deadline(now.0, later.1), true), (Deadline(later.0, now.1), true)]
        {
            let lease = Lease::new(Uuid::nil(), until, now);
            lease.extend(later, later);
            assert_eq!(lease.has_expired(), expired);
        }
    }

    #[tokio::test]
    async fn a_claim_with_no_recent_renewal_waits_for_one_that_was_sent_in_time() {
        let (past, later) =
            (Deadline::after(Duration::ZERO), Deadline::after(Duration::from_hours(1)));
        let lease = Lease::new(Uuid::nil(), later, past);
        let claim =
            Claim { key: Key(1), fence: Some(Fence { lease: Arc::clone(&lease), epoch: 1 }) };
        let mut waiting = Box::pin(claim.confirmation().unwrap());
        lease.extend(later, past);
        assert_eq!(futures_util::FutureExt::now_or_never(&mut waiting), None);
        lease.doubt();
        assert!(!waiting.await);

        let waiting = claim.confirmation().unwrap();
        lease.extend(later, later);
        assert!(waiting.await && claim.confirmation().is_none());
    }
}
