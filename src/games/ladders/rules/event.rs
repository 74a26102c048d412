//! What can happen to a game after its creation. An event holds its own consequences.

use super::{Capacity, Cell, Die, Jump, Player, PlayerId, Sequence};
use crate::common::time::Time;
use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Waiting,
    Running,
    Over,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Event {
    pub sequence: Sequence,
    pub time: Time,
    pub change: Change,
    /// This and the fields below give the game as it stands after the event.
    pub status: Status,
    pub holder: Option<PlayerId>,
    pub deadline: Option<Time>,
    pub buzzer_opens: Option<Time>,
    pub outcome: Option<Outcome>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Change {
    /// With everybody who pressed, in seat order, if a window was judged.
    DiceHeld(PlayerId, Vec<Contender>),
    Moved(Move),
    Joined(Player),
    StartedEarly,
    TimedOut {
        player: PlayerId,
        forfeited: bool,
    },
    TurnRestarted,
    Left(PlayerId),
    CapacityChanged {
        cell: Cell,
        capacity: Option<Capacity>,
    },
    Cancelled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Contender {
    pub player: PlayerId,
    /// As it was counted, if the judge counts it.
    pub reaction: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Move {
    pub player: PlayerId,
    pub die: Die,
    pub from: Cell,
    pub landed: Cell,
    pub jumps: Vec<Jump>,
    pub to: Cell,
    pub result: MoveResult,
    pub bumped: Vec<PlayerId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MoveResult {
    Moved,
    Overshot,
    Blocked,
    Won,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub reason: EndReason,
    pub winner: Option<PlayerId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EndReason {
    Finished,
    LastPlayer,
    Abandoned,
    Cancelled,
    EventLimit,
}
