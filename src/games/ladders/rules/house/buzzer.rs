//! The house rules that make the buzzer a contest of players, and not of networks.

use std::time::Duration;

use super::bounds::{DELAY, WINDOW};
use crate::common::violations::Violations;

const DEFAULT_WINDOW: Duration = Duration::from_millis(250);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Judge {
    #[default]
    FirstToArrive,
    FastestReaction,
    Lottery,
}

/// As a caller wrote them, unchecked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct BuzzerSetup {
    pub rest: Option<Duration>,
    pub false_start_lockout: Option<Duration>,
    pub mover_wait: Option<Duration>,
    pub judge: Judge,
    pub window: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Buzzer {
    pub rest: Duration,
    pub false_start_lockout: Duration,
    pub mover_wait: Duration,
    pub judge: Judge,
    /// Set unless the first press wins at once.
    pub window: Option<Duration>,
}

impl BuzzerSetup {
    pub(super) fn check(&self, violations: &mut Violations) {
        DELAY.check("buzzer.rest", self.rest, violations);
        DELAY.check("buzzer.false_start_lockout", self.false_start_lockout, violations);
        DELAY.check("buzzer.mover_wait", self.mover_wait, violations);
        WINDOW.check("buzzer.window", self.window, violations);
    }

    pub fn with_defaults(self) -> Buzzer {
        Buzzer {
            rest: self.rest.unwrap_or_default(),
            false_start_lockout: self.false_start_lockout.unwrap_or_default(),
            mover_wait: self.mover_wait.unwrap_or_default(),
            judge: self.judge,
            window: (self.judge != Judge::FirstToArrive)
                .then(|| self.window.unwrap_or(DEFAULT_WINDOW)),
        }
    }
}
