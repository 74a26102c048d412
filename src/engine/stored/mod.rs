//! What the engine stores: a game's records and checkpoints, the feed's entries, and the names
//! that lead to them.

pub mod envelope;
pub(super) mod hints;
pub(super) mod history;
pub(super) mod notice;
pub mod tags;
