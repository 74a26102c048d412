//! In a cluster: giving games to a server that has fewer.

use std::time::Duration;

use crate::engine::Registry;
use crate::engine::memory::live::Live;
use crate::engine::{Error, Game, Stage};
use crate::store::Surplus;

/// Moving a game breaks its streams, which is not worth it for a short one, nor twice running.
const SETTLED_AFTER: Duration = Duration::from_secs(10);

impl<G: Game> Registry<G> {
    /// Counts the loaded games that have not ended. One whose lock is taken counts too.
    pub(super) fn count_unfinished(&self) -> usize {
        let is_unfinished = |live: &Live<G>| live.stage != Stage::Ended;
        let guards = self.all_slots().into_iter().map(|slot| slot.try_lock());
        guards
            .filter(|it| it.as_ref().is_none_or(|it| it.live.as_deref().is_some_and(is_unfinished)))
            .count()
    }

    /// Hands over as much of the surplus as it can, and leaves the rest in it.
    pub(super) async fn hand_over_surplus(&self, surplus: &mut Surplus) -> Result<(), Error> {
        for slot in self.all_slots() {
            if surplus.games == 0 {
                break;
            }
            let Some(mut guard) = slot.lock().await else { continue };
            let Some(live) = guard.live.take_if(|live| self.can_move(live)) else { continue };
            // The lock is held meanwhile, or a caller could load the game here again before it has
            // gone.
            let handed = self.shared.store.hand_over(live.claim.clone(), surplus.to).await;
            self.retire(&mut guard, Error::OwnerChanged);
            self.shared.read(handed)?;
            surplus.games -= 1;
        }
        Ok(())
    }

    /// A game on the clock would be paused, and a pinned one would lose what only memory holds.
    fn can_move(&self, live: &Live<G>) -> bool {
        let (game, now) = (&live.history.game, self.shared.clock.now());
        live.stage != Stage::Ended
            && !game.is_on_the_clock()
            && !game.is_pinned(now)
            && live.claimed_at.is_some_and(|claimed| now.since(claimed) >= SETTLED_AFTER)
    }
}
