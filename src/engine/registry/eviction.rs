//! Which games stay in memory, and which give way when it is full.

use std::time::Duration;

use tokio::time::Instant;

use super::Registry;
use super::slots::{GAME_MEMORY, Purpose};
use crate::common::budget::Account;
use crate::common::lock::lock;
use crate::engine::memory::slot::SlotGuard;
use crate::engine::{Error, Game, Stage};

/// A game due this soon stays in memory while there is room.
const STAY_AHEAD: Duration = Duration::from_secs(15);
/// A guest displaces nobody else's game that was used more recently than this.
const BARELY_IDLE: Duration = Duration::from_secs(2);
/// How many games are looked at, to learn what memory is full of.
const SAMPLE: usize = 256;
/// A game is in play for this long after a caller has acted in it.
const IN_PLAY_FOR: Duration = Duration::from_secs(30);

/// Why a game that nobody watches is in memory. The lowest gives way first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Idle,
    /// It waits for a bot or a timer.
    Due,
    InPlay,
}

impl Standing {
    /// Whether a game of `owner`'s gives way to one of `account`'s.
    fn yields(self, owner: Account, account: Account, purpose: Purpose) -> bool {
        let trusted = account == Account::Trusted;
        match (self, purpose) {
            (Self::Idle, _) => true,
            (Self::Due, Purpose::Play | Purpose::Look) | (Self::InPlay, Purpose::Play) => {
                trusted || owner == account
            }
            (Self::Due, Purpose::Wait) => trusted && owner != account,
            (Self::InPlay, Purpose::Look | Purpose::Wait) => false,
        }
    }
}

impl<G: Game> Registry<G> {
    /// Sees that one more game of `account`'s may come into memory, by evicting others if need be.
    pub(in crate::engine) fn make_room(
        &self,
        account: Account,
        purpose: Purpose,
    ) -> Result<(), Error> {
        let has_room = || self.memory.can_take(account, 1);
        if has_room() {
            return Ok(());
        }
        // A search visits every game. One that fails is followed by a pause ten times as long, so
        // that a flood of callers is refused at once. It holds up no search that may evict more.
        let next = &self.next_searches[usize::from(account == Account::Trusted)][purpose as usize];
        let mut next = lock(next);
        let began = Instant::now();
        if began >= *next && !has_room() {
            self.evict_for(account, purpose);
            if !has_room() {
                *next = began + 11 * began.elapsed();
            }
        }
        if has_room() { Ok(()) } else { Err(Error::LimitReached(&GAME_MEMORY)) }
    }

    /// Whether a game that a caller acts in would find room, by taking turns with others in play.
    pub(super) fn has_games_in_play(&self) -> bool {
        let sample: Vec<_> =
            self.slots.iter().take(SAMPLE).filter_map(|slot| slot.try_lock()).collect();
        sample.iter().any(|guard| {
            !guard.slot.watchers.is_watched() && self.standing(guard) == Some(Standing::InPlay)
        })
    }

    fn evict_for(&self, account: Account, purpose: Purpose) {
        let candidate = |guard: SlotGuard<G>| {
            let owner = guard.live.as_ref()?.memory.account();
            let standing = self.standing(&guard)?;
            // A guest whose own share is full gains little from others' games, and must not be
            // able to keep them out of memory by asking.
            let spared = account != Account::Trusted
                && owner != account
                && (guard.used.elapsed() < BARELY_IDLE
                    || (owner == Account::Trusted && !self.memory.is_past_reserve()));
            (!spared && standing.yields(owner, account, purpose)).then_some((standing, guard))
        };
        let mut candidates: Vec<_> = self.unwatched().filter_map(candidate).collect();
        candidates.sort_by_key(|(standing, guard)| (*standing, guard.used));
        for (standing, mut guard) in candidates {
            // Some to spare, so that the next game needs no search.
            let spare = self.memory.total() / if standing == Standing::Idle { 4 } else { 64 };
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
                Some(_) => unused && self.standing(&guard).is_some() && !self.is_soon_due(&guard),
                None => unused || (guard.corrupt.is_none() && guard.crowded_out.is_none()),
            };
            if evict {
                self.retire(&mut guard, Error::ShuttingDown);
            }
        }
    }

    /// `None` if the game cannot leave memory.
    fn standing(&self, guard: &SlotGuard<G>) -> Option<Standing> {
        let game = &guard.live.as_ref()?.history.game;
        let played = guard.played.is_some_and(|played| played.elapsed() < IN_PLAY_FOR);
        (!game.is_pinned(self.shared.clock.now())).then(|| {
            match played && game.stage() != Stage::Ended {
                true => Standing::InPlay,
                false if self.is_soon_due(guard) => Standing::Due,
                false => Standing::Idle,
            }
        })
    }

    fn is_soon_due(&self, guard: &SlotGuard<G>) -> bool {
        self.next_wake(guard).is_some_and(|at| at <= Instant::now() + STAY_AHEAD)
    }

    /// The games that nobody watches and nobody is using this instant, each locked.
    fn unwatched(&self) -> impl Iterator<Item = SlotGuard<G>> + use<G> {
        let free = self.all_slots().into_iter().filter_map(|slot| slot.try_lock());
        free.filter(|guard| !guard.slot.watchers.is_watched())
    }
}
