//! Snakes and Ladders. A game decides an [`Event`] without changing, and changes only by applying one.

mod analysis;
mod apply;
mod board;
mod capacity;
mod decide;
mod dice;
mod event;
mod game;
mod house;
mod random_board;
mod seats;
mod setup;
#[cfg(test)]
mod tests;
mod units;

pub use analysis::{Analysis, analyze};
pub use board::{Board, BoardSetup, Jump, MAX_CELLS, MAX_JUMPS};
pub use capacity::Capacity;
pub use decide::{
    BuzzerRound, Command, Decision, LOBBY_OVERTIME, MAX_GRACE, MAX_QUESTION, OUTAGE, Press,
    Refusal, Rejection, Sightings, Wakeup,
};
pub use dice::{Die, Faces, MAX_DICE, Roll};
pub use event::{Change, Contender, EndReason, Event, Move, MoveResult, Outcome, Question, Status};
pub use game::{Game, JoinPolicy};
pub use house::{
    AfterLobbyTimeout, Bonuses, Buzzer, BuzzerSetup, Judge, MAX_ROUNDS, MAX_TIMEOUT, Movement,
    Overshoot, Presence, PresenceSetup, Rules, RulesSetup, Sixes, ThirdSix, TurnOrder, WhenAway,
    WhenFull,
};
pub use random_board::{RandomBoard, RandomBoardSetup};
pub use seats::{MAX_SEATS, NewPlayer, Player, default_piece};
pub use setup::{Setup, SetupError};
pub use units::{Cell, PlayerId, Sequence};
