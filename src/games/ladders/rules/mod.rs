//! Snakes and Ladders. A game decides an [`Event`] without changing, and changes only by applying one.

mod analysis;
mod board;
mod bounds;
mod buzzer;
mod capacity;
mod decide;
mod event;
mod game;
mod house;
mod lobby;
mod moves;
mod round;
mod seats;
mod setup;
#[cfg(test)]
mod tests;
mod timers;
mod units;

pub use analysis::{Analysis, analyze};
pub use board::{Board, BoardSetup, Jump, MAX_CELLS, MAX_JUMPS};
pub use bounds::MAX_TIMEOUT;
pub use buzzer::{Buzzer, BuzzerSetup, Judge};
pub use capacity::Capacity;
pub use decide::{Command, Decision, Refusal, Rejection};
pub use event::{Change, Contender, EndReason, Event, Move, MoveResult, Outcome, Status};
pub use game::{Game, JoinPolicy};
pub use house::{AfterLobbyTimeout, Movement, Overshoot, Rules, RulesSetup, TurnOrder, WhenFull};
pub use lobby::LOBBY_OVERTIME;
pub use round::{Press, Round};
pub use seats::{MAX_SEATS, NewPlayer, Player};
pub use setup::{Setup, SetupError};
pub use timers::Wakeup;
pub use units::{Cell, Die, PlayerId, Sequence};
