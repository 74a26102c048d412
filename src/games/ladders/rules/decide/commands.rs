//! What a call would do to a game. Nothing is changed here.

use std::time::Duration;

use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::games::ladders::rules::seats::InUse;
use crate::games::ladders::rules::{
    Capacity, Cell, Change, Contender, Die, EndReason, Event, Game, JoinPolicy, MoveResult,
    NewPlayer, Outcome, Player, PlayerId, Sequence, Status, TurnOrder,
};

const MAX_EVENTS: Sequence = Sequence(1_000_000);
pub(super) const MAX_JOINS: u32 = 1_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Hold {
        player: PlayerId,
        if_sequence: Option<Sequence>,
    },
    Roll {
        player: PlayerId,
        if_sequence: Option<Sequence>,
    },
    Join(NewPlayer),
    /// A join that the server makes, whatever the game's `JoinPolicy`.
    ServerJoin(NewPlayer),
    Start,
    Leave(PlayerId),
    Cancel,
    SetCapacity {
        cell: Cell,
        capacity: Option<Capacity>,
    },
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
    /// With how much longer the player must wait.
    TooEarly(Duration),
}

/// Why any other command is an error.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Rejection {
    Invalid(Violations),
    WrongStatus(&'static str),
    GameFull(&'static str),
    PlayerNotInGame(PlayerId),
    AlreadySeated { user: String },
}

/// Who has the dice after an event.
#[derive(Clone, Copy)]
pub(super) enum Then {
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
            Command::Join(_) if self.join_policy != JoinPolicy::Anyone => {
                return Err(Rejection::GameFull(
                    "only QuickMatch or Rematch fills this game's seats",
                ));
            }
            Command::Join(player) | Command::ServerJoin(player) => self.join(player)?,
            Command::Start => (Change::StartedEarly, self.start_early()?),
            Command::Leave(player) => (Change::Left(player), self.leave(player)?),
            Command::Cancel => (Change::Cancelled, Then::End(EndReason::Cancelled, None)),
            Command::SetCapacity { cell, capacity } => {
                (Change::CapacityChanged { cell, capacity }, Then::SameTurn)
            }
        };
        Ok(Decision::Event(self.event(change, then, now)))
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
        if let Some(opens) = self.opens_for(player).filter(|&opens| now < opens) {
            return Err(Refusal::TooEarly(opens.since(now)));
        }
        Ok(if handed {
            Decision::Granted
        } else {
            Decision::Event(self.buzz(player, Vec::new(), now))
        })
    }

    /// When the buzzer opens for a player who has made no false start.
    pub(super) fn opens_for(&self, player: PlayerId) -> Option<Time> {
        let (opens, buzzer) = (self.buzzer_opens?, self.rules.buzzer?);
        let waits = self.last_mover == Some(player) && self.active().nth(1).is_some();
        Some(if waits { opens + buzzer.mover_wait } else { opens })
    }

    pub(super) fn buzz(&self, player: PlayerId, contenders: Vec<Contender>, now: Time) -> Event {
        self.event(Change::DiceHeld(player, contenders), Then::NewTurn(Some(player)), now)
    }

    pub(super) fn roll(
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
        if self.seat_of(&player.user).is_some() {
            return Err(Rejection::AlreadySeated { user: player.user });
        }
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
            ..InUse::default()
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

    /// How a running game goes on when `gone` drops out of it.
    pub(super) fn without(&self, gone: PlayerId) -> Then {
        let mut others = self.active().filter(|player| player.id != gone);
        match (others.next(), others.next()) {
            (None, _) => Then::End(EndReason::Abandoned, None),
            (Some(last), None) => Then::End(EndReason::LastPlayer, Some(last.id)),
            _ if self.holder == Some(gone) => self.turn_after(gone),
            _ => Then::SameTurn,
        }
    }

    pub(super) fn turn_after(&self, player: PlayerId) -> Then {
        let mut later =
            self.active().skip_while(|other| other.id != player).skip(1).chain(self.active());
        self.hand_to(later.next().map_or(player, |next| next.id))
    }

    /// With the buzzer nobody is handed the dice: they come free.
    fn hand_to(&self, player: PlayerId) -> Then {
        Then::NewTurn((self.rules.turn_order == TurnOrder::Rotation).then_some(player))
    }

    pub(super) fn event(&self, change: Change, then: Then, now: Time) -> Event {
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
        let buzzer_opens = match then {
            _ if status != Status::Running || holder.is_some() => None,
            Then::SameTurn => self.buzzer_opens,
            _ => self.rules.buzzer.map(|buzzer| time + buzzer.rest),
        };
        Event { sequence, time, change, status, holder, deadline, buzzer_opens, outcome }
    }
}
