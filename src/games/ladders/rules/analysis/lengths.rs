//! The distribution of a game's length, roll by roll.
//!
//! It follows only the games that will finish, each move weighted by the chance of finishing from
//! its end. Their total is 1 however rare they are, so the figures hold for the rarest finish.

use super::chain::{Chain, PerCell};
use super::wide::{Wide, power_of_two};

const MAX_ROLLS: usize = 10_000;
const ENOUGH: f64 = 0.9999;
/// Figures this close, relatively, differ by rounding alone.
const TIE: f64 = 1e-12;

// Subnormal numbers are many times slower than others. With all the games weighing `ALL`, a weight
// under `NO_WEIGHT` is a share too small for an `f64`, and no product of what is left is subnormal.
const ALL: f64 = power_of_two(1000);
const NO_WEIGHT: f64 = power_of_two(-100);
const NO_CHANCE: f64 = power_of_two(-900);

pub struct Lengths {
    /// Of the games that finish, the share that does so on each roll.
    shares: Vec<f64>,
    /// The share that takes longer still.
    later: f64,
    finish_chance: f64,
}

impl Lengths {
    pub fn new(chain: &Chain, finish_chance: &PerCell<Wide>) -> Self {
        let moves = Moves::new(chain, finish_chance);
        let mut weights = vec![0.0; chain.last.index() + 1];
        let mut next = weights.clone();
        weights[chain.start.index()] = ALL;
        let mut shares = Vec::new();
        let mut over = 0.0;
        while shares.len() < MAX_ROLLS && !reaches(over, ENOUGH) {
            moves.roll(&weights, &mut next);
            std::mem::swap(&mut weights, &mut next);
            let share = weights.last_mut().map_or(0.0, std::mem::take) / ALL;
            over += share;
            shares.push(share);
        }
        let later = weights.iter().sum::<f64>() / ALL;
        Self { shares, later, finish_chance: finish_chance[chain.start].to_f64().min(1.0) }
    }

    /// Of all games, the share that finishes on each roll.
    pub fn chances(&self) -> Vec<f64> {
        self.shares.iter().map(|share| (share * self.finish_chance).min(1.0)).collect()
    }

    /// Known once all later rolls together could not beat it.
    pub fn most_likely(&self) -> Option<i32> {
        let peak = self.shares.iter().copied().fold(0.0, f64::max);
        let (roll, _) = (1..).zip(&self.shares).find(|&(_, &share)| reaches(share, peak))?;
        reaches(peak, self.later).then_some(roll)
    }

    /// The first roll by which that `part` of all games is over.
    pub fn quantile(&self, part: f64) -> Option<i32> {
        let mut over = 0.0;
        (1..).zip(&self.shares).find_map(|(roll, share)| {
            over += share;
            reaches(over * self.finish_chance, part).then_some(roll)
        })
    }
}

fn reaches(value: f64, goal: f64) -> bool {
    value >= goal * (1.0 - TIE)
}

/// The chance of each move, in a game that will finish.
struct Moves {
    /// By distance less 1, then by cell: nearly all moves, in a form that vectorizes.
    short: [Vec<f64>; 6],
    /// From, to and chance.
    other: Vec<(usize, usize, f64)>,
}

impl Moves {
    fn new(chain: &Chain, finish_chance: &PerCell<Wide>) -> Self {
        let mut short = [(); 6].map(|()| vec![0.0; chain.last.index()]);
        let mut other = Vec::new();
        for from in chain.cells() {
            for to in chain.ends[from] {
                let chance = (finish_chance[to] / (finish_chance[from] * Wide::from(6))).to_f64();
                if chance < NO_CHANCE {
                    continue;
                }
                let (from, to) = (from.index(), to.index());
                match to.checked_sub(from + 1).and_then(|gap| short.get_mut(gap)?.get_mut(from)) {
                    Some(slot) => *slot += chance,
                    None => other.push((from, to, chance)),
                }
            }
        }
        Self { short, other }
    }

    /// Both slices have a weight for each cell.
    fn roll(&self, before: &[f64], after: &mut [f64]) {
        after.fill(0.0);
        for (distance, chances) in (1..).zip(&self.short) {
            let ends = after.get_mut(distance..).unwrap_or_default();
            for ((end, weight), chance) in ends.iter_mut().zip(before).zip(chances) {
                *end += weight * chance;
            }
        }
        for &(from, to, chance) in &self.other {
            after[to] += before[from] * chance;
        }
        for weight in after {
            *weight = if *weight < NO_WEIGHT { 0.0 } else { *weight };
        }
    }
}
