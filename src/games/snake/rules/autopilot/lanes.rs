//! The one-way lanes that `FILL_BOARD` keeps to.
//!
//! Rows run right and left by turns, and columns up and down, so that traffic circles each 2 x 2
//! *block* one way and each *corner* between four blocks the other way. Blocks and corners are both
//! *hubs*, and the whole rim of the board counts as one corner. A cell touches one of each kind,
//! and has up to two exits: one keeps its block, and the other keeps its corner.
//!
//! A move from block to block links the two, and one from corner to corner lays a wall between two
//! blocks. A snake lies on a circuit through every cell exactly if neither its links nor its walls
//! form a ring. docs/internals/autopilots.md has the argument.

use crate::games::snake::rules::{Direction, Grid, Settings, Spot};

/// Cells and hubs are both *sites*, numbered together: first the cells, and then the hubs.
pub(super) type Hub = u16;

#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub direction: Direction,
    pub to: Spot,
    /// The hub that `to` touches and the cell before it does not, unless both are on the rim.
    pub hub: Hub,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    row: u16,
    column: u16,
    pub block: Hub,
    corner: Hub,
    /// The exit that stays in the block.
    pub within: Exit,
    /// The exit into the next block, unless the board ends there.
    pub across: Option<Exit>,
    /// The other cell with the same two exits. Whichever one takes, the other must take the other.
    pub twin: Option<Spot>,
}

pub(super) struct Lanes {
    pub cells: Vec<Cell>,
    pub sites: usize,
}

impl Lanes {
    pub fn new(settings: &Settings) -> Self {
        let grid = Grid { wrap: false, ..settings.grid };
        let Grid { rows, columns, .. } = grid;
        let blocks = rows / 2 * (columns / 2);
        let block =
            |(row, column): (u16, u16)| rows * columns + row / 2 * (columns / 2) + column / 2;
        // A corner is numbered after the block below it and to its right. The first is the rim.
        let corner = |(row, column): (u16, u16)| {
            let inside = (1..rows - 1).contains(&row) && (1..columns - 1).contains(&column);
            blocks + block(if inside { (row + 1, column + 1) } else { (0, 0) })
        };
        // The start's row runs right, so that the first move is never a reverse.
        let clockwise = grid.row_and_column(settings.start).0.is_multiple_of(2);

        let cell = |row: u16, column: u16| {
            let rightward = row.is_multiple_of(2) == clockwise;
            let upward = column.is_multiple_of(2) == clockwise;
            let next_column = if rightward { column + 1 } else { column.wrapping_sub(1) };
            let next_row = if upward { row.wrapping_sub(1) } else { row + 1 };
            let sideways =
                (if rightward { Direction::Right } else { Direction::Left }, (row, next_column));
            let upright =
                (if upward { Direction::Up } else { Direction::Down }, (next_row, column));
            let (within, across) = if next_column / 2 == column / 2 {
                (sideways, upright)
            } else {
                (upright, sideways)
            };
            let forks = next_row < rows && next_column < columns;
            let spot = |(row, column): (u16, u16)| Spot(row * columns + column);
            let exit = |(direction, to), hub| Exit { direction, to: spot(to), hub };
            Cell {
                row,
                column,
                block: block((row, column)),
                corner: corner((row, column)),
                within: exit(within, corner(within.1)),
                across: forks.then(|| exit(across, block(across.1))),
                twin: forks.then(|| spot((next_row, next_column))),
            }
        };
        let mut cells = Vec::with_capacity(grid.area());
        for row in 0..rows {
            cells.extend((0..columns).map(|column| cell(row, column)));
        }
        Self { cells, sites: grid.area() + 2 * usize::from(blocks) }
    }

    pub fn at(&self, spot: Spot) -> &Cell {
        &self.cells[spot.index()]
    }

    /// The sites that a snake touches by lying on `spot`.
    pub fn touched_from(&self, spot: Spot) -> [usize; 3] {
        let cell = self.at(spot);
        [spot.0, cell.block, cell.corner].map(usize::from)
    }

    /// No way between the two has fewer moves.
    pub fn distance(&self, a: Spot, b: Spot) -> u16 {
        let (a, b) = (self.at(a), self.at(b));
        a.row.abs_diff(b.row) + a.column.abs_diff(b.column)
    }
}

impl Cell {
    pub fn exits(&self) -> impl Iterator<Item = Exit> {
        std::iter::once(self.within).chain(self.across)
    }
}
