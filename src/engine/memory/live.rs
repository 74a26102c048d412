//! A game in memory, and the write that each change to it makes.

use std::mem::{replace, take};
use std::time::Duration;

use tokio::time::Instant;

use crate::common::budget::{Account, Permit};
use crate::common::metrics::GaugeGuard;
use crate::common::time::Time;
use crate::engine::clock::Moment;
use crate::engine::game::{Game, Outbox, Stage};
use crate::engine::stored::history::History;
use crate::store::{Append, Claim};

/// Loading replays fewer records than this.
pub const CHECKPOINT_EVERY: u32 = 1_000;
/// The slot, its lock, its watchers and its entry in the registry.
const OVERHEAD_BYTES: usize = 1_024;
/// A guest's game in which only bots move rests when nobody has looked at it for this long.
const REST_AFTER: Duration = Duration::from_mins(10);
/// A change that begins this soon after the last was stored has waited for little else.
const AT_ONCE: Duration = Duration::from_millis(3);
/// A game that makes this many such changes in a row goes at the store's pace, so its writes are
/// urgent. A hold and its roll make only one.
const HURRIED_STREAK: u8 = 2;

pub struct Live<G: Game> {
    pub history: History<G>,
    pub claim: Claim,
    /// In a cluster, since when this server has been the one to run the game. Before that, perhaps
    /// no server did.
    pub claimed_at: Option<Time>,
    /// The stage that the feed has been told of.
    pub stage: Stage,
    /// The due time in the store, if this server has written the game's header.
    pub stored_due: Option<Option<Time>>,
    /// For a guest's game's rate limit: each event of a caller moves this later, and calls are
    /// refused while it is too far ahead of the clock.
    pub paced_until: Instant,
    /// The game's bots wait until somebody looks at it.
    pub resting: bool,
    /// When its last change was stored, and how many in a row have come `AT_ONCE`.
    pub written: Option<Instant>,
    pub streak: u8,
    /// Whether that change left it on the server's clock, so that the tick which ends it is urgent.
    pub was_on_the_clock: bool,
    pub memory: Permit,
    /// The game's size when it was last held to the memory limit.
    pub permitted_bytes: usize,
    /// A permit from `Shared::clocks`, while a guest's game is on the server's clock.
    pub clock: Option<Permit>,
    pub _gauge: GaugeGuard,
}

impl<G: Game> Live<G> {
    /// Takes what is to be stored from `out`. Should the store not confirm it, this `Live` is ahead
    /// of the truth and must be dropped.
    pub fn record(&mut self, out: &mut Outbox<G>, moment: Moment) -> Append {
        let attended = self.attended_if_it_may_rest(moment);
        self.resting = attended.is_some_and(|attended| moment.time.since(attended) >= REST_AFTER);
        let is_hurried = self.written.is_some_and(|written| moment.instant < written + AT_ONCE);
        self.streak = if is_hurried { self.streak.saturating_add(1) } else { 0 };
        let before = self.history.number;
        let records = self.history.seal(take(&mut out.facts), attended);
        self.memory.resize(Self::bytes(&self.history));

        let history @ History { game, number, .. } = &self.history;
        let (stage, mut effects) = (game.stage(), take(&mut out.effects));
        if replace(&mut self.stage, stage) != stage {
            effects.entries.push(history.entry(stage, moment.time));
            if stage == Stage::Ended {
                effects.scores = game.scores(game.time().unwrap_or(moment.time));
            }
        }
        let due = game.due().filter(|_| !self.resting);
        let stored_due = self.stored_due.replace(due);
        let was_on_the_clock = replace(&mut self.was_on_the_clock, game.is_on_the_clock());
        Append {
            claim: self.claim.clone(),
            first: before.saturating_add(1),
            records,
            time: moment.time.0,
            header: (out.summary_changed || stored_due.is_none())
                .then(|| history.header(moment.time)),
            due: (stored_due != Some(due)).then(|| due.map(|due| due.0)),
            checkpoint: (number / CHECKPOINT_EVERY > before / CHECKPOINT_EVERY)
                .then(|| history.checkpoint()),
            effects,
            is_urgent: was_on_the_clock || game.is_on_the_clock() || self.streak >= HURRIED_STREAK,
        }
    }

    /// When the game next has something to do by itself.
    pub fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant> {
        if self.resting { None } else { self.history.game.wake(now) }
    }

    /// Roughly the memory that a game takes once it is loaded.
    pub fn bytes(History { game, hints, .. }: &History<G>) -> usize {
        OVERHEAD_BYTES + size_of::<Self>() + game.bytes() + hints.bytes()
    }

    fn attended_if_it_may_rest(&mut self, moment: Moment) -> Option<Time> {
        let History { game, secrets, attended, .. } = &mut self.history;
        if moment.watched {
            *attended = Some(moment.time);
        }
        let may_rest = secrets.creator != Account::Trusted && game.plays_itself();
        may_rest.then(|| *attended.get_or_insert(moment.time))
    }
}
