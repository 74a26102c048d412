//! Creating games and appending to them. Turns share a statement, and any other write has its own.

mod due;
mod rewrite;
mod turns;
mod with_effects;

pub use self::due::correct_earliest_due;
pub use self::rewrite::{rewrite, summaries};
pub use self::turns::TurnWriter;
pub use self::with_effects::{append, create};
