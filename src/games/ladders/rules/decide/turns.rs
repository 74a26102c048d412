//! Who has the dice after a change, and the event that says so.

use super::ending::MAX_EVENTS;
use crate::common::time::Time;
use crate::games::ladders::rules::{
    Bonuses, Change, EndReason, Event, Game, Move, MoveResult, PlayerId, Status, TurnOrder,
};

/// Who has the dice after an event.
#[derive(Clone, Copy)]
pub(super) enum Then {
    SameTurn,
    NewTurn(Option<PlayerId>),
    /// A new turn that ends one of the rounds which `round_limit` counts.
    NewRound(PlayerId),
    End(EndReason),
}

impl Game {
    pub(super) fn after_move(&self, moved: &Move) -> Then {
        let takes_the_last_place =
            || self.finished().count() + 1 >= self.rules.places.unwrap_or(1).into();
        match moved.result {
            MoveResult::Won => Then::End(EndReason::Finished),
            MoveResult::Finished if takes_the_last_place() || self.playing().count() <= 2 => {
                Then::End(EndReason::Placed)
            }
            MoveResult::Finished | MoveResult::ThirdSix => self.turn_after(moved.player),
            _ if self.rolls_again(moved) => Then::NewTurn(Some(moved.player)),
            _ => self.turn_after(moved.player),
        }
    }

    fn rolls_again(&self, moved: &Move) -> bool {
        let Bonuses { doubles, ladder, bump } = self.rules.roll_again_on;
        (self.rules.roll_again_on_six && moved.roll.is_six())
            || (doubles && moved.roll.is_doubles())
            || (ladder && moved.result == MoveResult::Moved && moved.to > moved.landed)
            || (bump && !moved.bumped.is_empty())
    }

    /// How a running game goes on when `gone` drops out of it.
    pub(super) fn without(&self, gone: PlayerId) -> Then {
        match self.playing().filter(|player| player.id != gone).count() {
            _ if self.playing_player(gone).is_none() => Then::SameTurn,
            0 => Then::End(EndReason::Abandoned),
            1 => Then::End(EndReason::LastPlayer),
            _ if self.holder == Some(gone) => self.turn_after(gone),
            _ => Then::SameTurn,
        }
    }

    /// With the buzzer nobody is handed the dice: they come free.
    pub(super) fn turn_after(&self, player: PlayerId) -> Then {
        if self.rules.turn_order == TurnOrder::Buzzer {
            return Then::NewTurn(None);
        }
        let seats = self.players.iter().enumerate();
        let later = seats.clone().skip_while(|(_, other)| other.id != player).skip(1).chain(seats);
        let mut ends_a_round = false;
        for (seat, next) in later {
            ends_a_round |= seat == self.first_seat && self.rules.round_limit.is_some();
            match next.id {
                _ if !next.is_playing() => {}
                next if ends_a_round => return Then::NewRound(next),
                next => return Then::NewTurn(Some(next)),
            }
        }
        Then::End(EndReason::Abandoned)
    }

    pub(super) fn event(&self, change: Change, then: Then, now: Time) -> Event {
        let (sequence, time) = (self.sequence.next(), now.max(self.updated));
        let rounds = self.rounds.saturating_add(matches!(then, Then::NewRound(_)).into());
        let end = |reason| (Status::Over, None, None, Some(self.outcome_after(&change, reason)));
        let turn = |holder: Option<PlayerId>| {
            let deadline = holder.and(self.rules.turn_timeout).map(|timeout| time + timeout);
            (Status::Running, holder, deadline, None)
        };
        let (status, holder, deadline, outcome) = match then {
            Then::End(reason) => end(reason),
            _ if Some(rounds) == self.rules.round_limit => end(EndReason::Furthest),
            _ if sequence >= MAX_EVENTS => end(EndReason::EventLimit),
            Then::SameTurn => (self.status, self.holder, self.deadline, None),
            Then::NewTurn(holder) => turn(holder),
            Then::NewRound(holder) => turn(Some(holder)),
        };
        let buzzer_opens = match then {
            _ if status != Status::Running || holder.is_some() => None,
            Then::SameTurn => self.buzzer_opens,
            _ => self.rules.buzzer.map(|buzzer| time + buzzer.rest),
        };
        Event { sequence, time, change, status, holder, deadline, buzzer_opens, rounds, outcome }
    }
}
