//! Loading a game into its slot, under the slot's lock.

use std::sync::Arc;

use tokio::time::Instant;

use super::Registry;
use super::slots::Purpose;
use crate::common::budget::{Account, Permit};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::metrics::{GaugeGuard, KindLabel};
use crate::common::task;
use crate::common::time::Time;
use crate::engine::memory::live::{CHECKPOINT_EVERY, Live};
use crate::engine::memory::slot::SlotGuard;
use crate::engine::stored::envelope::MISSING;
use crate::engine::stored::history::History;
use crate::engine::{Error, Game};
use crate::store::{Claim, Found, Key, StoreError};

impl<G: Game> Registry<G> {
    pub(in crate::engine) async fn load(
        self: &Arc<Self>,
        guard: &mut SlotGuard<G>,
        purpose: Purpose,
        caller: Option<Account>,
    ) -> Result<(), Error> {
        if let Some(cause) = guard.corrupt {
            return Err(cause.into());
        }
        if let Some(secrets) = &guard.crowded_out {
            self.ensure_memory(secrets.payer(caller), purpose)?;
        }
        let (id, began) = (guard.slot.id, self.shared.clock.now());
        match self.fetch(id).await {
            // The previous claim has expired, so another server may have changed the game. Its
            // watchers must resume, and not be carried over.
            Ok(_) if guard.has_expired() => Err(self.retire(guard, Error::OwnerChanged)),
            Ok((_, history)) if history.number < guard.confirmed => {
                tracing::error!(game = %id, "the store has lost records that it had confirmed");
                Err(self.retire(guard, Error::StoreUnavailable))
            }
            Ok((claim, mut history)) => {
                // Only the loaded game says whose account pays for its memory.
                let payer = history.secrets.payer(caller);
                // A watched game is only being reloaded after a failed change, and its watchers
                // must not lose it to the memory limit.
                if !guard.slot.watchers.is_watched() {
                    guard.crowded_out = Some(Box::new(history.secrets.clone()));
                    self.ensure_memory(payer, purpose)?;
                }
                history.game.loaded();
                self.report_stall(&mut history.game, began);
                let memory = self.memory.overdraw(payer, Live::bytes(&history));
                self.install(guard, claim, history, memory, None);
                Ok(())
            }
            Err(error @ (Error::GameNotFound | Error::NotOwner(_))) => {
                Err(self.retire(guard, error))
            }
            Err(Error::Corrupt(cause)) => {
                tracing::error!(game = %id, %cause, "a game cannot be loaded");
                guard.corrupt = Some(cause);
                guard.slot.watchers.end(cause.into());
                Err(cause.into())
            }
            Err(transient) => Err(transient),
        }
    }

    pub(super) fn install(
        self: &Arc<Self>,
        guard: &mut SlotGuard<G>,
        claim: Claim,
        mut history: History<G>,
        memory: Permit,
        stored_due: Option<Option<Time>>,
    ) {
        history.game.installed(&mut guard.kept, self.shared.clock.now());
        guard.slot.watchers.restart(history.number);
        guard.confirmed = history.number;
        guard.claim = Some(claim.clone());
        let adopted = || self.adoptions.since(guard.slot.id, self.shared.clock.now());
        let live = Box::new(Live {
            stage: history.game.stage(),
            was_on_the_clock: history.game.is_on_the_clock(),
            history,
            claimed_at: claim.is_shared().then(adopted),
            claim,
            stored_due,
            paced_until: Instant::now(),
            resting: false,
            written: None,
            streak: 0,
            permitted_bytes: memory.amount(),
            memory,
            clock: None,
            _gauge: GaugeGuard::new(
                &self.shared.metrics.games_in_memory.get_or_create(&KindLabel { kind: G::NAME }),
            ),
        });
        guard.crowded_out = None;
        guard.live = Some(live);
        self.arm(guard);
    }

    /// Makes a game this server's. Whoever loses a race for it looks again, to learn who won.
    pub(super) async fn claim(&self, id: GameId) -> Result<(Claim, Found), Error> {
        for _ in 0..2 {
            let found = self.find(id).await?;
            if let Some(owner) = found.owner {
                return Err(Error::NotOwner(owner));
            }
            match self.shared.store.claim(found.key).await {
                Err(StoreError::Conflict) => {}
                claimed => return Ok((self.shared.read(claimed)?, found)),
            }
        }
        Err(Error::OwnerChanged)
    }

    async fn fetch(&self, id: GameId) -> Result<(Claim, History<G>), Error> {
        let (claim, found) = self.claim(id).await?;
        let history = self.catch_up(found, id, None).await?;
        if claim.has_expired() { Err(Error::OwnerChanged) } else { Ok((claim, history)) }
    }

    pub(in crate::engine) async fn find(&self, id: GameId) -> Result<Found, Error> {
        self.shared.read(self.shared.store.find(id, G::KIND).await)?.ok_or(Error::GameNotFound)
    }

    /// The game as of its last record, from its checkpoint or else from `so_far`.
    pub(in crate::engine) async fn catch_up(
        &self,
        Found { key, known_number, checkpoint, .. }: Found,
        id: GameId,
        so_far: Option<History<G>>,
    ) -> Result<History<G>, Error> {
        // The records are the truth. A checkpoint that cannot be read only makes loading longer.
        let restored = checkpoint.and_then(|checkpoint| {
            History::from_checkpoint(id, &checkpoint)
                .inspect_err(
                    |cause| tracing::warn!(game = %id, %cause, "a checkpoint cannot be read"),
                )
                .ok()
        });
        let mut history = self.replay_from(key, id, restored.or(so_far), |_| true).await?;
        if history.game.needs_every_record() {
            history = self.replay_from(key, id, None, |_| true).await?;
        }
        if history.number < known_number { Err(MISSING.into()) } else { Ok(history) }
    }

    /// Replays the records after `history`, for as long as there are any and `goes_on` holds.
    pub(in crate::engine) async fn replay_from(
        &self,
        key: Key,
        id: GameId,
        mut history: Option<History<G>>,
        goes_on: fn(&G) -> bool,
    ) -> Result<History<G>, Error> {
        loop {
            // Each page starts with the last record already replayed, to check that it is stored.
            let last = history.as_ref().map_or(1, |history| history.number);
            let reading = self.shared.store.read(key, last.saturating_sub(1), CHECKPOINT_EVERY + 1);
            let page = self.shared.read(reading.await)?;
            let replay = move || -> Result<History<G>, Corrupt> {
                let (first, later) =
                    page.split_first().filter(|(first, _)| first.number == last).ok_or(MISSING)?;
                let mut history = history.map_or_else(|| History::from_first(id, first), Ok)?;
                let mut later = later.iter();
                while let Some(record) = later.next().filter(|_| goes_on(&history.game)) {
                    history.replay(record)?;
                }
                Ok(history)
            };
            let so_far = task::blocking(replay).await??;
            if so_far.number - last < CHECKPOINT_EVERY {
                return Ok(so_far);
            }
            history = Some(so_far);
        }
    }
}
