//! Snakes and Ladders. A game decides an [`Event`] without changing, and changes only by applying one.

mod analysis;
mod board;
mod capacity;
mod decide;
mod event;
mod game;
mod house;
mod seats;
mod setup;
#[cfg(test)]
mod tests;
mod units;

pub use analysis::{Analysis, analyze};
pub use board::{Board, BoardSetup, Jump, MAX_CELLS, MAX_JUMPS};
pub use capacity::Capacity;
pub use decide::{Command, Decision, LOBBY_OVERTIME, Press, Refusal, Rejection, Round, Wakeup};
pub use event::{Change, Contender, EndReason, Event, Move, MoveResult, Outcome, Status};
pub use game::{Game, JoinPolicy};
pub use house::{
    AfterLobbyTimeout, Buzzer, BuzzerSetup, Judge, MAX_TIMEOUT, Movement, Overshoot, Rules,
    RulesSetup, TurnOrder, WhenFull,
};
pub use seats::{MAX_SEATS, NewPlayer, Player};
pub use setup::{Setup, SetupError};
pub use units::{Cell, Die, PlayerId, Sequence};
