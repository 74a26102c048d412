//! Finding a game's slot, and taking its lock.

use std::sync::{Arc, Mutex};

use dashmap::DashMap;
use tokio::time::Instant;

use crate::common::budget::{Account, Budget, Limit};
use crate::common::ids::GameId;
use crate::engine::memory::adoption::Adoptions;
use crate::engine::memory::live::Live;
use crate::engine::memory::slot::{Slot, SlotGuard};
use crate::engine::random::KeyedHasher;
use crate::engine::{Actor, Authorizer, Call, Error, Game, Grant, Moment, Shared};
use crate::store::Claim;

/// A fixed number, so that the order of the slots does not depend on how many cores there are.
const SHARDS: usize = 128;

pub(super) const GAME_MEMORY: Limit =
    Limit { name: "game_memory", message: "too many games are in play" };

/// Why a game is coming into memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Purpose {
    /// A caller acts in the game, or creates it on the server's clock.
    Play,
    /// A caller reads the game or begins to watch it.
    Look,
    /// The game is new, or a bot or a timer is due.
    Wait,
    /// A user is being banned or forgotten.
    Remove,
}

pub struct Registry<G: Game> {
    pub shared: Arc<Shared>,
    pub(in crate::engine) slots: DashMap<GameId, Arc<Slot<G>>, KeyedHasher>,
    pub(super) memory: Budget,
    /// When the next scan for games to evict may begin: by whether the caller is trusted, and then
    /// by purpose.
    pub(super) next_scans: [[Mutex<Instant>; 3]; 2],
    pub(in crate::engine) adoptions: Adoptions,
}

impl<G: Game> Registry<G> {
    pub(in crate::engine) fn new(shared: Arc<Shared>, max_bytes: usize) -> Arc<Self> {
        let memory = shared.budget(&GAME_MEMORY, max_bytes);
        let next_scans = [(); 2].map(|()| [(); 3].map(|()| Instant::now().into()));
        Arc::new(Self {
            slots: DashMap::with_hasher_and_shard_amount(shared.random.hasher(), SHARDS),
            shared,
            memory,
            next_scans,
            adoptions: Adoptions::default(),
        })
    }

    /// Takes a game's lock, whether or not the game is loaded or even exists.
    pub(in crate::engine) async fn lock(&self, id: GameId) -> Result<SlotGuard<G>, Error> {
        loop {
            self.shared.check_running()?;
            let known = self.slots.get(&id).map(|slot| Arc::clone(&slot));
            let slot = known.unwrap_or_else(|| {
                Arc::clone(&self.slots.entry(id).or_insert_with(|| Slot::new(id)))
            });
            if let Some(guard) = slot.lock().await.and_then(|guard| self.unless_expired(guard)) {
                return Ok(guard);
            }
        }
    }

    /// Retires the slot if its claim has expired, since the game may have changed at another
    /// server.
    pub(in crate::engine) fn unless_expired(
        &self,
        mut guard: SlotGuard<G>,
    ) -> Option<SlotGuard<G>> {
        if guard.has_expired() {
            self.retire(&mut guard, Error::OwnerChanged);
            return None;
        }
        Some(guard)
    }

    /// Takes a game's lock, and loads the game if it is not in memory.
    pub(super) async fn lock_loaded(
        self: &Arc<Self>,
        id: GameId,
        purpose: Purpose,
        caller: Option<Account>,
    ) -> Result<SlotGuard<G>, Error> {
        let mut guard = self.lock(id).await?;
        if guard.live.is_none() {
            // Loading is rare, and its state would make every call's future larger.
            Box::pin(self.load(&mut guard, purpose, caller)).await?;
        }
        // Another server may have taken this one for dead and changed the game. Memory is used only
        // once the store has confirmed the claim.
        if let Some(confirmation) = guard.claim.as_ref().and_then(Claim::confirmation)
            && !Box::pin(confirmation).await
        {
            return Err(Error::StoreUnavailable);
        }
        guard.used = Instant::now();
        Ok(guard)
    }

    /// As `lock_loaded`, for a caller, who must be authorized. It wakes a game that was resting.
    pub(super) async fn lock_authorized(
        self: &Arc<Self>,
        Call { game, authorizer, sender, .. }: &Call<impl Authorizer>,
        purpose: Purpose,
    ) -> Result<(SlotGuard<G>, (Grant, Actor)), Error> {
        let mut guard = self
            .lock_loaded(game.ok_or(Error::GameNotFound)?, purpose, Some(sender.account))
            .await?;
        let Live { history, resting, .. } = guard.loaded()?;
        let authorized = authorizer.authorize(&history.secrets, &history.game)?;
        if history.secrets.creator != Account::Trusted {
            history.attended = Some(self.shared.clock.now());
            if std::mem::take(resting) {
                self.arm(&mut guard);
            }
        }
        Ok((guard, authorized))
    }

    /// Takes a slot out of the registry for good. Any watchers get `error`.
    pub(in crate::engine) fn retire(&self, guard: &mut SlotGuard<G>, error: Error) -> Error {
        guard.dead = true;
        guard.live = None;
        if let Some(alarm) = guard.alarm.take() {
            alarm.task.abort();
        }
        guard.slot.watchers.end(error.clone());
        self.slots.remove(&guard.slot.id);
        error
    }

    pub(in crate::engine) fn all_slots(&self) -> Vec<Arc<Slot<G>>> {
        self.slots.iter().map(|slot| Arc::clone(&slot)).collect()
    }

    pub(in crate::engine) fn moment(&self, guard: &SlotGuard<G>) -> Moment {
        let claimed_at = guard.live.as_ref().and_then(|live| live.claimed_at);
        Moment {
            time: self.shared.clock.now(),
            instant: Instant::now(),
            up_since: self
                .shared
                .health
                .up_since
                .borrow()
                .map(|up| claimed_at.map_or(up, |claimed_at| claimed_at.max(up))),
            watched: guard.slot.watchers.is_watched(),
        }
    }
}
