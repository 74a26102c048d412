//! Reading a game's history from the store.

use super::Registry;
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::task;
use crate::engine::envelope::MISSING;
use crate::engine::history::History;
use crate::engine::live::CHECKPOINT_EVERY;
use crate::engine::{Error, Game};
use crate::store::{Found, Key};

impl<G: Game> Registry<G> {
    pub(super) async fn find(&self, id: GameId) -> Result<Found, Error> {
        self.shared.read(self.shared.store.find(id, G::KIND).await)?.ok_or(Error::GameNotFound)
    }

    /// The game as of its last record, from its checkpoint or else from `so_far`.
    pub(super) async fn catch_up(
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
        let history = self.replay_from(key, id, restored.or(so_far), |_| true).await?;
        if history.number < known_number { Err(MISSING.into()) } else { Ok(history) }
    }

    /// Takes in the later records for as long as there are any and `goes_on`.
    pub(super) async fn replay_from(
        &self,
        key: Key,
        id: GameId,
        mut history: Option<History<G>>,
        goes_on: fn(&G) -> bool,
    ) -> Result<History<G>, Error> {
        loop {
            // Each page starts with the last record already taken in, to see that it is there.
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
