//! Snake, the arcade game.

pub mod codec;
mod error;
pub mod game;
mod metronome;
mod replays;
pub mod rules;
mod service;
mod watch;

pub use self::service::{Handlers, ROLE};
