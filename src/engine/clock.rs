//! The time of day, for what is stored, beside Tokio's clock, for waiting.

use std::time::{SystemTime, UNIX_EPOCH};

use tokio::time::Instant;

use crate::common::time::Time;

#[derive(Debug, Clone, Copy, Default)]
pub struct Clock {
    /// If set, the time of day follows Tokio's clock from this point, and so pauses with it.
    anchor: Option<(Time, Instant)>,
}

impl Clock {
    #[cfg(feature = "internals")]
    pub fn following_tokio(from: Time) -> Self {
        Self { anchor: Some((from, Instant::now())) }
    }

    pub fn now(&self) -> Time {
        match self.anchor {
            Some((time, instant)) => time + instant.elapsed(),
            None => Time(0) + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default(),
        }
    }
}

/// What a game may know of the world when it acts.
#[derive(Debug, Clone, Copy)]
pub struct Moment {
    pub time: Time,
    pub instant: Instant,
    /// Since when the game has had a server whose store takes writes. `None` while it has not.
    pub up_since: Option<Time>,
    pub watched: bool,
}
