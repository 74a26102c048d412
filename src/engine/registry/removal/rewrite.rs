//! The one change to bytes that a game has already stored: taking a user out of them.

use std::sync::Arc;

use prost::Message;

use crate::common::corrupt::Corrupt;
use crate::engine::memory::live::Live;
use crate::engine::memory::slot::SlotGuard;
use crate::engine::registry::slots::Registry;
use crate::engine::stored::envelope::{Envelope, Location, MISSING, decode};
use crate::engine::stored::history::History;
use crate::engine::{Error, Game, Mentions, Notice};
use crate::store::{Erasure, Name, Record, Rewrite, Summaries};

const PAGE: u32 = 250;

/// A record's number, and what it holds.
type Numbered = (u32, Envelope);

impl<G: Game> Registry<G> {
    /// Ends the user's hosting of the locked game. Given their `tag`, it also takes their id and
    /// name out of the game, and the game gives the tag up. All of that is one write.
    ///
    /// The checkpoint is made from memory, so the game must not be ahead of its last record, as one
    /// on the server's clock can be.
    pub(super) async fn rewrite(
        self: &Arc<Self>,
        mut guard: SlotGuard<G>,
        user: &str,
        tag: Option<Name>,
    ) -> Result<(), Error> {
        let (games, user) = (Arc::clone(self), user.to_owned());
        let rewriting = async move {
            let (shared, began) = (&games.shared, games.shared.clock.now());
            let live = guard.loaded()?;
            let (id, key) = (live.history.id, live.claim.key);
            let mut first = games.envelopes(id, key, 1, 1).await?.remove(0);
            let (mut later, erasure) = match tag {
                Some(tag) => {
                    let summaries = shared.read(shared.store.summaries(key).await)?;
                    (games.introductions(live).await?, Some(Erasure { summaries, tag }))
                }
                None => (Vec::new(), None),
            };

            // As in a commit, the game is out of its slot from its change until the store has that.
            let mut live =
                guard.live.take().ok_or_else(|| Error::bug("a game to rewrite is not loaded"))?;
            let history = &mut live.history;
            let forget = |Erasure { summaries, tag }| {
                let summaries = forget(history, &user, &mut first, &mut later, summaries)?;
                Ok::<_, Corrupt>(Erasure { summaries, tag })
            };
            let erasure = erasure.map(forget).transpose()?;
            if history.secrets.host.as_deref() == Some(&user) {
                history.secrets.dismiss_host(&shared.random);
            }
            first.secrets = Some(history.secrets.clone());
            let seal = |(number, envelope): Numbered| Record {
                number,
                body: envelope.seal(Location { game: id, number }),
            };
            let records = [(1, first)].into_iter().chain(later).map(seal).collect();
            let (last, checkpoint) = (history.number, history.checkpoint());
            let rewrite = Rewrite { claim: live.claim.clone(), last, records, checkpoint, erasure };
            // The updates in memory may name the user, so watchers who lack them read the store.
            // They are dropped first, since a write that fails may have taken effect.
            guard.slot.watchers.restart(last);
            let written = shared.health.write(shared.store.rewrite(rewrite)).await;
            written.inspect_err(|_| games.arm(&mut guard))?;
            games.report_stall(&mut live.history.game, began);
            guard.live = Some(live);
            games.arm(&mut guard);
            Ok(())
        };
        self.shared.run_to_completion(rewriting).await
    }

    /// The records after the first that name a person.
    async fn introductions(&self, live: &mut Live<G>) -> Result<Vec<Numbered>, Error> {
        let (id, last) = (live.history.id, live.history.number);
        let (mut found, mut read) = (Vec::new(), 1);
        while read < last && found.len() < live.history.game.introductions() {
            for envelope in self.envelopes(id, live.claim.key, read + 1, PAGE).await? {
                read += 1;
                if G::is_introduction(&decode(&envelope.fact)?) {
                    found.push((read, envelope));
                }
            }
        }
        Ok(found)
    }
}

/// Takes the user out of the game and of these records, and gives the summaries without them.
/// `later` keeps only the records that this changed.
fn forget<G: Game>(
    history: &mut History<G>,
    user: &str,
    first: &mut Envelope,
    later: &mut Vec<Numbered>,
    Summaries { header, entries }: Summaries,
) -> Result<Summaries, Corrupt> {
    let location = Location::summary_of(history.id);
    let notices: Vec<_> =
        entries.iter().map(|(_, body)| Notice::unseal(body)).collect::<Result<_, _>>()?;
    let summaries = notices.iter().map(Notice::summary::<G>).chain([location.unseal(&header)]);
    let mut mentions = Mentions::<G> {
        first_fact: decode(&first.fact)?,
        facts: later.iter().map(|(_, it)| decode(&it.fact)).collect::<Result<_, _>>()?,
        summaries: summaries.collect::<Result<_, _>>()?,
    };
    history.secrets.forgotten.extend(history.game.player_of(user));
    history.game.forget(user, &mut mentions);

    let Mentions { first_fact, facts, mut summaries } = mentions;
    first.fact = first_fact.encode_to_vec();
    let mut facts = facts.iter().map(Message::encode_to_vec);
    later.retain_mut(|(_, envelope)| {
        let changed = facts.next().filter(|fact| *fact != envelope.fact);
        changed.map(|fact| envelope.fact = fact).is_some()
    });
    let header = location.seal(&summaries.pop().ok_or(MISSING)?);
    let bodies = notices.into_iter().zip(summaries).map(|(notice, it)| notice.seal_with(&it));
    let entries = entries.iter().map(|(position, _)| *position).zip(bodies).collect();
    Ok(Summaries { header, entries })
}
