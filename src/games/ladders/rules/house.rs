//! House rules: the choices that a game's creator makes, with their defaults and bounds.

use std::time::Duration;

use super::Capacity;
use crate::common::violations::Violations;

const MIN_TURN_TIMEOUT: Duration = Duration::from_millis(100);
const MAX_TURN_TIMEOUT: Duration = Duration::from_hours(30 * 24);
const MAX_BOT_DELAY: Duration = Duration::from_mins(1);
const DEFAULT_BOT_DELAY: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TurnOrder {
    #[default]
    Buzzer,
    Rotation,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum WhenFull {
    #[default]
    Stay,
    Bump,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Overshoot {
    #[default]
    Stay,
    Bounce,
    Win,
}

/// The rules that matter to a lone piece.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Movement {
    pub overshoot: Overshoot,
    pub chain_jumps: bool,
}

/// The rules as a caller wrote them, unchecked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RulesSetup {
    pub turn_order: TurnOrder,
    /// 0 stands for the turn order's default.
    pub default_capacity: i32,
    pub when_full: WhenFull,
    pub movement: Movement,
    pub roll_again_on_six: bool,
    pub turn_timeout: Option<Duration>,
    pub bot_delay: Option<Duration>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rules {
    pub turn_order: TurnOrder,
    pub default_capacity: Capacity,
    pub when_full: WhenFull,
    pub movement: Movement,
    pub roll_again_on_six: bool,
    pub turn_timeout: Option<Duration>,
    pub bot_delay: Duration,
}

impl Rules {
    /// Checks `setup`, and fills in the defaults of a game with that many `seats`.
    pub fn new(setup: &RulesSetup, seats: u16) -> Result<Self, Violations> {
        let mut violations = Violations::default();
        let default_capacity = match (setup.default_capacity, setup.turn_order) {
            (0, TurnOrder::Buzzer) => Capacity::from(1),
            (0, TurnOrder::Rotation) => Capacity::from(seats),
            (given, _) => Capacity::new(given).unwrap_or_else(|| {
                violations.add(
                    "rules.default_capacity",
                    format_args!("{given} is negative; use 1 or more"),
                );
                Capacity::CLOSED
            }),
        };
        if let Some(timeout) = setup.turn_timeout
            && !(MIN_TURN_TIMEOUT..=MAX_TURN_TIMEOUT).contains(&timeout)
        {
            violations.add(
                "rules.turn_timeout",
                format_args!("{timeout:?} is out of range; use 100 ms to 30 days, or leave it unset for no timer"),
            );
        }
        let bot_delay = setup.bot_delay.unwrap_or(DEFAULT_BOT_DELAY);
        if bot_delay > MAX_BOT_DELAY {
            violations.add(
                "rules.bot_delay",
                format_args!("{bot_delay:?} is out of range; use 0 to 1 minute"),
            );
        }
        violations.or(Self {
            turn_order: setup.turn_order,
            default_capacity,
            when_full: setup.when_full,
            movement: setup.movement,
            roll_again_on_six: setup.roll_again_on_six,
            turn_timeout: setup.turn_timeout,
            bot_delay,
        })
    }
}
