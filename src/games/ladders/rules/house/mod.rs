//! The house rules that a game's creator chooses, and their bounds.

mod bounds;
mod buzzer;
mod rules;

pub use bounds::MAX_TIMEOUT;
pub use buzzer::{Buzzer, BuzzerSetup, Judge};
pub use rules::{AfterLobbyTimeout, Movement, Overshoot, Rules, RulesSetup, TurnOrder, WhenFull};
