//! Deleting games: for a caller, and when `--retain` no longer keeps them.

use std::sync::Arc;
use std::time::Duration;

use crate::common::task;
use crate::engine::memory::slot::SlotGuard;
use crate::engine::registry::slots::Registry;
use crate::engine::{Error, Game, Notice};
use crate::store::{Scan, Timed};

const PAGE: u32 = 100;

impl<G: Game> Registry<G> {
    /// Deletes the locked game. It reads none of the records, so a damaged game can be erased too.
    pub(in crate::engine) async fn erase(
        self: Arc<Self>,
        mut guard: SlotGuard<G>,
    ) -> Result<(), Error> {
        let (id, shared) = (guard.slot.id, &self.shared);
        let claim = match guard.live.take() {
            Some(live) => live.claim,
            None => match self.claim(id).await {
                Ok((claim, _)) => claim,
                Err(gone @ (Error::GameNotFound | Error::NotOwner(_))) => {
                    return Err(self.retire(&mut guard, gone));
                }
                Err(error) => return Err(error),
            },
        };
        let entry = Notice::deleted(G::KIND, id, shared.clock.now());
        let deleted = shared.wrote(shared.store.delete(claim, entry).await);
        shared.feed_grown.notify_waiters();
        // A deletion that failed may have taken effect, and the alarm loads whatever is true.
        deleted.inspect_err(|_| self.arm(&mut guard))?;
        self.retire(&mut guard, Error::GameNotFound);
        Ok(())
    }

    /// Deletes the games that are not loaded, and whose last record and any deadline are older
    /// than `retain`, and the feed's entries of that age.
    pub(in crate::engine) async fn delete_old(
        self: &Arc<Self>,
        retain: Duration,
    ) -> Result<(), Error> {
        // A game whose deadline passed during an outage must first run its timer, however long ago
        // the deadline was. Loading it keeps it from being deleted.
        self.wake_due().await.ok();
        let mut scan = Scan {
            kind: G::KIND,
            until: self.shared.clock.now().minus(retain).0,
            after: None,
            limit: PAGE,
        };
        // A game's entries go before it does, since only its tags lead `remove_user` to them.
        self.shared.read(self.shared.store.expire(scan.until).await)?;
        while let page = self.shared.read(self.shared.store.inactive(scan).await)?
            && let Some(&last) = page.last()
        {
            // The deletions start together, so that they share a sync.
            let delete = |game| Arc::clone(self).delete_if_inactive(game, scan.until);
            for deletion in Vec::from_iter(page.into_iter().map(delete).map(task::detached)) {
                deletion.await??;
            }
            scan.after = Some(last);
        }
        Ok(())
    }

    async fn delete_if_inactive(
        self: Arc<Self>,
        Timed { id, key, .. }: Timed,
        until: i64,
    ) -> Result<(), Error> {
        let mut guard = self.lock(id).await?;
        if guard.live.is_some() || guard.slot.watchers.is_watched() {
            return Ok(());
        }
        let deleted = self.shared.wrote(self.shared.store.delete_if_inactive(key, until).await);
        self.retire(&mut guard, Error::GameNotFound);
        match deleted {
            Ok(true) => tracing::debug!(game = %id, "deleted an old game"),
            Ok(false) | Err(Error::Corrupt(_)) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
