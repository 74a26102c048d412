//! Answering the retry of a call that named no game, from the records that its alias leads to.
//! The game need not be loaded, nor be this server's.

use super::Registry;
use crate::common::budget::Account;
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::engine::stored::envelope::{
    Envelope, Location, MISSING, NO_SECRETS, decode, log_damage,
};
use crate::engine::{Error, Game, IdempotencyKey, Secrets, tags};
use crate::store::{Aliased, Key, Name};

/// A game as it was created, and what a call added to it.
pub struct Recalled<G: Game> {
    pub id: GameId,
    pub first_fact: G::FirstFact,
    pub secrets: Secrets,
    pub facts: Vec<G::Fact>,
}

impl<G: Game> Registry<G> {
    /// What an earlier attempt with `key` stored under `alias`, if there was one. `records` is how
    /// many records such an attempt makes, not counting the one that creates a game.
    pub async fn recall(
        &self,
        alias: Name,
        key: &IdempotencyKey,
        records: u32,
    ) -> Result<Option<Recalled<G>>, Error> {
        let names = Vec::from_iter(tags::attempts::<G>(alias, key));
        let mut resolved = self.shared.read(self.shared.store.resolve(&names).await)?.into_iter();
        let (own, old) = (resolved.next().flatten(), resolved.next().flatten());
        let (id, game, number) = match (own, old) {
            (Some(Aliased::Record { id, key, number }), _)
            | (None, Some(Aliased::Record { id, key, number })) => (id, key, number),
            (Some(Aliased::Deleted), _) => return Err(Error::GameNotFound),
            (None, _) => return Ok(None),
        };
        let Envelope { fact, key: made_by, secrets, .. } =
            self.envelopes(id, game, 1, 1).await?.remove(0);
        let secrets = secrets.ok_or(NO_SECRETS)?;
        match (key.trusted, secrets.creator) {
            (Some(false), Account::Trusted) => return Ok(None),
            (Some(true), Account::Guest(_)) => return Err(Error::RequestIdReused),
            _ => {}
        }
        let later = if number == 1 {
            Vec::new()
        } else {
            self.envelopes(id, game, number, records).await?
        };
        let made_by = later.first().map_or(made_by, |first| first.key);
        if made_by.is_none_or(|earlier| earlier.fingerprint != key.fingerprint) {
            return Err(Error::RequestIdReused);
        }
        let facts = later.iter().map(|envelope| decode(&envelope.fact));
        Ok(Some(Recalled {
            id,
            first_fact: decode(&fact)?,
            secrets,
            facts: facts.collect::<Result<_, _>>()?,
        }))
    }

    /// Up to `count` records from number `first` on. There is at least one.
    pub(in crate::engine) async fn envelopes(
        &self,
        game: GameId,
        key: Key,
        first: u32,
        count: u32,
    ) -> Result<Vec<Envelope>, Error> {
        let reading = self.shared.store.read(key, first.saturating_sub(1), count.max(1));
        let records = self.shared.read(reading.await)?;
        if records.is_empty() {
            // If the game has just been deleted, it is not found, and not damaged.
            self.find(game).await?;
            return Err(MISSING.into());
        }
        let unseal = |(number, record)| Envelope::unseal(Location { game, number }, record);
        let envelopes: Result<_, Corrupt> = (first..).zip(&records).map(unseal).collect();
        Ok(envelopes.inspect_err(|cause| log_damage(game, cause))?)
    }
}
