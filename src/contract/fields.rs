//! The contract's field numbers, for code that reads or writes protobuf's bytes itself.
//!
//! Each message has a module with a constant for each field, such as `answer::TAG`, and for each
//! list in the messages that it holds, such as `quick_match_request::GAME_LABELS`.

#![allow(dead_code, reason = "every field is generated, and few are used")]

#[derive(Debug, Clone, Copy)]
pub struct Field {
    /// Such as `game.labels`.
    pub name: &'static str,
    /// The field number of each part of the name.
    pub path: &'static [u32],
    /// It is a list of numbers, of which one entry on the wire can hold many.
    pub packed: bool,
}

impl Field {
    /// Its number in the message that declares it.
    pub const fn number(self) -> u32 {
        self.path[self.path.len() - 1]
    }
}

include!(concat!(env!("OUT_DIR"), "/fields.rs"));
