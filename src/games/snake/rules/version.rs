//! The versions of the rules, and the limits of each.
//!
//! A stored game and a replay are played again from their inputs, so a released version never
//! changes. A new rule, default or limit is a new version, with the old behaviour kept for the old.

use std::ops::RangeInclusive;
use std::time::Duration;

/// The default is the newest, which new games get.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Version {
    #[default]
    V1,
}

pub struct Limits {
    pub ticks: u32,
    pub inputs: u32,
    pub sides: RangeInclusive<u16>,
    pub intervals: RangeInclusive<Duration>,
    pub food_kinds: usize,
    pub food_name: usize,
    pub points: RangeInclusive<i32>,
    pub weights: RangeInclusive<u16>,
    /// The largest area for `FILL_BOARD`, and that limit in words.
    pub fill_board_area: (usize, &'static str),
}

impl Version {
    pub const ALL: [Self; 1] = [Self::V1];

    /// The version with this number. 0 means version 1, whose earliest games and replays have no
    /// number.
    pub fn numbered(number: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|version| version.number() == number.max(1))
    }

    pub fn number(self) -> u32 {
        match self {
            Self::V1 => 1,
        }
    }

    pub const fn limits(self) -> &'static Limits {
        match self {
            Self::V1 => &V1,
        }
    }
}

const V1: Limits = Limits {
    ticks: 1_000_000,
    inputs: 250_000,
    sides: 2..=100,
    intervals: Duration::from_millis(10)..=Duration::from_secs(10),
    food_kinds: 16,
    food_name: 32,
    points: -1_000..=1_000,
    weights: 1..=1_000,
    fill_board_area: (1_600, "at most 1,600 cells"),
};
