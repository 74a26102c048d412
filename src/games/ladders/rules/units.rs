//! The numbers of the board game, each in a type of its own.

use std::fmt;

use crate::common::draws::Seed;

/// A cell's number. 0 is the start, off the board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(pub u16);

impl Cell {
    pub const START: Self = Self(0);

    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PlayerId(pub i32);

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// An event's place in its game's history, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sequence(pub u32);

impl Sequence {
    pub const FIRST: Self = Self(1);

    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

/// A face of the die, 1 to 6.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Die(u8);

impl Die {
    pub const SIX: Self = Self(6);
    pub const FACES: [Self; 6] = [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];

    pub fn new(pips: i32) -> Option<Self> {
        Self::FACES.into_iter().find(|face| i32::from(face.0) == pips)
    }

    /// What roll number `roll` of a game shows, counting from 1.
    pub fn rolled(seed: &Seed, roll: u32) -> Self {
        let [remainder, ..] = (seed.draw(roll.into()) % 6).to_le_bytes();
        Self(1 + remainder)
    }

    pub fn pips(self) -> u8 {
        self.0
    }
}
