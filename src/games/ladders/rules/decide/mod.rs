//! Which event a call, a timer or a bot leads to. Nothing here changes a game.

mod commands;
mod lobby;
mod moves;
mod round;
mod timers;

pub use commands::{Command, Decision, Refusal, Rejection};
pub use lobby::LOBBY_OVERTIME;
pub use round::{Press, Round};
pub use timers::Wakeup;
