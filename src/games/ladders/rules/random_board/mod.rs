//! Boards that are drawn from a seed: what a caller may ask for, and the search for one.

mod layout;
#[cfg(test)]
mod tests;

use self::layout::{Draws, Layout};
use super::analysis::{Odds, Trials};
use super::{Board, BoardSetup, Cell, MAX_JUMPS, Movement};
use crate::common::draws::Seed;
use crate::common::violations::Violations;

const DEFAULT_CELLS: i32 = 100;
const MAX_CELLS_WITH_LENGTH: u16 = 400;
/// How far from `expected_rolls` a board may be, as a share of it.
const TOLERANCE: f64 = 0.05;
/// A search ends after this much work, about half a second's. A clock would make the board depend on
/// more than its seed.
const MAX_WORK: usize = 250_000_000;

/// A random board as a caller asked for it, unchecked.
#[derive(Debug, Clone, Copy, Default)]
pub struct RandomBoardSetup {
    pub snakes: Option<i32>,
    pub ladders: Option<i32>,
    pub expected_rolls: i32,
}

/// What to draw, with every default filled in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RandomBoard {
    last: Cell,
    pub snakes: u16,
    pub ladders: u16,
    pub expected_rolls: Option<i32>,
}

impl RandomBoard {
    /// Checks `setup`, and leaves `board` as the empty board to draw on. A fault in its size is left
    /// for [`Board::new`] to report.
    pub fn new(
        setup: RandomBoardSetup,
        board: &mut BoardSetup,
        violations: &mut Violations,
    ) -> Option<Self> {
        for (field, jumps) in [("snakes", &mut board.snakes), ("ladders", &mut board.ladders)] {
            if !std::mem::take(jumps).is_empty() {
                violations.add(field, "random_board is set too; give only one of them");
            }
        }
        if *board == BoardSetup::default() {
            board.cell_count = DEFAULT_CELLS;
        }
        let empty = Board::new(board, Movement::default()).ok()?;
        let (last, most) = (empty.last(), u16::try_from(MAX_JUMPS).unwrap_or(u16::MAX));
        let mut count = |field, given: Option<i32>| match given {
            Some(given) => violations.in_range(field, given, 0..=most),
            None => Some((last.0 / 10).min(most / 2)),
        };
        let snakes = count("random_board.snakes", setup.snakes);
        let ladders = count("random_board.ladders", setup.ladders);
        let field = "random_board.expected_rolls";
        let expected_rolls = violations.up_to(field, setup.expected_rolls, i32::MAX);
        if expected_rolls.is_some() && last.0 > MAX_CELLS_WITH_LENGTH {
            let problem = format_args!(
                "the board has {last} cells; leave it unset, or use at most {MAX_CELLS_WITH_LENGTH} cells"
            );
            violations.add(field, problem);
        }
        let (snakes, ladders) = snakes.zip(ladders)?;
        let room = most.min((last.0 - 1) / 2);
        if snakes + ladders > room {
            let blames_snakes = setup.snakes >= setup.ladders;
            violations.add(
                if blames_snakes { "random_board.snakes" } else { "random_board.ladders" },
                format_args!(
                    "{snakes} snakes and {ladders} ladders are too many for {last} cells; use at most {room} in all"
                ),
            );
            return None;
        }
        Some(Self { last, snakes, ladders, expected_rolls })
    }

    /// A board on which a lone piece is certain to finish. It may take a good part of a second.
    ///
    /// The first layout that will do is taken. Until then, a change to the layout is kept unless it
    /// leads away from `expected_rolls`, and a layout that has stopped improving is given up.
    pub fn draw(
        self,
        seed: &Seed,
        movement: Movement,
        closed: &[Cell],
    ) -> Result<Board, Violations> {
        let mut trials = Trials { odds: Odds::new(movement, self.last), closed, work: 0 };
        let mut draws = Draws::new(seed);
        let empty = Layout::empty(self.last, closed);
        let jumps = usize::from(self.snakes + self.ladders);
        let (mut best, mut nearest) = (None::<(Layout, f64)>, None::<f64>);
        let mut failures = 0;
        // A small board has few layouts, and one with no jumps has only one.
        for _ in 0..=jumps * (10 * self.last.index()).max(1_000) {
            if trials.work + draws.work() > MAX_WORK {
                break;
            }
            let layout = match &best {
                Some((layout, excess)) => layout.changed(*excess, failures, &mut draws),
                None => empty.filled(self.snakes, self.ladders, &mut draws),
            };
            failures += 1;
            if failures > 100 + 30 * jumps {
                (best, failures) = (None, 0);
            }
            let Some(layout) = layout else { continue };
            let board = layout.board();
            let Some(wanted) = self.expected_rolls.map(f64::from) else {
                if trials.is_certain(&board) {
                    return Ok(board);
                }
                continue;
            };
            let Some(rolls) = trials.expected_rolls(&board) else { continue };
            if (rolls - wanted).abs() <= TOLERANCE * wanted {
                return Ok(board);
            }
            let miss = |rolls: f64| (rolls / wanted).ln().abs();
            nearest = nearest.filter(|&nearest| miss(nearest) < miss(rolls)).or(Some(rolls));
            let to_beat = best.as_ref().map_or(f64::INFINITY, |(_, excess)| excess.abs());
            if miss(rolls) <= to_beat {
                failures = if miss(rolls) < to_beat - 1e-3 { 0 } else { failures };
                best = Some((layout, (rolls / wanted).ln()));
            }
        }
        Err(self.not_found(nearest))
    }

    /// `nearest` is the length that came closest, if any board was certain to be finished.
    pub fn not_found(self, nearest: Option<f64>) -> Violations {
        let Self { last, snakes, ladders, .. } = self;
        let none = format!("found no board of {last} cells, {snakes} snakes and {ladders} ladders");
        match nearest.zip(self.expected_rolls) {
            Some((nearest, wanted)) => Violations::one(
                "random_board.expected_rolls",
                format_args!(
                    "{none} that takes about {wanted} rolls; the nearest takes {nearest:.1}, so ask for that, or change the size or the jumps"
                ),
            ),
            None => Violations::one(
                "random_board",
                format_args!(
                    "{none} that a lone player is certain to finish; use fewer snakes or closed cells, or other rules"
                ),
            ),
        }
    }
}
