//! Creating a game, once however often the request is sent.

use std::sync::Arc;

use prost::Message;
use tokio::time::Instant;

use super::slots::Purpose;
use super::{Recalled, Registry};
use crate::common::budget::Account;
use crate::common::ids::GameId;
use crate::common::labels::Labels;
use crate::engine::memory::live::Live;
use crate::engine::shared::storage_rate::Priority;
use crate::engine::stored::envelope::{Envelope, Location};
use crate::engine::stored::history::History;
use crate::engine::{Actor, Error, Game, IdempotencyKey, Moment, Outbox, Secrets, Sender, tags};
use crate::store::{Alias, Effects, NewGame};

impl<G: Game> Registry<G> {
    /// Stores a new game, or gives the one that an earlier attempt with `key` stored.
    pub async fn create(
        self: &Arc<Self>,
        sender: &Sender,
        key: Option<IdempotencyKey>,
        secrets: Secrets,
        first_fact: impl FnOnce(GameId) -> G::FirstFact,
    ) -> Result<Recalled<G>, Error> {
        let alias = key.as_ref().map(tags::request::<G>);
        // The write below fails if an earlier attempt has the same alias. It would not notice one
        // that is stored under the request's old name, so that is looked up first.
        if let Some((alias, key)) = alias.zip(key)
            && tags::old_request::<G>(&key).is_some()
            && let Some(earlier) = self.recall(alias, &key, 0).await?
        {
            return Ok(earlier);
        }
        let id = GameId(self.shared.random.uuid());
        let first_fact = first_fact(id);
        let history = History::<G>::begin(id, first_fact.clone(), secrets.clone(), key)?;
        let users = Vec::from_iter(history.game.users().into_iter().map(str::to_owned));
        let users = Vec::from_iter(users.iter().map(String::as_str));
        let admit = || self.shared.admit(sender.user.as_deref(), &users);
        let storing = async {
            let mut out = Outbox::new(None, secrets.creator.into());
            out.effects.aliases.extend(alias.map(|alias| tags::answered(alias, 1)));
            out.effects.users = admit().await?;
            self.store_new(history, first_fact.encode_to_vec(), key, out).await
        };
        let error = match storing.await {
            Ok(()) => return Ok(Recalled { id, first_fact, secrets, facts: Vec::new() }),
            Err(error) => error,
        };
        // Neither a limit nor a ban may hide the game that an earlier attempt made.
        if let Error::LostRace | Error::LimitReached(_) | Error::UserBanned(_) = error
            && let Some((alias, key)) = alias.zip(key)
            && let Some(earlier) = self.recall(alias, &key, 0).await?
        {
            return Ok(earlier);
        }
        // The race may have been with a ban.
        if error == Error::LostRace {
            admit().await?;
        }
        Err(error)
    }

    /// Stores a new game with `effects` and its first command, all or none.
    pub async fn create_and_act(
        self: &Arc<Self>,
        secrets: Secrets,
        first_fact: impl FnOnce(GameId) -> G::FirstFact,
        effects: Effects,
        actor: Actor,
        command: G::Command,
    ) -> Result<G::Output, G::Error> {
        let id = GameId(self.shared.random.uuid());
        let first_fact = first_fact(id);
        let fact = first_fact.encode_to_vec();
        let mut history =
            History::<G>::begin(id, first_fact, secrets, None).map_err(Error::from)?;
        let time = self.shared.clock.now();
        let moment = Moment { time, instant: Instant::now(), up_since: Some(time), watched: false };
        let mut out = Outbox { effects, ..Outbox::new(None, actor) };
        let output = history.game.act(command, moment, &mut out)?;
        self.store_new(history, fact, None, out).await?;
        Ok(output)
    }

    /// `fact` and `key` are those of record 1, and `out` holds what follows it.
    async fn store_new(
        self: &Arc<Self>,
        mut history: History<G>,
        fact: Vec<u8>,
        key: Option<IdempotencyKey>,
        Outbox { facts, mut effects, .. }: Outbox<G>,
    ) -> Result<(), Error> {
        let (id, creator, now) = (history.id, history.secrets.creator, self.shared.clock.now());
        self.shared.check_running()?;
        self.shared.storage_rate.check(creator, Priority::Background)?;
        let ticks = history.game.is_on_the_clock();
        let clock = (ticks && creator != Account::Trusted)
            .then(|| self.shared.clocks.take(creator, history.game.clock_cost()))
            .transpose()?;
        let purpose = if ticks { Purpose::Play } else { Purpose::Wait };
        let memory = match self.ensure_memory(creator, purpose) {
            Ok(()) => Some(self.memory.overdraw(creator, Live::bytes(&history))),
            // Memory is full of games in play. The new game is only stored, and is loaded when
            // somebody plays it.
            Err(_) if !ticks && creator == Account::Trusted && self.has_games_in_play() => None,
            Err(full) => return Err(full),
        };
        let secrets = Some(history.secrets.clone());
        let first = Envelope { fact, key, secrets, ..Envelope::default() };
        let mut records = vec![first.seal(Location { game: id, number: 1 })];
        records.extend(history.seal(facts, None));
        effects.tags.extend(history.game.tags());
        let users = history.game.users().into_iter().chain(history.secrets.host.as_deref());
        effects.tags.extend(tags::of::<G>(&Labels::new(), users));
        effects.tags.sort_unstable();
        effects.tags.dedup();
        let alias = |name| Alias { name, number: 1, outlives_deletion: false };
        effects.aliases.extend(history.game.aliases().into_iter().map(alias));
        effects.entries = history.first_entries(now);
        let due = history.game.due();
        let game = NewGame {
            id,
            kind: G::KIND,
            time: now.0,
            header: history.header(now),
            due: due.map(|due| due.0),
            records,
            effects,
        };
        self.shared.storage_rate.spend(creator, game.bytes());

        let (games, mut guard) = (Arc::clone(self), self.lock(id).await?);
        let commit = async move {
            let written = games.shared.health.write(games.shared.store.create(game)).await;
            let began = history.game.time().unwrap_or(now);
            games.report_stall(&mut history.game, began);
            games.shared.feed_grown.notify_waiters();
            match (written, memory) {
                (Ok(claim), Some(memory)) => {
                    games.install(&mut guard, claim, history, memory, Some(due));
                    guard.loaded()?.clock = clock;
                }
                (Ok(_), None) => {}
                (Err(error), _) => return Err(games.retire(&mut guard, error)),
            }
            Ok(())
        };
        self.shared.run_to_completion(commit).await
    }
}
