//! The dice, and what the seed makes them show.

use crate::common::draws::Seed;

pub const MAX_DICE: u8 = 4;

/// A face of a die, 1 to 6.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Die(u8);

impl Die {
    pub const SIX: Self = Self(6);
    pub const FACES: [Self; 6] = [Self(1), Self(2), Self(3), Self(4), Self(5), Self(6)];

    pub fn new(pips: i32) -> Option<Self> {
        Self::FACES.into_iter().find(|face| i32::from(face.0) == pips)
    }

    pub fn pips(self) -> u8 {
        self.0
    }

    fn drawn(draw: u64) -> Self {
        let [remainder, ..] = (draw % 6).to_le_bytes();
        Self(1 + remainder)
    }
}

/// The one to four dice that are rolled together.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Roll {
    first: Die,
    others: [Option<Die>; MAX_DICE as usize - 1],
}

impl Roll {
    /// What roll number `k` of a game shows, counting from 1.
    pub fn drawn(seed: &Seed, k: u32, dice: u8) -> Self {
        let other = |j| (j <= dice).then(|| Die::drawn(seed.draw_for(&format!("{k}:{j}"))));
        Self { first: Die::drawn(seed.draw(k.into())), others: [2, 3, 4].map(other) }
    }

    /// `None` if there are no dice, or too many.
    pub fn of(dice: &[Die]) -> Option<Self> {
        let (&first, others) = dice.split_first().filter(|_| dice.len() <= MAX_DICE.into())?;
        Some(Self { first, others: std::array::from_fn(|i| others.get(i).copied()) })
    }

    /// Every way in which that many dice can fall.
    pub fn all(dice: u8) -> impl Iterator<Item = Self> {
        (0..6_u64.pow(dice.into())).map(move |way| {
            let die = |j: u8| Die::drawn(way / 6_u64.pow((j - 1).into()));
            Self { first: die(1), others: [2, 3, 4].map(|j| (j <= dice).then(|| die(j))) }
        })
    }

    pub fn first(self) -> Die {
        self.first
    }

    pub fn dice(self) -> impl Iterator<Item = Die> {
        std::iter::once(self.first).chain(self.others.into_iter().flatten())
    }

    pub fn sum(self) -> u8 {
        self.dice().map(Die::pips).sum()
    }

    /// Every die shows 6.
    pub fn is_six(self) -> bool {
        self.dice().all(|die| die == Die::SIX)
    }

    /// Two dice or more, and all show the same.
    pub fn is_doubles(self) -> bool {
        self.dice().count() >= 2 && self.dice().all(|die| die == self.first)
    }
}

impl From<Die> for Roll {
    fn from(first: Die) -> Self {
        Self { first, others: [None; _] }
    }
}

/// A set of faces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Faces(u8);

impl Faces {
    pub const NONE: Self = Self(0);

    pub fn contains(self, face: Die) -> bool {
        self.0 & (1 << face.0) != 0
    }

    pub fn is_empty(self) -> bool {
        self == Self::NONE
    }

    /// In rising order.
    pub fn iter(self) -> impl Iterator<Item = Die> {
        Die::FACES.into_iter().filter(move |&face| self.contains(face))
    }
}

impl FromIterator<Die> for Faces {
    fn from_iter<I: IntoIterator<Item = Die>>(faces: I) -> Self {
        Self(faces.into_iter().fold(0, |set, face| set | (1 << face.0)))
    }
}
