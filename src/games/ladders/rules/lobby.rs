//! What a waiting game does by itself.

use std::time::Duration;

use super::decide::MAX_JOINS;
use super::timers::owed_of;
use super::{Admission, AfterLobbyTimeout, Command, Decision, Event, Game, NewPlayer, Status};
use crate::common::time::Time;

/// Outages hold a lobby open no further past its deadline than this, or repeated ones would for
/// ever, and after a long one it would seat newcomers beside players who have gone.
pub const LOBBY_OVERTIME: Duration = Duration::from_mins(5);

impl Game {
    pub fn lobby_deadline(&self) -> Option<Time> {
        let timeout = self.rules.lobby_timeout.filter(|_| self.status == Status::Waiting)?;
        Some(self.created + timeout)
    }

    /// That deadline, or later if an outage that ended at `up_since` left too little time to join.
    pub fn end_of_the_wait(&self, up_since: Time) -> Option<Time> {
        let deadline = self.lobby_deadline()?;
        let fair = up_since + owed_of(self.rules.lobby_timeout?);
        Some(fair.min(deadline + LOBBY_OVERTIME).max(deadline))
    }

    /// Whether the server may still seat that many players here.
    pub fn has_room_for(&self, players: usize, now: Time, up_since: Time) -> bool {
        let joins_left = MAX_JOINS.saturating_sub(self.joins).min(self.open_seats.into());
        self.status == Status::Waiting
            && self.end_of_the_wait(up_since).is_none_or(|end| now < end)
            && u32::try_from(players).is_ok_and(|players| players <= joins_left)
    }

    /// The end of a lobby that has no host to end it, once nobody more can come.
    pub fn end_a_vain_wait(&self, now: Time) -> Option<Event> {
        if self.status != Status::Waiting || self.admission == Admission::Anyone {
            return None;
        }
        if self.joins >= MAX_JOINS || (self.joins > 0 && self.people().next().is_none()) {
            return self.obey(Command::Cancel, now);
        }
        let only_leavers_are_missing = self.admission == Admission::Rematch
            && usize::from(self.open_seats) <= self.former_players.len();
        only_leavers_are_missing.then(|| self.end_the_wait(now))?
    }

    /// The next event of a lobby whose time is up. Seating bots takes one for each.
    pub(super) fn end_the_wait(&self, now: Time) -> Option<Event> {
        let needed = if self.admission == Admission::Rematch { 2 } else { 1 };
        let command = match self.rules.after_lobby_timeout {
            _ if self.people().count() < needed => Command::Cancel,
            AfterLobbyTimeout::Cancel => Command::Cancel,
            AfterLobbyTimeout::SeatBots if self.joins < MAX_JOINS => {
                Command::Admit(NewPlayer { bot: true, ..NewPlayer::default() })
            }
            AfterLobbyTimeout::Start | AfterLobbyTimeout::SeatBots => Command::Start,
        };
        self.obey(command, now)
    }

    fn obey(&self, command: Command, now: Time) -> Option<Event> {
        if let Ok(Decision::Event(event)) = self.decide(command, now) { Some(event) } else { None }
    }
}
