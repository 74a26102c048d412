//! Snakepit: a game server where a game is never lost and never wrong.
