//! Placing snakes and ladders at random, and moving them.

use crate::common::draws::Seed;
use crate::games::ladders::rules::{Board, Cell, Jump};

/// How often one jump is drawn before its layout is given up.
const MAX_TRIES: usize = 32;

/// A seed's draws for its board.
pub struct Draws<'a> {
    seed: &'a Seed,
    made: usize,
    /// What is left of the latest draw.
    spare: Vec<u16>,
    /// How many cells have been looked at for a free one.
    looks: usize,
}

impl<'a> Draws<'a> {
    pub fn new(seed: &'a Seed) -> Self {
        Self { seed, made: 0, spare: Vec::new(), looks: 0 }
    }

    /// In the unit of `Trials::work`.
    pub fn work(&self) -> usize {
        1_000 * self.made + 2 * self.looks
    }

    /// From 0 up to 1.
    fn share(&mut self) -> f64 {
        if self.spare.is_empty() {
            self.made += 1;
            let bytes = self.seed.draw_for(&format!("board:{}", self.made)).to_be_bytes();
            self.spare.extend(bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)));
        }
        f64::from(self.spare.pop().unwrap_or(0)) / 65_536.0
    }

    fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f64) as usize
    }
}

#[derive(Clone, Copy, Default)]
struct Spot {
    is_closed: bool,
    is_used: bool,
    is_head: bool,
}

/// Jumps that share no cell, and use neither the start nor the last cell.
#[derive(Clone)]
pub struct Layout {
    last: Cell,
    /// The cells in a row. On a board that is not square, each cell is a row.
    side: u16,
    spots: Vec<Spot>,
    jumps: Vec<Jump>,
}

impl Layout {
    pub fn empty(last: Cell, closed: &[Cell]) -> Self {
        let mut spots = vec![Spot::default(); last.index() + 1];
        closed.iter().for_each(|cell| spots[cell.index()].is_closed = true);
        let side = Board::of(last, Vec::new()).side().unwrap_or(1);
        Self { last, side, spots, jumps: Vec::new() }
    }

    pub fn board(&self) -> Board {
        Board::of(self.last, self.jumps.clone())
    }

    pub fn filled(&self, snakes: u16, ladders: u16, draws: &mut Draws) -> Option<Self> {
        let mut layout = self.clone();
        // Snakes come first, while there is still room to keep their heads apart.
        for is_snake in (0..snakes + ladders).map(|i| i < snakes) {
            layout.add(is_snake, draws, |layout, draws| layout.usual_ends(draws))?;
        }
        Some(layout)
    }

    /// This layout with some jumps moved. `excess` is the logarithm of how many times too long its
    /// games are. The more `failures` there have been, the less usual a jump may be.
    pub fn changed(&self, excess: f64, failures: usize, draws: &mut Draws) -> Option<Self> {
        let mut layout = self.clone();
        if draws.share() < 0.5 && failures > 2 {
            let jump = layout.remove(draws);
            layout.add(jump.is_snake(), draws, |layout, draws| layout.nudged(jump, draws))?;
            return Some(layout);
        }
        let share = excess.abs().min(1.0) * draws.share().powi(2) / 2.0;
        let count = 1 + (share * self.jumps.len() as f64 + draws.share() / 2.0).round() as usize;
        let removed =
            Vec::from_iter((0..count.min(self.jumps.len())).map(|_| layout.remove(draws)));
        let boldness = (excess.abs() / 2.0 + failures as f64 / 8.0).min(2.0);
        for jump in removed {
            let helps = jump.is_snake() == (excess < 0.0);
            layout.add(jump.is_snake(), draws, |layout, draws| {
                let pull = (boldness * draws.share()).min(1.0);
                layout.pulled(layout.usual_ends(draws), helps, pull)
            })?;
        }
        Some(layout)
    }

    /// As on the classic board, most jumps span a row or two, and a few up to six.
    fn usual_ends(&self, draws: &mut Draws) -> [f64; 2] {
        let cells = f64::from(self.last.0);
        let ten_rows = cells.min(10.0 * cells.sqrt());
        let length = ten_rows * (0.04 + 0.6 * draws.share().powi(2));
        let low = 0.5 + draws.share() * (cells - 1.0 - length);
        [low, low + length]
    }

    /// With a `pull` of 1, a jump that is to grow spans the board, and another shrinks to nothing.
    fn pulled(&self, [low, high]: [f64; 2], grows: bool, pull: f64) -> [f64; 2] {
        let (to_low, to_high) = if grows { (1.0, f64::from(self.last.0)) } else { (low, low) };
        [low + pull * (to_low - low), high + pull * (to_high - high)]
    }

    /// The ends of `jump`, one of them moved: mostly by a few cells.
    fn nudged(&self, jump: Jump, draws: &mut Draws) -> [f64; 2] {
        let mut ends = [jump.from, jump.to].map(|cell| f64::from(cell.0));
        let distance = f64::from(self.last.0).powf(draws.share());
        ends[draws.below(2)] += if draws.share() < 0.5 { distance } else { -distance };
        ends
    }

    /// Adds a jump between the free cells that are nearest to the `ends` drawn.
    fn add(
        &mut self,
        is_snake: bool,
        draws: &mut Draws,
        ends: impl Fn(&Self, &mut Draws) -> [f64; 2],
    ) -> Option<()> {
        let jump = (0..MAX_TRIES).find_map(|_| {
            let [one, other] = ends(self, draws);
            let one = self.free_cell(one, None, draws)?;
            let other = self.free_cell(other, Some(one), draws)?;
            let (from, to) = if is_snake == (one > other) { (one, other) } else { (other, one) };
            let is_useless = self.spots[to.index()].is_closed;
            (!(is_useless || is_snake && self.would_wall(from))).then_some(Jump { from, to })
        })?;
        self.mark(jump, true);
        self.jumps.push(jump);
        Some(())
    }

    fn remove(&mut self, draws: &mut Draws) -> Jump {
        let jump = self.jumps.swap_remove(draws.below(self.jumps.len()));
        self.mark(jump, false);
        jump
    }

    fn mark(&mut self, jump: Jump, is_used: bool) {
        self.spots[jump.from.index()].is_head = is_used && jump.is_snake();
        for cell in [jump.from, jump.to] {
            self.spots[cell.index()].is_used = is_used;
        }
    }

    /// The free cell nearest to `wanted`, outside the row of the jump's `other` end.
    fn free_cell(&self, wanted: f64, other: Option<Cell>, draws: &mut Draws) -> Option<Cell> {
        let row = |cell: Cell| (cell.0 - 1) / self.side;
        let wanted = (wanted.round() as u16).clamp(1, self.last.0 - 1);
        let around = |gap| [wanted.saturating_add(gap), wanted.saturating_sub(gap)];
        (0..self.last.0).flat_map(around).map(Cell).find(|&cell| {
            draws.looks += 1;
            (Cell::START < cell && cell < self.last)
                && !self.spots[cell.index()].is_used
                && other.is_none_or(|other| row(other) != row(cell))
        })
    }

    /// Whether a snake's head on `cell` would make six in a row, which one die cannot pass.
    fn would_wall(&self, cell: Cell) -> bool {
        let (below, above) = self.spots.split_at(cell.index());
        let is_head = |spot: &&Spot| spot.is_head;
        let heads = below.iter().rev().take_while(is_head).count()
            + above.iter().skip(1).take_while(is_head).count();
        heads >= 5
    }
}
