//! The board's geometry: cells, directions, and sets of cells.

use fixedbitset::{Block, FixedBitSet};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    pub fn opposite(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// A cell of a [`Grid`], numbered in reading order from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot(pub u16);

impl Spot {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    pub rows: u16,
    pub columns: u16,
    pub wrap: bool,
}

impl Grid {
    /// `None` if 16 bits could not hold its cells, and the autopilots' counts of them.
    pub fn new(rows: i32, columns: i32, wrap: bool) -> Option<Self> {
        let grid = Self { rows: rows.try_into().ok()?, columns: columns.try_into().ok()?, wrap };
        i16::try_from(grid.area()).is_ok().then_some(grid)
    }

    pub fn area(self) -> usize {
        usize::from(self.rows) * usize::from(self.columns)
    }

    /// `None` off the board.
    pub fn spot(self, row: i32, column: i32) -> Option<Spot> {
        let row = u16::try_from(row).ok().filter(|&row| row < self.rows)?;
        let column = u16::try_from(column).ok().filter(|&column| column < self.columns)?;
        Some(Spot(row * self.columns + column))
    }

    pub fn row_and_column(self, spot: Spot) -> (u16, u16) {
        (spot.0 / self.columns, spot.0 % self.columns)
    }

    /// `None` at a wall.
    pub fn neighbour(self, spot: Spot, direction: Direction) -> Option<Spot> {
        let (row, column) = self.row_and_column(spot);
        let (row, column) = (i32::from(row), i32::from(column));
        let (row, column) = match direction {
            Direction::Up => (row - 1, column),
            Direction::Down => (row + 1, column),
            Direction::Left => (row, column - 1),
            Direction::Right => (row, column + 1),
        };
        if self.wrap {
            self.spot(row.rem_euclid(self.rows.into()), column.rem_euclid(self.columns.into()))
        } else {
            self.spot(row, column)
        }
    }
}

/// A set of a grid's cells, a bit for each.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SpotSet {
    bits: FixedBitSet,
    len: usize,
}

impl SpotSet {
    pub fn empty(grid: Grid) -> Self {
        Self { bits: FixedBitSet::with_capacity(grid.area()), len: 0 }
    }

    pub fn count(&self) -> usize {
        self.len
    }

    pub fn contains(&self, spot: Spot) -> bool {
        self.bits.contains(spot.index())
    }

    /// Whether `spot` was new, and on the grid.
    pub fn insert(&mut self, spot: Spot) -> bool {
        let new = spot.index() < self.bits.len() && !self.bits.put(spot.index());
        self.len += usize::from(new);
        new
    }

    pub fn remove(&mut self, spot: Spot) {
        if self.contains(spot) {
            self.bits.remove(spot.index());
            self.len -= 1;
        }
    }

    /// Cell number `n`, from 0, of those not in the set. `n` must be less than their count.
    pub fn nth_absent(&self, mut n: u32) -> Option<Spot> {
        for (place, word) in (0..).zip(self.bits.as_slice()) {
            let mut absent = !word;
            if let Some(rest) = n.checked_sub(absent.count_ones()) {
                n = rest;
                continue;
            }
            for _ in 0..n {
                absent &= absent - 1;
            }
            return u16::try_from(place * Block::BITS + absent.trailing_zeros()).ok().map(Spot);
        }
        None
    }
}
