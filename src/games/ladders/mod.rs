//! Snakes and Ladders, with a buzzer or in turns.

pub mod codec;
mod error;
pub mod game;
pub mod rules;
mod service;
mod watch;

pub use self::service::service;
