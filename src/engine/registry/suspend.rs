//! The last step of each loaded game, when the server stops cleanly.

use std::sync::Arc;

use super::Registry;
use super::commit::Pending;
use crate::engine::Game;
use crate::engine::slot::Slot;

impl<G: Game> Registry<G> {
    /// All at once, so that the records share their syncs. Stopping waits for them as for any change.
    pub(super) fn suspend_all(self: Arc<Self>) {
        for slot in self.all_slots() {
            self.shared.commits.spawn(Arc::clone(&self).suspend(slot));
        }
    }

    /// If the record is not stored, the game comes back as after a crash.
    async fn suspend(self: Arc<Self>, slot: Arc<Slot<G>>) -> Option<()> {
        let guard = self.unless_expired(slot.lock().await?).filter(|guard| guard.live.is_some())?;
        let moment = self.moment(&guard);
        let change = Pending { guard, moment, key: None, worker: None };
        let commit = self.commit(change, move |live, out| {
            live.history.game.suspend(moment, out);
            Ok(())
        });
        commit.await.ok()
    }
}
