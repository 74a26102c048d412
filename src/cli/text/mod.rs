//! Text in and out: the user's files, lines of output, and JSON.

pub mod file;
pub mod json;
pub mod output;
