//! Snakepit: a game server where a game is never lost and never wrong.

pub mod pb;
pub mod rules;
