//! The order of one stream's calls on each game. A call begins when the one before has had the
//! game's lock, or has been sent on to the game's owner.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, VecDeque};

use super::shrink::shrink;
use crate::common::ids::GameId;
use crate::transport::call::CallId;

/// For each game that has a call under way: that call, and then those behind it.
#[derive(Default)]
pub struct Lanes(HashMap<GameId, (CallId, VecDeque<CallId>)>);

impl Lanes {
    /// Whether the call may begin at once.
    pub fn join(&mut self, call: CallId) -> bool {
        match call.game.map(|game| self.0.entry(game)) {
            Some(Entry::Occupied(mut lane)) => {
                lane.get_mut().1.push_back(call);
                return false;
            }
            Some(Entry::Vacant(lane)) => drop(lane.insert((call, VecDeque::new()))),
            None => {}
        }
        true
    }

    /// Takes `call` off the head of its lane, and gives the call that may now begin. A repeat does nothing.
    pub fn after(&mut self, call: CallId) -> Option<CallId> {
        let Entry::Occupied(mut lane) = self.0.entry(call.game?) else { return None };
        let (head, behind) = lane.get_mut();
        if *head != call {
            return None;
        }
        let next = behind.pop_front();
        match next {
            Some(next) => *head = next,
            None => drop(lane.remove()),
        }
        next
    }

    pub fn shrink(&mut self) {
        shrink(&mut self.0);
    }

    /// Takes out a call that has not begun.
    pub fn leave(&mut self, call: CallId) {
        if let Some((_, behind)) = call.game.and_then(|game| self.0.get_mut(&game)) {
            behind.retain(|other| *other != call);
        }
    }
}
