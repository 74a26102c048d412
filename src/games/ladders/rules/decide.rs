//! What a call, a timer or a bot would do to a game. Nothing is changed here.

use std::time::Duration;

use super::seats::InUse;
use super::{
    Capacity, Cell, Change, Die, EndReason, Event, Game, MoveResult, NewPlayer, Outcome, Player,
    PlayerId, Sequence, Status, TurnOrder,
};
use crate::common::time::Time;
use crate::common::violations::Violations;

const MAX_EVENTS: Sequence = Sequence(1_000_000);
const MAX_JOINS: u32 = 1_000;
const TIMEOUTS_TO_FORFEIT: u8 = 3;
/// A deadline found further past than this was missed by the server, not by the player.
const OUTAGE: Duration = Duration::from_secs(5);
/// After an outage a holder is owed half a turn, or this if it is less.
const TIME_TO_RETURN: Duration = Duration::from_mins(1);
/// A turn restarted this often is owed nothing more, so that a server that keeps failing ends it.
const MAX_RESTARTS: u8 = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Hold { player: PlayerId, if_sequence: Option<Sequence> },
    Roll { player: PlayerId, if_sequence: Option<Sequence> },
    Join(NewPlayer),
    Start,
    Leave(PlayerId),
    Cancel,
    SetCapacity { cell: Cell, capacity: Option<Capacity> },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Event(Event),
    /// The player asked for dice that were already handed to them.
    Granted,
    Refused(Refusal),
}

/// Why a hold or a roll is answered with a plain no.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    GameEnded,
    PlayerNotInGame,
    GameNotStarted,
    DiceAlreadyHeld,
    DiceNotHeld,
    NotTheHolder,
    Stale,
}

/// Why any other command is an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    Invalid(Violations),
    WrongStatus(&'static str),
    GameFull(&'static str),
    PlayerNotInGame(PlayerId),
}

/// What timers and bots need to know of the world.
#[derive(Debug, Clone, Copy)]
pub struct Wakeup {
    pub now: Time,
    /// Since when the server has been able to take moves without a break.
    pub up_since: Time,
    /// Any random number. It picks the bot that buzzes.
    pub chance: usize,
}

/// Who has the dice after an event.
enum Then {
    SameTurn,
    NewTurn(Option<PlayerId>),
    End(EndReason, Option<PlayerId>),
}

impl Game {
    pub fn decide(&self, command: Command, now: Time) -> Result<Decision, Rejection> {
        let (change, then) = match command {
            Command::Hold { player, if_sequence } => {
                return Ok(self.hold(player, if_sequence, now).unwrap_or_else(Decision::Refused));
            }
            Command::Roll { player, if_sequence } => {
                return Ok(self
                    .roll(player, if_sequence, now)
                    .map_or_else(Decision::Refused, Decision::Event));
            }
            _ if self.status == Status::Over => {
                return Err(Rejection::WrongStatus("the game is over"));
            }
            Command::Join(player) => self.join(player)?,
            Command::Start => (Change::StartedEarly, self.start_early()?),
            Command::Leave(player) => (Change::Left(player), self.leave(player)?),
            Command::Cancel => (Change::Cancelled, Then::End(EndReason::Cancelled, None)),
            Command::SetCapacity { cell, capacity } => {
                (Change::CapacityChanged { cell, capacity }, Then::SameTurn)
            }
        };
        Ok(Decision::Event(self.event(change, then, now)))
    }

    /// When a timer or a bot next has something to do.
    pub fn due(&self) -> Option<Time> {
        self.bot_due().into_iter().chain(self.deadline).min()
    }

    /// What the timer or a bot does at `wakeup`, if anything is due.
    pub fn decide_due(&self, wakeup: Wakeup) -> Option<Event> {
        let due = self.due().filter(|&due| due <= wakeup.now)?;
        match self.holder.and_then(|holder| self.active_player(holder)) {
            Some(bot) if self.bot_due() == Some(due) => self.roll(bot.id, None, wakeup.now).ok(),
            Some(holder) => Some(self.run_out_of_time(holder, due, wakeup)),
            None => {
                let bots = || self.active().filter(|player| player.bot);
                let bot = bots().nth(wakeup.chance.checked_rem(bots().count())?)?;
                Some(self.buzz(bot.id, wakeup.now))
            }
        }
    }

    fn bot_due(&self) -> Option<Time> {
        let may_act =
            |player: &Player| player.bot && self.holder.is_none_or(|holder| holder == player.id);
        (self.status == Status::Running && self.active().any(may_act))
            .then(|| self.turn_began + self.rules.bot_delay)
    }

    fn hold(
        &self,
        player: PlayerId,
        if_sequence: Option<Sequence>,
        now: Time,
    ) -> Result<Decision, Refusal> {
        self.playing(player)?;
        let handed = self.holder == Some(player) && !self.buzzed;
        if self.holder.is_some() && !handed {
            return Err(Refusal::DiceAlreadyHeld);
        }
        self.check_fresh(if_sequence)?;
        Ok(if handed { Decision::Granted } else { Decision::Event(self.buzz(player, now)) })
    }

    fn buzz(&self, player: PlayerId, now: Time) -> Event {
        self.event(Change::DiceHeld(player), Then::NewTurn(Some(player)), now)
    }

    fn roll(
        &self,
        player: PlayerId,
        if_sequence: Option<Sequence>,
        now: Time,
    ) -> Result<Event, Refusal> {
        let mover = self.playing(player)?;
        if self.holder.ok_or(Refusal::DiceNotHeld)? != player {
            return Err(Refusal::NotTheHolder);
        }
        self.check_fresh(if_sequence)?;
        let moved = self.resolve_move(mover, Die::rolled(&self.seed, self.rolls.saturating_add(1)));
        let then = if moved.result == MoveResult::Won {
            Then::End(EndReason::Finished, Some(player))
        } else if moved.die == Die::SIX && self.rules.roll_again_on_six {
            Then::NewTurn(Some(player))
        } else {
            self.turn_after(player)
        };
        Ok(self.event(Change::Moved(moved), then, now))
    }

    fn playing(&self, player: PlayerId) -> Result<&Player, Refusal> {
        match (self.status, self.active_player(player)) {
            (Status::Over, _) => Err(Refusal::GameEnded),
            (_, None) => Err(Refusal::PlayerNotInGame),
            (Status::Waiting, _) => Err(Refusal::GameNotStarted),
            (Status::Running, Some(player)) => Ok(player),
        }
    }

    fn check_fresh(&self, if_sequence: Option<Sequence>) -> Result<(), Refusal> {
        if_sequence
            .is_none_or(|sequence| sequence == self.sequence)
            .then_some(())
            .ok_or(Refusal::Stale)
    }

    fn join(&self, player: NewPlayer) -> Result<(Change, Then), Rejection> {
        if self.status == Status::Running {
            return Err(Rejection::GameFull("the game has started, and has no open seat"));
        }
        if self.joins >= MAX_JOINS {
            return Err(Rejection::GameFull("the game has had its 1,000 joins"));
        }
        let mut in_use = InUse {
            ids: self
                .players
                .iter()
                .map(|player| player.id)
                .chain(self.former_players.iter().copied())
                .collect(),
            pieces: self.players.iter().map(|player| player.piece.clone()).collect(),
        };
        let mut violations = Violations::default();
        in_use.reserve(&player, "player", &mut violations);
        let player = in_use.seat(violations.or(player).map_err(Rejection::Invalid)?);
        let then = match self.open_seats {
            1 => self.hand_to(self.players.first().unwrap_or(&player).id),
            _ => Then::SameTurn,
        };
        Ok((Change::Joined(player), then))
    }

    fn start_early(&self) -> Result<Then, Rejection> {
        match (self.status, self.players.first()) {
            (Status::Waiting, Some(first)) => Ok(self.hand_to(first.id)),
            (Status::Waiting, None) => Err(Rejection::WrongStatus("the game has no players yet")),
            _ => Err(Rejection::WrongStatus("the game has already started")),
        }
    }

    fn leave(&self, player: PlayerId) -> Result<Then, Rejection> {
        self.active_player(player).ok_or(Rejection::PlayerNotInGame(player))?;
        Ok(if self.status == Status::Waiting { Then::SameTurn } else { self.without(player) })
    }

    fn run_out_of_time(&self, holder: &Player, deadline: Time, wakeup: Wakeup) -> Event {
        if self.outage_cost_the_turn(deadline, wakeup) {
            return self.event(Change::TurnRestarted, Then::NewTurn(Some(holder.id)), wakeup.now);
        }
        let forfeited = holder.timeouts.saturating_add(1) >= TIMEOUTS_TO_FORFEIT;
        let then = if forfeited { self.without(holder.id) } else { self.turn_after(holder.id) };
        self.event(Change::TimedOut { player: holder.id, forfeited }, then, wakeup.now)
    }

    fn outage_cost_the_turn(&self, deadline: Time, Wakeup { now, up_since, .. }: Wakeup) -> bool {
        let missed = deadline <= up_since || now.since(deadline) > OUTAGE;
        let owed = (self.rules.turn_timeout.unwrap_or_default() / 2).min(TIME_TO_RETURN);
        missed || (deadline.since(up_since) < owed && self.restarts < MAX_RESTARTS)
    }

    /// How a running game goes on when `gone` drops out of it.
    fn without(&self, gone: PlayerId) -> Then {
        let mut others = self.active().filter(|player| player.id != gone);
        match (others.next(), others.next()) {
            (None, _) => Then::End(EndReason::Abandoned, None),
            (Some(last), None) => Then::End(EndReason::LastPlayer, Some(last.id)),
            _ if self.holder == Some(gone) => self.turn_after(gone),
            _ => Then::SameTurn,
        }
    }

    fn turn_after(&self, player: PlayerId) -> Then {
        let mut later =
            self.active().skip_while(|other| other.id != player).skip(1).chain(self.active());
        self.hand_to(later.next().map_or(player, |next| next.id))
    }

    /// With the buzzer nobody is handed the dice: they come free.
    fn hand_to(&self, player: PlayerId) -> Then {
        Then::NewTurn((self.rules.turn_order == TurnOrder::Rotation).then_some(player))
    }

    fn event(&self, change: Change, then: Then, now: Time) -> Event {
        let sequence = self.sequence.next();
        let time = now.max(self.updated);
        let end = |reason, winner| (Status::Over, None, None, Some(Outcome { reason, winner }));
        let (status, holder, deadline, outcome) = match then {
            Then::End(reason, winner) => end(reason, winner),
            _ if sequence >= MAX_EVENTS => end(EndReason::EventLimit, None),
            Then::SameTurn => (self.status, self.holder, self.deadline, None),
            Then::NewTurn(holder) => (
                Status::Running,
                holder,
                holder.and(self.rules.turn_timeout).map(|timeout| time + timeout),
                None,
            ),
        };
        Event { sequence, time, change, status, holder, deadline, outcome }
    }
}
