//! What a waiting game does by itself.

use std::time::Duration;

use super::commands::MAX_JOINS;
use super::timers::grace_period;
use crate::common::time::Time;
use crate::games::ladders::rules::{
    AfterLobbyTimeout, Command, Decision, Event, Game, JoinPolicy, NewPlayer, Status,
};

/// The most that outages can extend a lobby's deadline. Without a limit, repeated outages would
/// keep it open for ever, and after a long one it would seat newcomers beside players who have
/// gone.
pub const LOBBY_OVERTIME: Duration = Duration::from_mins(5);

impl Game {
    pub fn lobby_deadline(&self) -> Option<Time> {
        let timeout = self.rules.lobby_timeout.filter(|_| self.status == Status::Waiting)?;
        Some(self.created + timeout)
    }

    /// The lobby's deadline, or later if an outage that ended at `up_since` left too little time to
    /// join.
    pub fn extended_lobby_deadline(&self, up_since: Time) -> Option<Time> {
        let deadline = self.lobby_deadline()?;
        let fair = up_since + grace_period(self.rules.lobby_timeout?);
        Some(fair.min(deadline + LOBBY_OVERTIME).max(deadline))
    }

    /// Whether the server may still seat that many players here.
    pub fn can_seat(&self, players: usize, now: Time, up_since: Time) -> bool {
        let joins_left = MAX_JOINS.saturating_sub(self.joins).min(self.open_seats.into());
        self.status == Status::Waiting
            && self.extended_lobby_deadline(up_since).is_none_or(|end| now < end)
            && u32::try_from(players).is_ok_and(|players| players <= joins_left)
    }

    /// Ends the lobby of a quick match or a rematch once nobody more can join, since it has no host
    /// to do so.
    pub fn end_if_nobody_can_join(&self, now: Time) -> Option<Event> {
        if self.status != Status::Waiting || self.join_policy == JoinPolicy::Anyone {
            return None;
        }
        if self.joins >= MAX_JOINS || (self.joins > 0 && self.people().next().is_none()) {
            return self.event_for(Command::Cancel, now);
        }
        let only_leavers_are_missing = self.join_policy == JoinPolicy::Rematch
            && usize::from(self.open_seats) <= self.former_players.len();
        only_leavers_are_missing.then(|| self.close_lobby(now))?
    }

    /// The next event of a lobby whose time is up. Seating bots takes one for each.
    pub(super) fn close_lobby(&self, now: Time) -> Option<Event> {
        let needed = if self.join_policy == JoinPolicy::Rematch { 2 } else { 1 };
        let command = match self.rules.after_lobby_timeout {
            _ if self.people().count() < needed => Command::Cancel,
            AfterLobbyTimeout::Cancel => Command::Cancel,
            AfterLobbyTimeout::SeatBots if self.joins < MAX_JOINS => {
                Command::ServerJoin(NewPlayer { bot: true, ..NewPlayer::default() })
            }
            AfterLobbyTimeout::Start | AfterLobbyTimeout::SeatBots => Command::Start,
        };
        self.event_for(command, now)
    }

    fn event_for(&self, command: Command, now: Time) -> Option<Event> {
        if let Ok(Decision::Event(event)) = self.decide(command, now) { Some(event) } else { None }
    }
}
