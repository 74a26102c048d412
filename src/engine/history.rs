//! Building a game from its stored records.

use prost::Message;

use super::envelope::{Checkpoint, Envelope, Location, NO_SECRETS, decode};
use super::retries::{IdempotencyKey, Retries};
use super::{Game, Secrets};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::time::Time;
use crate::store::Record;

/// A game and all that is stored about it, as of record `number`.
pub struct History<G: Game> {
    pub id: GameId,
    pub game: G,
    pub secrets: Secrets,
    pub retries: Retries,
    pub number: u32,
    /// When somebody last looked at the game, if that is known.
    pub attended: Option<Time>,
}

impl<G: Game> History<G> {
    pub fn begin(
        id: GameId,
        opening: G::Opening,
        secrets: Secrets,
        key: Option<IdempotencyKey>,
    ) -> Result<Self, Corrupt> {
        let game = G::from_opening(id, opening, &secrets)?;
        Ok(Self {
            id,
            game,
            secrets,
            retries: Retries(key.map(|key| (key, 1)).into_iter().collect()),
            number: 1,
            attended: None,
        })
    }

    pub fn from_first(id: GameId, first: &Record) -> Result<Self, Corrupt> {
        let Envelope { fact, key, secrets, .. } =
            Envelope::unseal(Location { game: id, number: 1 }, first)?;
        Self::begin(id, decode(&fact)?, secrets.ok_or(NO_SECRETS)?, key)
    }

    pub fn from_checkpoint(
        id: GameId,
        &Record { number, ref body }: &Record,
    ) -> Result<Self, Corrupt> {
        let Checkpoint { state, secrets, keys } =
            Checkpoint::unseal(Location { game: id, number }, body)?;
        let game = G::from_state(id, decode(&state)?, &secrets)?;
        Ok(Self { id, game, secrets, retries: Retries(keys), number, attended: None })
    }

    pub fn replay(&mut self, stored: &Record) -> Result<(), Corrupt> {
        let next = Location { game: self.id, number: self.number.saturating_add(1) };
        let Envelope { fact, key, attended, .. } = Envelope::unseal(next, stored)?;
        self.game.replay(decode(&fact)?)?;
        self.attended = attended;
        self.advance(key);
        Ok(())
    }

    pub(super) fn advance(&mut self, key: Option<IdempotencyKey>) -> Location {
        self.number = self.number.saturating_add(1);
        if let Some(key) = key {
            self.retries.remember(key, self.number, G::RECENT_REQUESTS);
        }
        Location { game: self.id, number: self.number }
    }

    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            state: self.game.state().encode_to_vec(),
            secrets: self.secrets.clone(),
            keys: self.retries.0.clone(),
        }
    }
}
