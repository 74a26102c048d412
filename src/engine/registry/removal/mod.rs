//! Taking things out of the store: a whole game, or one user from all of theirs.

mod delete;
mod rewrite;
mod user;

pub use self::user::{Remainder, Removal};
