//! When a running game of Snake ticks.

use std::time::Duration;

use tokio::time::Instant;

/// A game with no input and no watcher for this long is paused.
const UNATTENDED: Duration = Duration::from_mins(10);

pub struct Metronome {
    /// When the last tick was meant to be. Counting from it, not from when it ran, stops drift.
    beat: Instant,
    /// Set while the last tick, or the start, has yet to be published.
    unpublished: Option<Unpublished>,
    attended: Instant,
}

enum Unpublished {
    Start,
    Tick,
}

impl Metronome {
    pub fn start(now: Instant) -> Self {
        Self { beat: now, unpublished: Some(Unpublished::Start), attended: now }
    }

    /// `interval` is the one in force now, after any meal.
    pub fn next_tick(&self, interval: Duration) -> Instant {
        self.beat + interval
    }

    /// `interval` is the one that led up to this tick.
    pub fn tick(&mut self, interval: Duration) {
        self.beat += interval;
        self.unpublished = Some(Unpublished::Tick);
    }

    /// A tick that a stall or a slow disk made more than half an interval late becomes the new
    /// beat, so the player never sees ticks come in a burst.
    pub fn published(&mut self, now: Instant, interval: Duration) {
        match self.unpublished.take() {
            Some(Unpublished::Tick) if now <= self.beat + interval / 2 => {}
            Some(_) => self.beat = now,
            None => {}
        }
    }

    pub fn attend(&mut self, now: Instant) {
        self.attended = now;
    }

    pub fn is_unattended(&self, now: Instant) -> bool {
        now >= self.attended + UNATTENDED
    }
}
