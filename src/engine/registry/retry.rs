//! Finding the record that an earlier attempt at a call made in a loaded game.

use super::Registry;
use crate::common::budget::Account;
use crate::common::ids::GameId;
use crate::engine::memory::live::Live;
use crate::engine::stored::envelope::{Envelope, Location, decode, log_damage};
use crate::engine::stored::hints::{BLOCK, Hints};
use crate::engine::{Error, Game, IdempotencyKey};
use crate::store::{Key, Record};

impl<G: Game> Live<G> {
    /// Whether a record may have been made with `key`. If not, the call is new, and the store need
    /// not be asked.
    pub(super) fn may_have_seen(&mut self, key: &IdempotencyKey) -> bool {
        let hints = &mut self.history.hints;
        hints.last_unread().is_some() || !hints.search(key).is_empty()
    }
}

impl<G: Game> Registry<G> {
    /// The fact that an earlier attempt with `key` made, if one did.
    pub(super) async fn first_attempt(
        &self,
        live: &mut Live<G>,
        key: &IdempotencyKey,
    ) -> Result<Option<G::Fact>, Error> {
        let (game, stored) = (live.history.id, live.claim.key);
        self.read_hints(game, stored, &mut live.history.hints).await?;
        live.memory.resize(Live::bytes(&live.history));
        for number in live.history.hints.search(key) {
            let envelope = self.envelopes(game, stored, number, 1).await?.remove(0);
            match envelope.key.filter(|earlier| earlier.has_id_of(key)) {
                // A record of an earlier release does not say whether a guest made it. Its answer
                // may hold a back end's tokens, so a guest is not given it.
                Some(IdempotencyKey { trusted: None, .. })
                    if key.trusted == Some(false)
                        && live.history.secrets.creator == Account::Trusted =>
                {
                    return Err(Error::RequestIdReused);
                }
                Some(earlier) if earlier.fingerprint == key.fingerprint => {
                    return Ok(Some(decode(&envelope.fact)?));
                }
                Some(_) => return Err(Error::RequestIdReused),
                None => {}
            }
        }
        Ok(None)
    }

    /// Reads the hints from before the checkpoint, newest first. Where no block of them is stored,
    /// they come from the records themselves.
    async fn read_hints(&self, game: GameId, stored: Key, hints: &mut Hints) -> Result<(), Error> {
        while let Some(last) = hints.last_unread() {
            let mut newest = self.intact(game, stored, last - 1, 1).await?;
            if let Some(block) = newest.next().and_then(|(_, envelope)| envelope.hints) {
                hints.read_block(&block);
            } else {
                let after = (last - 1) / BLOCK * BLOCK;
                let records = self.intact(game, stored, after, last - after).await?;
                hints.read_keys(after, records.filter_map(|(n, record)| Some((n, record.key?))));
            }
        }
        Ok(())
    }

    /// Reads `count` records and leaves out the damaged ones, so that damage from before the
    /// checkpoint does not stop the game.
    async fn intact(
        &self,
        game: GameId,
        stored: Key,
        after: u32,
        count: u32,
    ) -> Result<impl Iterator<Item = (u32, Envelope)> + use<G>, Error> {
        let (mut records, mut ranges) = (Vec::new(), vec![(after, count)]);
        while let Some((after, count)) = ranges.pop() {
            match self.shared.read(self.shared.store.read(stored, after, count).await) {
                // Damage fails a whole read, so each half is tried alone.
                Err(Error::Corrupt(_)) if count > 1 => {
                    ranges.extend([(after, count / 2), (after + count / 2, count - count / 2)]);
                }
                Err(Error::Corrupt(_)) => {}
                page => records.extend(page?.into_iter().filter(|it| it.number <= after + count)),
            }
        }
        let unseal = move |record: Record| {
            let envelope = Envelope::unseal(Location { game, number: record.number }, &record)
                .inspect_err(|cause| log_damage(game, cause));
            Some((record.number, envelope.ok()?))
        };
        Ok(records.into_iter().filter_map(unseal))
    }
}
