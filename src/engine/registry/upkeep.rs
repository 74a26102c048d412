//! Keeping the right games in memory: evicting some, and waking others.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use tokio::time::Instant;

use super::Registry;
use crate::common::ids::GameId;
use crate::engine::{Error, Game};
use crate::store::Scan;

/// A game is loaded this long before it is due, so that its own alarm can be punctual.
const WAKE_AHEAD: Duration = Duration::from_secs(3);
/// A game due this soon stays in memory. It is longer than any tick of a game's clock.
const STAY_AHEAD: Duration = Duration::from_secs(15);
/// When memory is short, games idle for this long go before the others.
const BARELY_IDLE: Duration = Duration::from_secs(2);
/// Loading waits for the store, and a dead server can leave thousands of games due.
const WAKE_AT_ONCE: usize = 6;
const PAGE: u32 = 1_000;

/// A registry, whatever its kind of game.
pub trait AnyRegistry: Send + Sync {
    /// Evicts every game that nobody has used for `idle`, nobody watches and is not soon due.
    fn evict(&self, idle: Duration);
    /// Ends every stream and every alarm. New ones see that the server is stopping.
    fn stop(&self);
}

impl<G: Game> AnyRegistry for Registry<G> {
    fn evict(&self, idle: Duration) {
        self.evict_until(idle, || false);
    }

    fn stop(&self) {
        for slot in self.all_slots() {
            slot.watchers.end(Error::ShuttingDown);
            slot.reschedule.notify_one();
        }
    }
}

impl<G: Game> Registry<G> {
    fn evict_until(&self, idle: Duration, enough: impl Fn() -> bool) {
        let now = Instant::now();
        for slot in self.all_slots().iter().take_while(|_| !enough()) {
            let Some(mut guard) = slot.try_lock().filter(|guard| !guard.slot.watchers.is_watched())
            else {
                continue;
            };
            let unused = now.saturating_duration_since(guard.used) >= idle;
            let evict = match guard.live {
                Some(_) => unused && self.next_wake(&guard).is_none_or(|at| at > now + STAY_AHEAD),
                None => unused || guard.corrupt.is_none(),
            };
            if evict {
                self.retire(&mut guard, Error::ShuttingDown);
            }
        }
    }

    /// Brings back the watched games that a panic left out of their slots, and tells the watchers
    /// of those that may have moved to another server.
    pub(in crate::engine) fn revive(self: &Arc<Self>) {
        for slot in self.all_slots().iter().filter(|slot| slot.watchers.is_watched()) {
            if let Some(mut guard) = slot.try_lock().and_then(|guard| self.unless_expired(guard))
                && guard.live.is_none()
                && guard.corrupt.is_none()
            {
                self.arm(&mut guard);
            }
        }
    }

    /// Whether one more game may come into memory, after evicting others if need be.
    pub(super) fn make_room(&self) -> Result<(), Error> {
        self.memory.search_if_full(|| {
            self.evict_until(BARELY_IDLE, || false);
            self.evict_until(Duration::ZERO, || self.memory.is_roomy());
        });
        if self.memory.is_full() {
            Err(Error::LimitReached("too many games are in play"))
        } else {
            Ok(())
        }
    }

    /// Loads the stored games that are due, or nearly.
    pub(in crate::engine) async fn wake_due(self: &Arc<Self>) -> Result<(), Error> {
        let mut scan = Scan {
            kind: G::KIND,
            until: (self.shared.clock.now() + WAKE_AHEAD).0,
            after: None,
            limit: PAGE,
        };
        while let page = self.shared.health.read(self.shared.store.due(scan).await)?
            && let Some(&last) = page.last()
        {
            let games = stream::iter(page).map(Ok);
            games.try_for_each_concurrent(WAKE_AT_ONCE, |game| self.wake(game.id)).await?;
            scan.after = Some(last);
        }
        Ok(())
    }

    /// Fails only if the next game would fail too.
    async fn wake(self: &Arc<Self>, id: GameId) -> Result<(), Error> {
        let slot = self.slots.get(&id).map(|slot| Arc::clone(&slot));
        let guard = match slot {
            Some(slot) => slot.try_lock().and_then(|guard| self.unless_expired(guard)),
            None => Some(self.lock(id).await?),
        };
        let Some(mut guard) = guard.filter(|guard| guard.live.is_none()) else { return Ok(()) };
        match self.load(&mut guard).await {
            Err(error @ (Error::StoreUnavailable | Error::LimitReached(_))) => Err(error),
            _ => Ok(()),
        }
    }
}
