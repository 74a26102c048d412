//! The one path by which any game changes, whether for a caller, a bot, a timer or the clock.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::Registry;
use crate::codec::record::{Request, Secrets};
use crate::engine::clock::Moment;
use crate::engine::game::Outbox;
use crate::engine::live::Live;
use crate::engine::slot::SlotGuard;
use crate::engine::{Error, Game};
use crate::rules::time::Time;
use crate::store::GameId;
use crate::unstoppable::Unstoppable;

/// A guest's game takes 200 events a second from its callers, and 1,000 in a burst.
const PACE: Duration = Duration::from_millis(5);
const PACE_BURST: Duration = Duration::from_secs(5);

/// How far a caller's credentials take it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grant {
    Full,
    /// Subject to the rate of events of a guest's game.
    RateLimited,
    /// A leaver, who may still learn how an earlier call ended.
    RetryOnly,
}

pub struct Call<Command> {
    pub grant: Grant,
    pub command: Command,
    pub request: Option<Request>,
}

/// A game out of its slot, which has acted but shown nothing yet.
struct Pending<G: Game> {
    live: Box<Live<G>>,
    out: Outbox<G>,
    request: Option<Request>,
    time: Time,
}

impl<G: Game> Registry<G> {
    /// Makes a call on a game. `admit` sees the game under its lock, and checks access and fields.
    pub async fn act(
        self: &Arc<Self>,
        id: GameId,
        admit: impl FnOnce(&G, &Secrets) -> Result<Call<G::Command>, Error>,
    ) -> Result<G::Answer, Error> {
        let mut guard = self.lock_loaded(id).await?;
        let moment = self.moment(&guard);
        let live = guard.loaded()?;
        let Call { grant, command, request } = admit(&live.history.game, &live.history.secrets)?;

        if let Some(request) = &request
            && let Some(number) = live.history.retries.find(request)?
        {
            let fact = Box::pin(self.fact(id, live.claim.key, number)).await?;
            return Ok(live.history.game.answer_again(fact));
        }
        match grant {
            Grant::RetryOnly => {
                return Err(Error::NotAllowed("this token's player has left the game"));
            }
            Grant::RateLimited if live.paced_until > moment.instant + PACE_BURST => {
                return Err(Error::LimitReached("this game is changing too fast"));
            }
            Grant::RateLimited | Grant::Full => {}
        }

        let long = live.history.game.is_long(&command);
        let work = move |live: &mut Live<G>, out: &mut Outbox<G>| {
            let answer = live.history.game.act(command, moment, out);
            if grant == Grant::RateLimited && out.fact.is_some() {
                live.paced_until = live.paced_until.max(moment.instant) + PACE;
            }
            answer
        };
        if long {
            Box::pin(self.change_off_thread(guard, request, moment, work)).await
        } else {
            self.change(guard, request, moment, work).await
        }
    }

    /// Lets `work` change the game. Only a change that made a fact waits for the store.
    pub(super) fn change<T>(
        self: &Arc<Self>,
        mut guard: SlotGuard<G>,
        request: Option<Request>,
        moment: Moment,
        work: impl FnOnce(&mut Live<G>, &mut Outbox<G>) -> Result<T, Error>,
    ) -> impl Future<Output = Result<T, Error>> {
        let (answer, commit) = match Pending::take(&mut guard, request, moment) {
            Err(error) => (Err(error), None),
            Ok(mut pending) => {
                (work(&mut pending.live, &mut pending.out), self.conclude(guard, pending))
            }
        };
        async {
            if let Some(commit) = commit {
                commit.await??;
            }
            answer
        }
    }

    /// Shows a change at once if it made no fact. Otherwise the commit owns the lock, and goes on
    /// to the end even if the caller hangs up.
    fn conclude(
        self: &Arc<Self>,
        mut guard: SlotGuard<G>,
        pending: Pending<G>,
    ) -> Option<Unstoppable<impl Future<Output = Result<(), Error>> + use<G>>> {
        if pending.out.fact.is_none() {
            self.show(&mut guard, pending);
            return None;
        }
        Some(Unstoppable::new(
            self.shared.commits.track_future(Arc::clone(self).commit(guard, pending)),
        ))
    }

    async fn change_off_thread(
        self: &Arc<Self>,
        mut guard: SlotGuard<G>,
        request: Option<Request>,
        moment: Moment,
        work: impl FnOnce(&mut Live<G>, &mut Outbox<G>) -> Result<G::Answer, Error> + Send + 'static,
    ) -> Result<G::Answer, Error> {
        let ticket = self.shared.workers.admit()?;
        let mut pending = Pending::take(&mut guard, request, moment)?;
        let registry = Arc::clone(self);
        let task = self.shared.commits.spawn(async move {
            let (answer, pending) =
                ticket.run(move || (work(&mut pending.live, &mut pending.out), pending)).await?;
            drop(ticket);
            registry.commit(guard, pending).await?;
            answer
        });
        task.await?
    }

    #[expect(clippy::manual_async_fn, reason = "an async fn would hold its arguments twice")]
    fn commit(
        self: Arc<Self>,
        mut guard: SlotGuard<G>,
        mut pending: Pending<G>,
    ) -> impl Future<Output = Result<(), Error>> {
        async move {
            if let Some(fact) = pending.out.fact.take() {
                let began = Instant::now();
                let appending = self.shared.store.append(pending.live.record(
                    fact,
                    pending.request,
                    pending.time,
                ));
                let written = self.shared.wrote(appending.await);
                self.shared.metrics.commit_duration.observe(began.elapsed().as_secs_f64());
                if written.is_err() {
                    // The write may have taken effect all the same. The alarm loads whatever is true,
                    // so watchers learn of it even if nobody calls again.
                    self.arm(&mut guard);
                    return written;
                }
            }
            self.show(&mut guard, pending);
            Ok(())
        }
    }

    fn show(self: &Arc<Self>, guard: &mut SlotGuard<G>, Pending { mut live, out, .. }: Pending<G>) {
        guard.slot.watchers.publish(out.updates);
        live.history.game.shown();
        guard.confirmed = live.history.number;
        guard.live = Some(live);
        self.arm(guard);
    }
}

impl<G: Game> Pending<G> {
    fn take(
        guard: &mut SlotGuard<G>,
        request: Option<Request>,
        moment: Moment,
    ) -> Result<Self, Error> {
        Ok(Self {
            live: guard.live.take().ok_or(Error::Panicked)?,
            out: Outbox::default(),
            request,
            time: moment.time,
        })
    }
}
