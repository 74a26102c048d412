//! What a caller's grant allows, and the limits on a guest's game.

use std::time::Duration;

use super::Registry;
use super::slots::Purpose;
use crate::common::budget::{Account, Limit};
use crate::engine::memory::live::Live;
use crate::engine::shared::storage_rate::Priority;
use crate::engine::{Error, Game, Grant, Moment};

/// A guest's game takes 200 events a second from its callers, and 1,000 in a burst.
pub(super) const PACE: Duration = Duration::from_millis(5);
const PACE_BURST: Duration = Duration::from_secs(5);
const GAME_RATE: Limit = Limit { name: "game_rate", message: "this game is changing too fast" };

impl<G: Game> Registry<G> {
    /// Checks that `grant` allows a new command. A retry has been answered before this.
    pub(super) fn check_grant(
        &self,
        grant: Grant,
        caller: Account,
        live: &mut Live<G>,
        command: &G::Command,
        moment: Moment,
    ) -> Result<(), Error> {
        match grant {
            Grant::Full => Ok(()),
            Grant::RetryOnly => Err(Error::NotAllowed("this token's player has left the game")),
            Grant::RateLimited => self.check_guests_limits(caller, live, command, moment),
        }
    }

    fn check_guests_limits(
        &self,
        caller: Account,
        live: &mut Live<G>,
        command: &G::Command,
        moment: Moment,
    ) -> Result<(), Error> {
        let payer = live.history.secrets.payer(Some(caller));
        if live.paced_until > moment.instant + PACE_BURST {
            return Err(Error::LimitReached(&GAME_RATE));
        }
        self.shared.storage_rate.check(payer, Priority::Move)?;
        // A game that has grown by a quarter is held to the memory limit again. Otherwise a guest
        // could fill its share with small games, and then grow them all.
        if live.memory.amount() > live.permitted_bytes + live.permitted_bytes / 4 {
            self.ensure_memory(payer, Purpose::Play)?;
            live.permitted_bytes = live.memory.amount();
        }
        if live.history.game.starts_the_clock(command) {
            live.clock = Some(self.shared.clocks.take(payer, live.history.game.clock_cost())?);
        }
        Ok(())
    }
}
