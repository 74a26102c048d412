//! A registry, whatever its kind of game.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::common::ids::GameId;
use crate::common::task;
use crate::engine::Registry;
use crate::engine::memory::slot::Slot;
use crate::engine::registry::commit::PendingChange;
use crate::engine::{Error, Game};
use crate::store::upgrade::{Backfill, Unindexed};
use crate::store::{Kind, Surplus};

#[async_trait]
pub trait AnyRegistry: Send + Sync {
    fn kind(&self) -> Kind;
    /// Evicts every game that nobody has used for `idle`, nobody watches and is not soon due.
    fn evict(&self, idle: Duration);
    /// Ends every stream and every alarm. New ones see that the server is stopping.
    fn stop(&self);
    /// After `stop`: begins each loaded game's last change, all at once so that they share syncs.
    fn suspend(self: Arc<Self>);
    async fn delete(self: Arc<Self>, id: GameId) -> Result<(), Error>;
    fn unfinished(&self) -> usize;
    async fn hand_over(&self, surplus: &mut Surplus) -> Result<(), Error>;
    /// Fills in as much as can be read, even with an error.
    async fn backfill(&self, game: Unindexed, filled: &mut Backfill) -> Result<(), Error>;
}

#[async_trait]
impl<G: Game> AnyRegistry for Registry<G> {
    fn kind(&self) -> Kind {
        G::KIND
    }

    fn evict(&self, idle: Duration) {
        self.evict_unused(idle);
    }

    fn stop(&self) {
        for slot in self.all_slots() {
            slot.watchers.end(Error::ShuttingDown);
            slot.reschedule.notify_one();
        }
    }

    fn suspend(self: Arc<Self>) {
        for slot in self.all_slots() {
            self.shared.commits.spawn(task::erase(suspend(Arc::clone(&self), slot)));
        }
    }

    async fn delete(self: Arc<Self>, id: GameId) -> Result<(), Error> {
        let guard = self.lock(id).await?;
        self.shared.run_to_completion(Arc::clone(&self).erase(guard)).await
    }

    fn unfinished(&self) -> usize {
        self.count_unfinished()
    }

    async fn hand_over(&self, surplus: &mut Surplus) -> Result<(), Error> {
        self.hand_over_surplus(surplus).await
    }

    async fn backfill(&self, game: Unindexed, filled: &mut Backfill) -> Result<(), Error> {
        self.backfill_from_records(game, filled).await
    }
}

/// If the record is not stored, the game comes back as after a crash.
async fn suspend<G: Game>(games: Arc<Registry<G>>, slot: Arc<Slot<G>>) -> Option<()> {
    let guard = games.unless_expired(slot.lock().await?).filter(|guard| guard.live.is_some())?;
    let moment = games.moment(&guard);
    let commit = games.commit(PendingChange::automatic(guard, moment), move |live, out| {
        live.history.game.suspend(moment, out);
        Ok::<_, Error>(())
    });
    commit.await.ok()
}
