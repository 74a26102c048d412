//! The chance of finishing and the expected length, by an elimination without subtraction (GTH).
//!
//! Cells are eliminated from the top down. A piece gets below the cell at hand only by way of a
//! *tail*, a cell that some move leads down to, so a row has a column for each tail and no more.
//! A row is kept only while a lower cell still leads to it.

use std::collections::{BTreeMap, BTreeSet};

use super::chain::{Chain, PerCell};
use super::wide::Wide;
use crate::games::ladders::rules::Cell;

pub struct Solution {
    pub finish_chance: PerCell<Wide>,
    /// The expected rolls from the start until the game is finished or trapped.
    pub rolls: Wide,
}

/// Where a piece first gets out of the eliminated cells, and the rolls that it takes to.
#[derive(Clone)]
struct Row {
    /// The chance of each tail that is not eliminated, from the lowest.
    tails: Vec<Wide>,
    finish: Wide,
    trap: Wide,
    rolls: Wide,
}

impl Row {
    fn add(&mut self, other: &Self, term: impl Fn(Wide) -> Wide) {
        for (mine, &theirs) in self.tails.iter_mut().zip(&other.tails) {
            *mine = *mine + term(theirs);
        }
        self.finish = self.finish + term(other.finish);
        self.trap = self.trap + term(other.trap);
        self.rolls = self.rolls + term(other.rolls);
    }

    /// Dividing by the sum of the ways out, rather than by 1 less the way back, cancels no digits.
    fn normalize(&mut self) {
        let scale =
            Wide::ONE / (self.tails.iter().copied().sum::<Wide>() + self.finish + self.trap);
        for value in
            self.tails.iter_mut().chain([&mut self.finish, &mut self.trap, &mut self.rolls])
        {
            *value = *value * scale;
        }
    }
}

/// It must be possible to finish from the start.
pub fn solve(chain: &Chain) -> Solution {
    let mut tails = BTreeSet::new();
    let mut lowest_source = PerCell::new(chain.last, None);
    for cell in chain.cells().rev() {
        for end in chain.ends[cell].into_iter().filter(|&end| chain.is_viable(end)) {
            if end < cell {
                tails.insert(end);
            } else {
                lowest_source[end] = Some(cell);
            }
        }
    }
    let mut tails = Vec::from_iter(tails);

    let has_trap = chain.has_trap();
    let mut rows = BTreeMap::new();
    let mut tail_rows = Vec::new();
    for cell in chain.cells().rev() {
        let mut row = one_roll(chain, cell, &tails, &rows);
        rows.retain(|&kept, _| {
            kept == chain.start || lowest_source[kept].is_some_and(|c| c < cell)
        });
        let is_tail = tails.pop_if(|tail| *tail == cell).is_some();
        row.tails.truncate(tails.len());
        row.normalize();
        if is_tail {
            for other in rows.values_mut() {
                if let Some(chance) = other.tails.pop().filter(|chance| !chance.is_zero()) {
                    other.add(&row, |value| value * chance);
                }
            }
            tail_rows.extend(has_trap.then(|| (cell, row.clone())));
        }
        rows.insert(cell, row);
    }

    let finish_chance = if has_trap {
        finish_chances(chain, &tail_rows)
    } else {
        PerCell::new(chain.last, Wide::ONE)
    };
    Solution { finish_chance, rolls: rows.get(&chain.start).map_or(Wide::ZERO, |row| row.rolls) }
}

/// Six times the row of `cell`, with the faces that stay on it left out.
fn one_roll(chain: &Chain, cell: Cell, tails: &[Cell], rows: &BTreeMap<Cell, Row>) -> Row {
    let mut row = Row {
        tails: vec![Wide::ZERO; tails.len()],
        finish: Wide::ZERO,
        trap: Wide::ZERO,
        rolls: Wide::from(6),
    };
    for end in chain.ends[cell] {
        if end == chain.last {
            row.finish = row.finish + Wide::ONE;
        } else if !chain.is_viable(end) {
            row.trap = row.trap + Wide::ONE;
        } else if let Some(onward) = rows.get(&end) {
            row.add(onward, |value| value);
        } else if let Some(tail) = tails.binary_search(&end).ok().and_then(|i| row.tails.get_mut(i))
        {
            *tail = *tail + Wide::ONE;
        }
    }
    row
}

/// Substitutes back: each tail from the tails below it, then each other cell from where it leads.
fn finish_chances(chain: &Chain, tail_rows: &[(Cell, Row)]) -> PerCell<Wide> {
    let mut chances = PerCell::new(chain.last, Wide::ZERO);
    chances[chain.last] = Wide::ONE;
    for (tail, row) in tail_rows.iter().rev() {
        let lower = row.tails.iter().zip(tail_rows.iter().rev());
        chances[*tail] = row.finish + lower.map(|(&chance, (to, _))| chance * chances[*to]).sum();
    }
    for cell in chain.cells().rev() {
        if chances[cell].is_zero() {
            let onward = || chain.ends[cell].into_iter().filter(|&end| end != cell);
            chances[cell] =
                onward().map(|end| chances[end]).sum::<Wide>() / onward().map(|_| Wide::ONE).sum();
        }
    }
    chances
}
