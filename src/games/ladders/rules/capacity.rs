//! How many players a cell holds.

use crate::common::violations::Violations;
use crate::games::ladders::rules::Cell;

/// A number of players, never negative.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capacity(i32);

impl Capacity {
    pub const CLOSED: Self = Self(0);

    pub fn new(players: i32) -> Option<Self> {
        (players >= 0).then_some(Self(players))
    }

    /// Checks the capacity that a caller asks for on `cell`.
    pub fn requested(field: &str, cell: i32, players: i32) -> Result<Self, Violations> {
        Self::new(players).ok_or_else(|| {
            Violations::one(
                field,
                format_args!("cell {cell} cannot hold {players} players; use 0 or more"),
            )
        })
    }

    pub fn closed_cells(capacities: impl IntoIterator<Item = (Cell, Self)>) -> Vec<Cell> {
        let closed = capacities.into_iter().filter(|&(_, capacity)| capacity == Self::CLOSED);
        closed.map(|(cell, _)| cell).collect()
    }

    pub fn players(self) -> i32 {
        self.0
    }

    pub fn has_room_beside(self, occupants: usize) -> bool {
        i32::try_from(occupants).is_ok_and(|occupants| occupants < self.0)
    }
}

impl From<u16> for Capacity {
    fn from(players: u16) -> Self {
        Self(players.into())
    }
}
