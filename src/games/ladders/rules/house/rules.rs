//! House rules: the choices that a game's creator makes, with their defaults and bounds.

use std::time::Duration;

use super::bounds::{DELAY, IDLE_TIMEOUT, TIMEOUT};
use crate::common::violations::Violations;
use crate::games::ladders::rules::{Buzzer, BuzzerSetup, Capacity};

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

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum AfterLobbyTimeout {
    #[default]
    Start,
    SeatBots,
    Cancel,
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
    /// 0 stands for the default, which depends on the turn order and on `when_full`.
    pub default_capacity: i32,
    pub when_full: WhenFull,
    pub movement: Movement,
    pub roll_again_on_six: bool,
    pub turn_timeout: Option<Duration>,
    pub bot_delay: Option<Duration>,
    pub buzzer: Option<BuzzerSetup>,
    pub lobby_timeout: Option<Duration>,
    pub after_lobby_timeout: AfterLobbyTimeout,
    pub idle_timeout: Option<Duration>,
    pub players_may_start: bool,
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
    pub buzzer: Option<Buzzer>,
    pub lobby_timeout: Option<Duration>,
    pub after_lobby_timeout: AfterLobbyTimeout,
    pub idle_timeout: Option<Duration>,
    pub players_may_start: bool,
}

impl Rules {
    /// Checks `setup`, and fills in the defaults of a game with that many `seats`.
    pub fn new(setup: &RulesSetup, seats: u16) -> Result<Self, Violations> {
        let mut violations = Violations::default();
        let default_capacity = match (setup.default_capacity, setup.turn_order) {
            (0, TurnOrder::Rotation) if setup.when_full == WhenFull::Stay => Capacity::from(seats),
            (0, _) => Capacity::from(1),
            (given, _) => Capacity::new(given).unwrap_or_else(|| {
                violations.add(
                    "rules.default_capacity",
                    format_args!("{given} is negative; use 1 or more"),
                );
                Capacity::CLOSED
            }),
        };
        TIMEOUT.check("turn_timeout", setup.turn_timeout, &mut violations);
        DELAY.check("bot_delay", setup.bot_delay, &mut violations);
        match setup.buzzer {
            Some(_) if setup.turn_order == TurnOrder::Rotation => violations.add(
                "rules.buzzer",
                "a game played in turns has no buzzer; leave it unset, or use TURN_ORDER_BUZZER",
            ),
            Some(buzzer) => buzzer.check(&mut violations),
            None => {}
        }
        TIMEOUT.check("lobby_timeout", setup.lobby_timeout, &mut violations);
        IDLE_TIMEOUT.check("idle_timeout", setup.idle_timeout, &mut violations);
        violations.or(Self::filled(setup, default_capacity))
    }

    /// `setup` with its other defaults, and no limit checked.
    pub fn filled(setup: &RulesSetup, default_capacity: Capacity) -> Self {
        Self {
            turn_order: setup.turn_order,
            default_capacity,
            when_full: setup.when_full,
            movement: setup.movement,
            roll_again_on_six: setup.roll_again_on_six,
            turn_timeout: setup.turn_timeout,
            bot_delay: setup.bot_delay.unwrap_or(DEFAULT_BOT_DELAY),
            buzzer: setup.buzzer.map(BuzzerSetup::with_defaults),
            lobby_timeout: setup.lobby_timeout,
            after_lobby_timeout: setup
                .lobby_timeout
                .map(|_| setup.after_lobby_timeout)
                .unwrap_or_default(),
            idle_timeout: setup.idle_timeout,
            players_may_start: setup.players_may_start,
        }
    }
}
