//! The periodic jobs that load games which must move though nobody calls.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use tokio::time::Instant;

use crate::common::budget::Account;
use crate::common::ids::GameId;
use crate::engine::Registry;
use crate::engine::registry::slots::Purpose;
use crate::engine::{Error, Game};
use crate::store::Scan;

/// A game is loaded this long before it is due, so that its own alarm can be punctual.
const WAKE_AHEAD: Duration = Duration::from_secs(3);
/// Loading waits for the store, and a dead server can leave thousands of games due.
const WAKE_AT_ONCE: usize = 6;
const PAGE: u32 = 1_000;

impl<G: Game> Registry<G> {
    /// Brings back the watched games that a panic left out of their slots, and tells the watchers
    /// of those that may have moved to another server.
    pub(in crate::engine) fn reload_watched(self: &Arc<Self>) {
        for slot in self.all_slots().iter().filter(|slot| slot.watchers.is_watched()) {
            if let Some(mut guard) = slot.try_lock().and_then(|guard| self.unless_expired(guard))
                && guard.live.is_none()
                && guard.corrupt.is_none()
            {
                self.arm(&mut guard);
            }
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
        while let page = self.shared.read(self.shared.store.due(scan).await)?
            && let Some(&last) = page.last()
        {
            let games = stream::iter(page).map(Ok);
            games.try_for_each_concurrent(WAKE_AT_ONCE, |game| self.wake(game.id)).await?;
            scan.after = Some(last);
        }
        Ok(())
    }

    /// Loads a due game. It fails only for a cause that would fail the next game too.
    async fn wake(self: &Arc<Self>, id: GameId) -> Result<(), Error> {
        let slot = self.slots.get(&id).map(|slot| Arc::clone(&slot));
        let guard = match slot {
            Some(slot) => slot.try_lock().and_then(|guard| self.unless_expired(guard)),
            None => Some(self.lock(id).await?),
        };
        let Some(mut guard) = guard.filter(|guard| guard.live.is_none()) else { return Ok(()) };
        // The slot of a due game that did not fit in memory is kept, so that the game is not read
        // again at every sweep.
        guard.used = Instant::now();
        let known = guard.crowded_out.is_some();
        if !known {
            self.ensure_memory(Account::Trusted, Purpose::Wait)
                .inspect_err(|error| self.count(error))?;
        }
        match self.load(&mut guard, Purpose::Wait, None).await {
            Err(error @ Error::StoreUnavailable) => return Err(error),
            Err(error) if !known => self.count(&error),
            _ => {}
        }
        Ok(())
    }

    /// Counts a due game that did not fit in memory as a refusal, since no caller is told of it.
    fn count(&self, error: &Error) {
        if let Error::LimitReached(limit) = error {
            self.shared.metrics.refusals.count(limit, None);
        }
    }
}
