//! Which games stay in memory, and which give way when it is full.

use std::time::Duration;

use tokio::time::Instant;

use super::Registry;
use super::slots::{GAME_MEMORY, Purpose};
use crate::common::budget::Account;
use crate::common::lock::lock;
use crate::engine::memory::slot::SlotGuard;
use crate::engine::{Error, Game, Stage};

/// A game due this soon stays in memory, unless memory is full.
const STAY_AHEAD: Duration = Duration::from_secs(15);
/// A guest's game evicts no other account's game that was used more recently than this.
const RECENTLY_USED: Duration = Duration::from_secs(2);
/// How many games are looked at, to learn what memory is full of.
const SAMPLE: usize = 256;
/// A game is in play for this long after a caller has acted in it.
const IN_PLAY_FOR: Duration = Duration::from_secs(30);

/// How much a game that nobody watches needs to be in memory. The lowest is evicted first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    Idle,
    /// It waits for a bot or a timer.
    Due,
    InPlay,
}

impl Urgency {
    /// Whether a game of `owner`'s gives way to one of `account`'s.
    fn gives_way(self, owner: Account, account: Account, purpose: Purpose) -> bool {
        let trusted = account == Account::Trusted;
        match (self, purpose) {
            (Self::Idle, _) => true,
            (_, Purpose::Play | Purpose::Remove) | (Self::Due, Purpose::Look) => {
                trusted || owner == account
            }
            (Self::Due, Purpose::Wait) => trusted && owner != account,
            (Self::InPlay, Purpose::Look | Purpose::Wait) => false,
        }
    }
}

impl<G: Game> Registry<G> {
    /// Checks that one more game of `account`'s fits in memory, after evicting others if need be.
    pub(in crate::engine) fn ensure_memory(
        &self,
        account: Account,
        purpose: Purpose,
    ) -> Result<(), Error> {
        // A guest must not be able to put off their own ban by keeping their share full.
        if purpose == Purpose::Remove {
            return self.ensure_memory(Account::Trusted, Purpose::Play);
        }
        let fits = || self.memory.can_take(account, 1);
        if fits() {
            return Ok(());
        }
        // A scan for games to evict visits every game. One that frees too little is followed by a
        // pause ten times as long, so that a flood of callers is refused at once. Each kind of
        // caller and each purpose has its own pause, since another may be allowed to evict more.
        let next = &self.next_scans[usize::from(account == Account::Trusted)][purpose as usize];
        let mut next = lock(next);
        let began = Instant::now();
        if began >= *next && !fits() {
            self.evict_for(account, purpose);
            if !fits() {
                *next = began + 11 * began.elapsed();
            }
        }
        if fits() { Ok(()) } else { Err(Error::LimitReached(&GAME_MEMORY)) }
    }

    /// Whether memory holds games in play that nobody watches. If so, a game that is left in the
    /// store can evict one of them when a caller acts in it.
    pub(super) fn has_games_in_play(&self) -> bool {
        let sample: Vec<_> =
            self.slots.iter().take(SAMPLE).filter_map(|slot| slot.try_lock()).collect();
        sample.iter().any(|guard| {
            !guard.slot.watchers.is_watched() && self.urgency(guard) == Some(Urgency::InPlay)
        })
    }

    fn evict_for(&self, account: Account, purpose: Purpose) {
        let candidate = |guard: SlotGuard<G>| {
            let owner = guard.live.as_ref()?.memory.account();
            let urgency = self.urgency(&guard)?;
            // A guest whose own share is full gains little from others' games, and must not be
            // able to keep them out of memory by asking.
            let spared = account != Account::Trusted
                && owner != account
                && (guard.used.elapsed() < RECENTLY_USED
                    || (owner == Account::Trusted && !self.memory.is_past_reserve()));
            (!spared && urgency.gives_way(owner, account, purpose)).then_some((urgency, guard))
        };
        let mut candidates: Vec<_> = self.unwatched().filter_map(candidate).collect();
        candidates.sort_by_key(|(urgency, guard)| (*urgency, guard.used));
        for (urgency, mut guard) in candidates {
            // More is freed than this game needs, so that the next game needs no scan.
            let spare = self.memory.total() / if urgency == Urgency::Idle { 4 } else { 64 };
            // What a guest takes counts twice against its share.
            let spare = if account == Account::Trusted { spare } else { spare / 2 };
            if self.memory.can_take(account, spare.max(1)) {
                break;
            }
            self.retire(&mut guard, Error::ShuttingDown);
        }
    }

    /// Evicts every game that nobody has used for `idle`, nobody watches and is not soon due.
    pub(in crate::engine) fn evict_unused(&self, idle: Duration) {
        let now = Instant::now();
        for mut guard in self.unwatched() {
            let unused = now.saturating_duration_since(guard.used) >= idle;
            let evict = match guard.live {
                Some(_) => unused && self.urgency(&guard).is_some() && !self.is_soon_due(&guard),
                None => unused || (guard.corrupt.is_none() && guard.crowded_out.is_none()),
            };
            if evict {
                self.retire(&mut guard, Error::ShuttingDown);
            }
        }
    }

    /// `None` if the game cannot leave memory.
    fn urgency(&self, guard: &SlotGuard<G>) -> Option<Urgency> {
        let game = &guard.live.as_ref()?.history.game;
        let played = guard.played.is_some_and(|played| played.elapsed() < IN_PLAY_FOR);
        (!game.is_pinned(self.shared.clock.now())).then(|| {
            match played && game.stage() != Stage::Ended {
                true => Urgency::InPlay,
                false if self.is_soon_due(guard) => Urgency::Due,
                false => Urgency::Idle,
            }
        })
    }

    fn is_soon_due(&self, guard: &SlotGuard<G>) -> bool {
        self.next_wake(guard).is_some_and(|at| at <= Instant::now() + STAY_AHEAD)
            || guard.live.as_ref().is_some_and(|live| live.history.game.has_unstored_timer())
    }

    /// The games that nobody watches and nobody is using this instant, each locked.
    fn unwatched(&self) -> impl Iterator<Item = SlotGuard<G>> + use<G> {
        let free = self.all_slots().into_iter().filter_map(|slot| slot.try_lock());
        free.filter(|guard| !guard.slot.watchers.is_watched())
    }
}
