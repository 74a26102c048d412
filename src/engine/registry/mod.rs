//! The games of one kind that are in memory, each behind a lock of its own.
//!
//! No map guard is held across an await, and no lock is shared between games.

mod alarm;
mod commit;
mod create;
mod list;
mod load;
mod upkeep;

use std::sync::Arc;

use dashmap::DashMap;
use tokio::time::Instant;

pub use self::commit::{Call, Grant};
pub use self::create::{Created, Creator};
pub use self::list::PageRequest;
use super::clock::Moment;
use super::live::{self, Live};
use super::memory::Memory;
use super::shared::Shared;
use super::slot::{Slot, SlotGuard};
use super::watchers::Cursor;
use super::{Error, Game};
use crate::codec::record::{self, Secrets};
use crate::metrics::Counted;
use crate::store::{GameId, Key, Record};

pub struct Registry<G: Game> {
    pub(super) shared: Arc<Shared>,
    slots: DashMap<GameId, Arc<Slot<G>>>,
    memory: Memory,
}

impl<G: Game> Registry<G> {
    pub(super) fn new(shared: Arc<Shared>, max_bytes: usize) -> Arc<Self> {
        Arc::new(Self { shared, slots: DashMap::new(), memory: Memory::new(max_bytes) })
    }

    /// Looks at a game as it stands.
    pub async fn read<T>(
        self: &Arc<Self>,
        id: GameId,
        look: impl FnOnce(&G, &Secrets) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut guard = self.lock_loaded(id).await?;
        let history = &guard.loaded()?.history;
        look(&history.game, &history.secrets)
    }

    /// Looks at a game, and gives a cursor over all that happens to it from that instant.
    pub(super) async fn follow<T>(
        self: &Arc<Self>,
        id: GameId,
        look: impl FnOnce(&Live<G>) -> Result<T, Error>,
    ) -> Result<(T, Cursor<G>), Error> {
        let mut guard = self.lock_loaded(id).await?;
        let seen = look(guard.loaded()?)?;
        let cursor = guard.slot.watchers.cursor(Counted::new(&self.shared.metrics.watchers));
        // Stopping ends the feeds that it finds, and this one may have come too late for that.
        self.shared.check_running()?;
        Ok((seen, cursor))
    }

    /// The facts of the `count` records after `after`, which are known to exist, or of as many as
    /// reach `max_bytes`. Each is decoded when asked for, so a damaged one spoils none before it.
    pub(super) async fn facts<M: prost::Message + Default>(
        &self,
        id: GameId,
        key: Key,
        after: u32,
        mut count: u32,
        max_bytes: usize,
    ) -> Result<impl Iterator<Item = Result<M, Error>> + use<G, M>, Error> {
        let mut records = self.shared.read(self.shared.store.read(key, after, count).await)?;
        let mut bytes = 0;
        let reaches_limit = |record: &Record| {
            bytes += record.body.len();
            bytes >= max_bytes
        };
        if let Some(last) = records.iter().position(reaches_limit) {
            records.truncate(last + 1);
            count = records.len().try_into().unwrap_or(count);
        }
        let mut records = records.into_iter();
        Ok((1..=count).map(move |offset| {
            let stored = records.next().ok_or(live::MISSING);
            let fact = stored.and_then(|stored| {
                record::decode(&live::unseal(id, after + offset, &stored)?.fact)
            });
            Ok(fact.inspect_err(
                |cause| tracing::error!(game = %id, %cause, "a record cannot be read"),
            )?)
        }))
    }

    async fn fact<M: prost::Message + Default>(
        &self,
        id: GameId,
        key: Key,
        number: u32,
    ) -> Result<M, Error> {
        self.facts(id, key, number.saturating_sub(1), 1, usize::MAX)
            .await?
            .next()
            .ok_or(live::MISSING)?
    }

    /// Ends every stream and every alarm. New ones see that the server is stopping.
    pub(super) fn stop(&self) {
        for slot in self.all_slots() {
            slot.watchers.end(Error::ShuttingDown);
            slot.poke.notify_one();
        }
    }

    /// Takes a game's lock, whether or not the game is loaded or even exists.
    async fn lock(&self, id: GameId) -> Result<SlotGuard<G>, Error> {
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

    /// Nothing is answered or shown from a game that may have moved on at another server.
    fn unless_expired(&self, mut guard: SlotGuard<G>) -> Option<SlotGuard<G>> {
        if guard.has_expired() {
            self.retire(&mut guard, Error::OwnerChanged);
            return None;
        }
        Some(guard)
    }

    async fn lock_loaded(self: &Arc<Self>, id: GameId) -> Result<SlotGuard<G>, Error> {
        let mut guard = self.lock(id).await?;
        if guard.live.is_none() {
            // Loading is rare, and its state would make every call's future larger.
            Box::pin(self.load(&mut guard)).await?;
        }
        guard.used = Instant::now();
        Ok(guard)
    }

    /// Takes a slot out of the registry for good. Any watchers get `error`.
    fn retire(&self, guard: &mut SlotGuard<G>, error: Error) -> Error {
        guard.dead = true;
        guard.live = None;
        if let Some(alarm) = guard.alarm.take() {
            alarm.task.abort();
        }
        guard.slot.watchers.end(error.clone());
        self.slots.remove(&guard.slot.id);
        error
    }

    fn all_slots(&self) -> Vec<Arc<Slot<G>>> {
        self.slots.iter().map(|slot| Arc::clone(&slot)).collect()
    }

    fn moment(&self, guard: &SlotGuard<G>) -> Moment {
        let taken = guard.live.as_ref().and_then(|live| live.claimed_at);
        Moment {
            time: self.shared.clock.now(),
            instant: Instant::now(),
            up_since: self
                .shared
                .up_since
                .borrow()
                .map(|up| claimed_at.map_or(up, |claimed_at| claimed_at.max(up))),
            watched: guard.slot.watchers.is_watched(),
        }
    }
}
