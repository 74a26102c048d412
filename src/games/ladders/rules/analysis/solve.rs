//! The chance of finishing and the expected length, by an elimination without subtraction (GTH).
//!
//! States are eliminated from the top down. A piece gets below the state at hand only by way of a
//! *tail*, a state that some step leads down to. So a row has a column for each tail that an
//! eliminated state leads to, and no more. A row is kept only while a lower state still leads to it.

use super::chain::Chain;
use super::moves::{PerState, Stage, State};
use super::wide::Wide;

/// Tails are substituted this many at a time, so that a row is fetched from memory once for them all.
const BATCH: usize = 32;

/// The chance of finishing from each state, where it is known already.
type Known = PerState<Option<Wide>>;

/// Where a piece first gets out of the eliminated states, and the rolls that it takes to.
#[derive(Clone)]
struct Row {
    /// The chance of each tail, by column. Columns past the end are zero.
    tails: Vec<Wide>,
    /// The chance of getting out at a known state, and that of then finishing.
    known: Wide,
    finish: Wide,
    rolls: Wide,
}

impl Row {
    fn add(&mut self, other: &Self, factor: Wide) {
        if self.tails.len() < other.tails.len() {
            self.tails.resize(other.tails.len(), Wide::ZERO);
        }
        for (mine, &theirs) in self.tails.iter_mut().zip(&other.tails) {
            mine.add_product(theirs, factor);
        }
        self.known.add_product(other.known, factor);
        self.finish.add_product(other.finish, factor);
        self.rolls.add_product(other.rolls, factor);
    }

    /// Dividing by the sum of the ways out, rather than by 1 less the way back, cancels no digits.
    fn normalize(&mut self) {
        let scale = Wide::ONE / (self.tails.iter().copied().sum::<Wide>() + self.known);
        for value in
            self.tails.iter_mut().chain([&mut self.known, &mut self.finish, &mut self.rolls])
        {
            *value = *value * scale;
        }
    }

    /// Takes out one of that many `columns`, and puts the last in its place.
    fn remove(&mut self, column: usize, columns: usize) -> Wide {
        if self.tails.len() == columns {
            return self.tails.swap_remove(column);
        }
        self.tails.get_mut(column).map_or(Wide::ZERO, |it| std::mem::replace(it, Wide::ZERO))
    }
}

/// An eliminated tail, which had that `column` of that many `columns`.
struct Tail {
    column: usize,
    columns: usize,
    row: Row,
}

#[derive(Clone)]
struct KeptRow {
    row: Row,
    /// How many of the pending tails it is rid of.
    substituted: usize,
}

impl KeptRow {
    fn catch_up(&mut self, pending: &[Tail], work: &mut usize) {
        for tail in &pending[self.substituted..] {
            let chance = self.row.remove(tail.column, tail.columns);
            if !chance.is_zero() {
                self.row.add(&tail.row, chance);
                *work += tail.row.tails.len();
            }
            *work += 1;
        }
        self.substituted = pending.len();
    }
}

struct Elimination<'a> {
    chain: &'a Chain,
    known: &'a Known,
    /// The tail of each column, and the column of each tail.
    tails: Vec<State>,
    columns: PerState<Option<usize>>,
    rows: PerState<Option<Box<KeptRow>>>,
    /// Every state that has a row, and some that no longer do.
    with_rows: Vec<State>,
    pending: Vec<Tail>,
    /// How many numbers have been written to rows.
    work: usize,
}

impl<'a> Elimination<'a> {
    /// Eliminates every state that is not `known`. `record` is shown each one's row, and its tails.
    fn run(
        chain: &'a Chain,
        known: &'a Known,
        mut record: impl FnMut(State, &Row, &[State]),
    ) -> Self {
        let unknown = || chain.viable_states().rev().filter(|&state| known[state].is_none());
        let mut lowest_source = chain.states.each_with(None);
        for state in unknown() {
            for step in chain.steps(state).iter().filter(|step| step.to > state) {
                lowest_source[step.to] = Some(state);
            }
        }
        let (columns, rows) = (chain.states.each_with(None), chain.states.each_with(None));
        let (tails, with_rows, pending) = Default::default();
        let mut this = Self { chain, known, tails, columns, rows, with_rows, pending, work: 0 };
        for state in unknown() {
            let mut row = this.one_step(state);
            for step in chain.steps(state) {
                if lowest_source[step.to] == Some(state) && step.to != chain.start {
                    this.rows[step.to] = None;
                }
            }
            match this.columns[state].take() {
                Some(column) => this.eliminate_tail(column, &mut row),
                None => row.normalize(),
            }
            record(state, &row, &this.tails);
            if lowest_source[state].is_some() || state == chain.start {
                this.rows[state] = Some(KeptRow { row, substituted: this.pending.len() }.into());
                this.with_rows.push(state);
            }
            if this.pending.len() == BATCH {
                this.substitute();
            }
        }
        this.substitute();
        this
    }

    /// A multiple of the row of `state`, with the steps that stay on it left out.
    fn one_step(&mut self, state: State) -> Row {
        let chain = self.chain;
        // A roll is counted as it is made, so not again on the way out of `NoSix`.
        let rolls = if state.stage == Stage::NoSix { 0 } else { chain.ways(state) };
        let tails = vec![Wide::ZERO; self.tails.len()];
        let mut row = Row { tails, known: Wide::ZERO, finish: Wide::ZERO, rolls: rolls.into() };
        for step in chain.steps(state).iter().filter(|step| step.to != state) {
            let ways = Wide::from(step.ways);
            if let Some(chance) = self.known[step.to] {
                row.known = row.known + ways;
                row.finish.add_product(chance, ways);
            } else if let Some(onward) = &mut self.rows[step.to] {
                onward.catch_up(&self.pending, &mut self.work);
                row.add(&onward.row, ways);
                self.work += onward.row.tails.len();
            } else {
                let column = *self.columns[step.to].get_or_insert_with(|| {
                    self.tails.push(step.to);
                    row.tails.push(Wide::ZERO);
                    self.tails.len() - 1
                });
                row.tails[column] = row.tails[column] + ways;
            }
        }
        self.work += 3 * row.tails.len();
        row
    }

    /// Finishes the `row` of the tail in `column`, and gives up that column.
    fn eliminate_tail(&mut self, column: usize, row: &mut Row) {
        let columns = self.tails.len();
        self.tails.swap_remove(column);
        if let Some(&moved) = self.tails.get(column) {
            self.columns[moved] = Some(column);
        }
        row.remove(column, columns);
        row.normalize();
        self.pending.push(Tail { column, columns, row: row.clone() });
    }

    /// Puts the pending tails' rows in the place of their columns, in every other row.
    fn substitute(&mut self) {
        let pending = std::mem::take(&mut self.pending);
        self.with_rows.retain(|&state| {
            let Some(kept) = &mut self.rows[state] else { return false };
            kept.catch_up(&pending, &mut self.work);
            kept.substituted = 0;
            true
        });
    }
}

/// The finish, and the states from which there is no way to it.
fn ends(chain: &Chain) -> Known {
    let mut known = chain.states.each_with(Some(Wide::ZERO));
    chain.viable_states().for_each(|state| known[state] = None);
    known[chain.finish] = Some(Wide::ONE);
    known
}

/// The expected rolls of a game that is certain to finish, and a measure of the work that it took.
pub fn expected_rolls(chain: &Chain) -> (f64, usize) {
    let known = ends(chain);
    let Elimination { rows, work, .. } = Elimination::run(chain, &known, |_, _, _| {});
    (rows[chain.start].as_ref().map_or(0.0, |kept| kept.row.rolls.to_f64()), work)
}

/// To keep every state's row would take a gigabyte. So the first pass solves only the states that a
/// step from a higher cell leads to, and with those known, the rows of the second are short.
pub fn finish_chances(chain: &Chain) -> PerState<Wide> {
    let mut is_early = chain.states.each_with(false);
    for from in chain.viable_states() {
        // A tail's row may need a lower tail on its own cell, which only `Fresh` can be.
        for step in chain.steps(from).iter().filter(|step| step.to.cell < from.cell) {
            is_early[step.to] = true;
            is_early[State::fresh(step.to.cell)] = true;
        }
    }
    let mut known = ends(chain);
    substitute_back(chain, &mut known, |state| is_early[state]);
    substitute_back(chain, &mut known, |_| true);
    known.map(|chance| chance.unwrap_or(Wide::ZERO))
}

/// Makes the `wanted` states known. They must include every tail in their own rows.
fn substitute_back(chain: &Chain, known: &mut Known, wanted: impl Fn(State) -> bool) {
    let mut recorded = Vec::new();
    Elimination::run(chain, known, |state, row, tails| {
        recorded.extend(wanted(state).then(|| (state, row.clone(), tails.to_vec())));
    });
    for (state, row, tails) in recorded.into_iter().rev() {
        let lower = row.tails.into_iter().zip(tails);
        let by_tails = lower.map(|(chance, tail)| chance * known[tail].unwrap_or(Wide::ZERO));
        known[state] = Some(row.finish + by_tails.sum());
    }
}
