//! How long a board takes a lone piece, solved from its Markov chain.
//! docs/internals/analysis.md has the method.

mod chain;
mod lengths;
mod moves;
mod solve;
#[cfg(test)]
mod tests;
mod wide;

use self::chain::Chain;
use self::lengths::Lengths;
pub(super) use self::moves::Odds;
use self::moves::{Moves, State};
use self::wide::Wide;
use super::{Board, Cell, Movement};

/// The figures of `AnalyzeBoardResponse`. The default is those of an unwinnable board.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Analysis {
    /// Exactly 1 only if finishing is certain, and exactly 0 only if it is impossible.
    pub finish_probability: f64,
    /// Each roll as the sum of its dice.
    pub shortest_game: Option<Vec<u8>>,
    /// Set if finishing is certain. Infinity stands for a finite value past `f64::MAX`.
    pub expected_rolls: Option<f64>,
    /// Element i is the chance of finishing on roll i + 1.
    pub finish_on_roll: Vec<f64>,
    pub most_likely_rolls: Option<i32>,
    pub median_rolls: Option<i32>,
    pub p95_rolls: Option<i32>,
}

/// Analyses the games of a piece that begins a turn on `start`. From the last cell on, they take no
/// rolls. A move that would end on a `closed` cell is not made.
pub fn analyze(board: &Board, movement: Movement, start: Cell, closed: &[Cell]) -> Analysis {
    if start >= board.last() {
        return Analysis {
            finish_probability: 1.0,
            shortest_game: Some(Vec::new()),
            expected_rolls: Some(0.0),
            ..Analysis::default()
        };
    }
    let chain = Chain::new(&Moves::new(board, &Odds::new(movement, board.last()), closed), start);
    let Some(shortest_game) = chain.shortest_game() else {
        return Analysis::default();
    };
    let (chances, finish_probability, expected_rolls) = if chain.is_certain() {
        (chain.states.each_with(Wide::ONE), 1.0, Some(solve::expected_rolls(&chain).0))
    } else {
        let chances = solve::finish_chances(&chain);
        let chance = chances[chain.start].to_f64().clamp(f64::MIN_POSITIVE, 1.0_f64.next_down());
        (chances, chance, None)
    };
    let lengths = Lengths::new(&chain, &chances);
    Analysis {
        finish_probability,
        shortest_game: Some(shortest_game),
        expected_rolls,
        finish_on_roll: lengths.chances(),
        most_likely_rolls: lengths.most_likely(),
        median_rolls: lengths.quantile(0.5),
        p95_rolls: lengths.quantile(0.95),
    }
}

/// The highest cell on which some sequence of rolls from the start can end a move.
pub(super) fn furthest_reach(board: &Board, movement: Movement) -> Cell {
    let odds = Odds::new(movement, board.last());
    let moves = Moves::new(board, &odds, &[]);
    let mut seen = moves.states().each_with(false);
    let (mut open, mut furthest) = (vec![State::fresh(Cell::START)], Cell::START);
    while let Some(state) = open.pop() {
        furthest = furthest.max(moves.piece(state).0);
        if furthest == board.last() {
            break;
        }
        moves.each_step(state, |step| {
            open.extend((!std::mem::replace(&mut seen[step.to], true)).then_some(step.to));
        });
    }
    furthest
}

/// Tries out boards of one size, and counts the work so that a search can bound it.
pub(super) struct Trials<'a> {
    pub odds: Odds,
    pub closed: &'a [Cell],
    /// In numbers written to the solver's rows, or what takes as long.
    pub work: usize,
}

impl Trials<'_> {
    const WORK_PER_STEP: usize = 25;
    const WORK_PER_STATE: usize = 25;

    pub fn is_certain(&mut self, board: &Board) -> bool {
        self.chain(board).is_certain()
    }

    /// `None` unless finishing is certain.
    pub fn expected_rolls(&mut self, board: &Board) -> Option<f64> {
        let chain = Some(self.chain(board)).filter(Chain::is_certain)?;
        let (rolls, work) = solve::expected_rolls(&chain);
        self.work += work;
        Some(rolls)
    }

    fn chain(&mut self, board: &Board) -> Chain {
        let chain = Chain::new(&Moves::new(board, &self.odds, self.closed), Cell::START);
        self.work += Self::WORK_PER_STEP * chain.step_count();
        self.work += Self::WORK_PER_STATE * chain.states.count();
        chain
    }
}
