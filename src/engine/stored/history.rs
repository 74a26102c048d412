//! A game and its stored records: building the one from the other.

use prost::Message;

use super::envelope::stored::HintBlock;
use super::envelope::{Checkpoint, Envelope, Location, NO_SECRETS, decode};
use super::hints::Hints;
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::time::Time;
use crate::engine::{Game, IdempotencyKey, Notice, Secrets, Stage};
use crate::store::{Entry, Header, Record};

/// A game and all that is stored about it, as of record `number`.
pub struct History<G: Game> {
    pub id: GameId,
    pub game: G,
    pub secrets: Secrets,
    pub hints: Hints,
    pub number: u32,
    /// When somebody last looked at the game, if that is known.
    pub attended: Option<Time>,
}

impl<G: Game> History<G> {
    pub fn begin(
        id: GameId,
        first_fact: G::FirstFact,
        secrets: Secrets,
        key: Option<IdempotencyKey>,
    ) -> Result<Self, Corrupt> {
        let game = G::from_first_fact(id, first_fact, &secrets)?;
        let mut hints = Hints::after(0, &secrets);
        hints.add(1, key.as_ref());
        Ok(Self { id, game, secrets, hints, number: 1, attended: None })
    }

    pub fn from_first(id: GameId, first: &Record) -> Result<Self, Corrupt> {
        Self::from_envelope(id, Envelope::unseal(Location { game: id, number: 1 }, first)?)
    }

    pub(in crate::engine) fn from_envelope(id: GameId, first: Envelope) -> Result<Self, Corrupt> {
        let Envelope { fact, key, secrets, .. } = first;
        Self::begin(id, decode(&fact)?, secrets.ok_or(NO_SECRETS)?, key)
    }

    pub fn from_checkpoint(
        id: GameId,
        &Record { number, ref body }: &Record,
    ) -> Result<Self, Corrupt> {
        let Checkpoint { state, secrets } =
            Checkpoint::unseal(Location { game: id, number }, body)?;
        let game = G::from_state(id, decode(&state)?, &secrets)?;
        let hints = Hints::after(number, &secrets);
        Ok(Self { id, game, secrets, hints, number, attended: None })
    }

    pub fn replay(&mut self, stored: &Record) -> Result<(), Corrupt> {
        let next = Location { game: self.id, number: self.number.saturating_add(1) };
        let Envelope { fact, key, attended, .. } = Envelope::unseal(next, stored)?;
        self.game.replay(decode(&fact)?)?;
        self.attended = attended;
        self.advance(key);
        Ok(())
    }

    /// The next records, for facts that the game has already applied.
    pub(in crate::engine) fn seal(
        &mut self,
        facts: Vec<(Vec<u8>, Option<IdempotencyKey>)>,
        attended: Option<Time>,
    ) -> Vec<Vec<u8>> {
        let seal = |(fact, key)| {
            let hints = self.advance(key);
            let location = Location { game: self.id, number: self.number };
            Envelope { fact, key, secrets: None, attended, hints }.seal(location)
        };
        facts.into_iter().map(seal).collect()
    }

    pub(in crate::engine) fn header(&self, now: Time) -> Header {
        let summary = Location::summary_of(self.id).seal(&self.game.summary(now));
        Header { status: self.game.status(), summary }
    }

    pub(in crate::engine) fn entry(&self, stage: Stage, now: Time) -> Entry {
        Notice::reached(self.id, stage, &self.game, self.game.time().unwrap_or(now))
    }

    /// The feed's entries for a game that is new.
    pub(in crate::engine) fn first_entries(&self, now: Time) -> Vec<Entry> {
        let later = Some(self.game.stage()).filter(|&stage| stage != Stage::Created);
        [Stage::Created].into_iter().chain(later).map(|stage| self.entry(stage, now)).collect()
    }

    fn advance(&mut self, key: Option<IdempotencyKey>) -> Option<HintBlock> {
        self.number = self.number.saturating_add(1);
        self.hints.add(self.number, key.as_ref())
    }

    pub(in crate::engine) fn checkpoint(&self) -> Vec<u8> {
        let checkpoint =
            Checkpoint { state: self.game.state().encode_to_vec(), secrets: self.secrets.clone() };
        checkpoint.seal(Location { game: self.id, number: self.number })
    }
}
