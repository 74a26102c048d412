//! What a waiting game does by itself.

use super::decide::MAX_JOINS;
use super::{Admission, AfterLobbyTimeout, Command, Decision, Event, Game, NewPlayer, Status};
use crate::common::time::Time;

impl Game {
    pub fn lobby_deadline(&self) -> Option<Time> {
        let timeout = self.rules.lobby_timeout.filter(|_| self.status == Status::Waiting)?;
        Some(self.created + timeout)
    }

    /// Whether the server may still seat that many players here.
    pub fn has_room_for(&self, players: usize, now: Time) -> bool {
        let joins_left = MAX_JOINS.saturating_sub(self.joins).min(self.open_seats.into());
        self.status == Status::Waiting
            && self.lobby_deadline().is_none_or(|deadline| now < deadline)
            && u32::try_from(players).is_ok_and(|players| players <= joins_left)
    }

    /// The end of a lobby that has no host to cancel it, once nothing can come of it.
    pub fn end_if_deserted(&self, now: Time) -> Option<Event> {
        let is_deserted = self.status == Status::Waiting
            && self.admission != Admission::Anyone
            && (self.joins >= MAX_JOINS || (self.joins > 0 && self.people().next().is_none()));
        self.obey(is_deserted.then_some(Command::Cancel)?, now)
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
