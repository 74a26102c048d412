//! The board as a graph: where each roll leads, and which cells a game can visit and finish from.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use crate::games::ladders::rules::{Board, Cell, Die, Movement};

/// A value for each cell from the start to the last. `Board::path` leads to no other.
#[derive(Debug, Clone)]
pub struct PerCell<T>(Vec<T>);

impl<T: Clone> PerCell<T> {
    pub fn new(last: Cell, value: T) -> Self {
        Self(vec![value; last.index() + 1])
    }
}

impl<T> Index<Cell> for PerCell<T> {
    type Output = T;

    fn index(&self, cell: Cell) -> &T {
        &self.0[cell.index()]
    }
}

impl<T> IndexMut<Cell> for PerCell<T> {
    fn index_mut(&mut self, cell: Cell) -> &mut T {
        &mut self.0[cell.index()]
    }
}

pub struct Chain {
    pub start: Cell,
    pub last: Cell,
    /// Where each face of the die leads.
    pub ends: PerCell<[Cell; 6]>,
    /// The last move of a shortest way to each cell that a game can reach, but for the start.
    arrivals: PerCell<Option<(Cell, Die)>>,
    /// Whether some game visits the cell and goes on to finish.
    viable: PerCell<bool>,
}

impl Chain {
    /// `start` must lie before the last cell.
    pub fn new(board: &Board, movement: Movement, start: Cell, closed: &[Cell]) -> Self {
        let last = board.last();
        let mut is_open = PerCell::new(last, true);
        closed.iter().for_each(|&cell| is_open[cell] = false);
        let mut ends = PerCell::new(last, [last; 6]);
        let mut arrivals = PerCell::new(last, None);
        let mut sources = PerCell::new(last, Vec::new());
        let mut open = VecDeque::from([start]);
        while let Some(from) = open.pop_front() {
            ends[from] = Die::FACES.map(|die| {
                let end = board.path(from, die.pips(), movement).map(|path| path.end);
                end.filter(|&end| is_open[end]).unwrap_or(from)
            });
            for (die, end) in Die::FACES.into_iter().zip(ends[from]) {
                sources[end].push(from);
                if end != start && arrivals[end].is_none() {
                    arrivals[end] = Some((from, die));
                    open.extend((end != last).then_some(end));
                }
            }
        }

        let mut viable = PerCell::new(last, false);
        let mut open = vec![last];
        while let Some(cell) = open.pop() {
            if !std::mem::replace(&mut viable[cell], true) {
                open.append(&mut sources[cell]);
            }
        }
        Self { start, last, ends, arrivals, viable }
    }

    pub fn is_viable(&self, cell: Cell) -> bool {
        self.viable[cell]
    }

    /// The cells that a game which finishes can roll from, in rising order.
    pub fn cells(&self) -> impl DoubleEndedIterator<Item = Cell> {
        (0..self.last.0).map(Cell).filter(|&cell| self.is_viable(cell))
    }

    /// Whether a game can reach a cell from which it cannot finish.
    pub fn has_trap(&self) -> bool {
        self.cells().flat_map(|cell| self.ends[cell]).any(|end| !self.is_viable(end))
    }

    pub fn shortest_game(&self) -> Option<Vec<Die>> {
        let moves =
            std::iter::successors(self.arrivals[self.last], |&(from, _)| self.arrivals[from]);
        let mut dice: Vec<Die> = moves.map(|(_, die)| die).collect();
        dice.reverse();
        (!dice.is_empty()).then_some(dice)
    }
}
