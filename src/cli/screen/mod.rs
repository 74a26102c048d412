//! What `play` and `snake` share to run in a full-screen terminal.

pub mod draw;
pub mod game_loop;
pub mod terminal;
