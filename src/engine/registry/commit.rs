//! The one path by which any game changes, whether for a caller, a bot, a timer or the clock.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Registry;
use super::grants::PACE;
use super::slots::Purpose;
use crate::common::budget::Account;
use crate::common::time::Time;
use crate::engine::memory::live::Live;
use crate::engine::memory::slot::SlotGuard;
use crate::engine::shared::workers::Ticket;
use crate::engine::{Actor, Authorizer, Call, Error, Game, Grant, IdempotencyKey, Moment, Outbox};

/// A wait for the store of this length or more is reported to `Game::stalled`.
const STALL: Duration = Duration::from_millis(25);

/// Boxed, so that the path is compiled once for a game and not for each of its RPCs.
type Parse<'a, G> = Box<dyn FnOnce(&G) -> Result<<G as Game>::Command, Error> + Send + 'a>;

/// What a change needs beside the game and its rules.
pub(in crate::engine) struct PendingChange<G: Game> {
    pub guard: SlotGuard<G>,
    pub moment: Moment,
    pub caller: Option<Account>,
    pub actor: Actor,
    pub key: Option<IdempotencyKey>,
    /// Set if deciding takes long enough to need a thread of its own.
    pub worker: Option<Ticket>,
}

impl<G: Game> PendingChange<G> {
    /// A change by a bot, a timer or the clock.
    pub fn automatic(guard: SlotGuard<G>, moment: Moment) -> Self {
        Self { guard, moment, caller: None, actor: Actor::Server, key: None, worker: None }
    }
}

impl<G: Game> Registry<G> {
    /// Makes a call on a game. `parse` reads the request's own fields, once the caller is
    /// authorized.
    pub fn act<'a>(
        self: &'a Arc<Self>,
        call: Box<Call<impl Authorizer + 'a>>,
        parse: impl FnOnce(&G) -> Result<G::Command, Error> + Send + 'a,
    ) -> impl Future<Output = Result<G::Output, G::Error>> {
        self.execute(call, Box::new(parse))
    }

    async fn execute(
        self: &Arc<Self>,
        call: Box<Call<impl Authorizer>>,
        parse: Parse<'_, G>,
    ) -> Result<G::Output, G::Error> {
        // 1. Take the game's lock. Waiters are served in order of arrival.
        let (mut guard, (grant, actor)) = self.lock_authorized(&call, Purpose::Play).await?;
        let Call { sender, key, violations, .. } = *call;
        let moment = self.moment(&guard);
        guard.played = Some(moment.instant);
        let live = guard.loaded()?;
        let command = Error::merge(violations, parse(&live.history.game))?;

        // 2. Answer a retry from the record that its first attempt made.
        if let Some(key) = &key
            && live.may_have_seen(key)
            && let Some(fact) = Box::pin(self.first_attempt(live, key)).await?
        {
            self.report_stall(&mut live.history.game, moment.time);
            return Ok(live.history.game.output_of(fact));
        }

        let account = sender.account;
        self.check_grant(grant, account, live, &command, moment)?;
        let long = live.history.game.is_long(&command);
        let worker = long.then(|| self.shared.workers.enqueue(account)).transpose()?;
        let change = PendingChange { guard, moment, caller: Some(account), actor, key, worker };
        let commit = Arc::clone(self).commit(change, move |live, out| {
            let output = live.history.game.act(command, moment, out);
            if grant == Grant::RateLimited && !out.facts.is_empty() {
                live.paced_until = live.paced_until.max(moment.instant) + PACE;
            }
            output
        });
        self.shared.run_to_completion(commit).await
    }

    /// Bots, timers and clocks have no call to check, and join the path here.
    pub(in crate::engine) async fn commit<T: Send + 'static, E: From<Error> + Send + 'static>(
        self: Arc<Self>,
        PendingChange { mut guard, moment, caller, actor, key, worker }: PendingChange<G>,
        decide: impl FnOnce(&mut Live<G>, &mut Outbox<G>) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        // 3. Take the game out of its slot, and let the rules decide and apply. Should anything
        //    fail from here on, the slot stays empty, and its next user loads what is stored.
        let mut live =
            guard.live.take().ok_or_else(|| Error::bug("a game to change is not loaded"))?;
        let decide = move || {
            let mut out = Outbox::new(key, actor);
            (decide(&mut live, &mut out), live, out)
        };
        let (output, mut live, mut out) = match worker {
            None => decide(),
            Some(worker) => Box::pin(worker.run(decide)).await?,
        };

        // 4. Append its records, if it made any, and wait until they are on disk.
        if !out.facts.is_empty() {
            let began = Instant::now();
            let (appending, feeds) = {
                let append = live.record(&mut out, moment);
                self.shared.storage_rate.spend(live.history.secrets.payer(caller), append.bytes());
                let feeds = !append.effects.entries.is_empty();
                (self.shared.store.append(append), feeds)
            };
            let written = self.shared.health.write(appending).await;
            let took = *live.written.insert(Instant::now()) - began;
            self.shared.metrics.commit_duration.observe(took.as_secs_f64());
            if feeds {
                self.shared.feed_grown.notify_waiters();
            }
            // A write that failed may have taken effect. The alarm loads whatever is true, so
            // watchers learn of it even if nobody calls again.
            written.inspect_err(|_| self.arm(&mut guard))?;
        }

        // 5. Put the game back, publish to its watchers, and answer.
        guard.slot.watchers.publish(out.updates);
        self.report_stall(&mut live.history.game, moment.time);
        live.history.game.published();
        live.clock.take_if(|_| !live.history.game.is_on_the_clock());
        guard.confirmed = live.history.number;
        guard.live = Some(live);
        self.arm(&mut guard);
        output
    }

    /// Tells `game` that it has waited for the store from `began` until now, if that was long.
    pub(super) fn report_stall(&self, game: &mut G, began: Time) {
        let ended = self.shared.clock.now();
        if ended.since(began) >= STALL {
            game.stalled(began, ended);
        }
    }
}
