//! How long a board takes a lone piece, solved from its Markov chain.
//! docs/internals/analysis.md has the method.

mod chain;
mod lengths;
mod solve;
#[cfg(test)]
mod tests;
mod wide;

use self::chain::Chain;
use self::lengths::Lengths;
use super::{Board, Cell, Die, Movement};

/// The figures of `AnalyzeBoardResponse`. The default is those of an unwinnable board.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Analysis {
    /// Exactly 1 only if finishing is certain, and exactly 0 only if it is impossible.
    pub finish_probability: f64,
    pub shortest_game: Option<Vec<Die>>,
    /// Set if finishing is certain. Infinity stands for a finite value past `f64::MAX`.
    pub expected_rolls: Option<f64>,
    /// Element i is the chance of finishing on roll i + 1.
    pub finish_on_roll: Vec<f64>,
    pub most_likely_rolls: Option<i32>,
    pub median_rolls: Option<i32>,
    pub p95_rolls: Option<i32>,
}

/// Analyses the games of a piece that stands on `start`. From the last cell on, they take no rolls.
/// A move that would end on a `closed` cell is not made.
pub fn analyze(board: &Board, movement: Movement, start: Cell, closed: &[Cell]) -> Analysis {
    if start >= board.last() {
        return Analysis {
            finish_probability: 1.0,
            shortest_game: Some(Vec::new()),
            expected_rolls: Some(0.0),
            ..Analysis::default()
        };
    }
    let chain = Chain::new(board, movement, start, closed);
    let Some(shortest_game) = chain.shortest_game() else {
        return Analysis::default();
    };
    let solution = solve::solve(&chain);
    let certain = !chain.has_trap();
    let finish_probability = if certain {
        1.0
    } else {
        solution.finish_chance[start].to_f64().clamp(f64::MIN_POSITIVE, 1.0_f64.next_down())
    };
    let lengths = Lengths::new(&chain, &solution.finish_chance);
    Analysis {
        finish_probability,
        shortest_game: Some(shortest_game),
        expected_rolls: certain.then(|| solution.rolls.to_f64()),
        finish_on_roll: lengths.chances(),
        most_likely_rolls: lengths.most_likely(),
        median_rolls: lengths.quantile(0.5),
        p95_rolls: lengths.quantile(0.95),
    }
}
