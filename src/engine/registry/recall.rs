//! Answering the retry of a call that named no game, from the records that its alias leads to.
//! The game need not be loaded, nor be this server's.

use super::Registry;
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::engine::envelope::{Envelope, Location, MISSING, NO_SECRETS, decode};
use crate::engine::{Error, Game, IdempotencyKey, Secrets};
use crate::store::{Aliased, Key, Name};

/// A game as it was created, and what a call added to it.
pub struct Recalled<G: Game> {
    pub id: GameId,
    pub opening: G::Opening,
    pub secrets: Secrets,
    pub facts: Vec<G::Fact>,
}

impl<G: Game> Registry<G> {
    /// What an earlier attempt with `key` stored under `alias`, if one did. It made `records`
    /// records, beside any creation.
    pub async fn recall(
        &self,
        alias: Name,
        key: &IdempotencyKey,
        records: u32,
    ) -> Result<Option<Recalled<G>>, Error> {
        let resolved = self.shared.read(self.shared.store.resolve(&[alias]).await)?;
        let Some(aliased) = resolved.into_iter().flatten().next() else { return Ok(None) };
        let Aliased::Record { id, key: game, number } = aliased else {
            return Err(Error::GameNotFound);
        };
        let Envelope { fact, key: made_by, secrets, .. } =
            self.envelopes(id, game, 1, 1).await?.remove(0);
        let later = if number == 1 {
            Vec::new()
        } else {
            self.envelopes(id, game, number, records).await?
        };
        if later.first().map_or(made_by, |first| first.key) != Some(*key) {
            return Err(Error::RequestIdReused);
        }
        let facts = later.iter().map(|envelope| decode(&envelope.fact));
        Ok(Some(Recalled {
            id,
            opening: decode(&fact)?,
            secrets: secrets.ok_or(NO_SECRETS)?,
            facts: facts.collect::<Result<_, _>>()?,
        }))
    }

    /// Record `first`, and up to `count` in all.
    async fn envelopes(
        &self,
        game: GameId,
        key: Key,
        first: u32,
        count: u32,
    ) -> Result<Vec<Envelope>, Error> {
        let reading = self.shared.store.read(key, first.saturating_sub(1), count.max(1));
        let records = self.shared.read(reading.await)?;
        if records.is_empty() {
            // It may have been deleted this instant.
            self.find(game).await?;
            return Err(MISSING.into());
        }
        let unseal = |(number, record)| Envelope::unseal(Location { game, number }, record);
        Ok((first..).zip(&records).map(unseal).collect::<Result<_, Corrupt>>()?)
    }
}
