//! The distribution of a game's length, roll by roll.
//!
//! It follows only the games that will finish, each move weighted by the chance of finishing from
//! its end. Their total is 1 however rare they are, so the figures hold for the rarest finish.

use std::collections::BTreeMap;

use super::chain::Chain;
use super::moves::{PerState, Stage, State};
use super::wide::{Wide, power_of_two};
use crate::games::ladders::rules::Cell;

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
    pub fn new(chain: &Chain, finish_chance: &PerState<Wide>) -> Self {
        let states = chain.states;
        let is_midway = |state: &State| state.stage == Stage::NoSix;
        let rolls =
            Flow::new(chain, finish_chance, chain.viable_states().filter(|s| !is_midway(s)));
        let moves = Flow::new(chain, finish_chance, chain.viable_states().filter(is_midway));
        // The states from this number on are `NoSix`, if there are any.
        let midway =
            states.number(State { cell: Cell::START, stage: Stage::NoSix }).min(states.count());
        let mut weights = vec![0.0; states.count()];
        let mut next = weights.clone();
        weights[states.number(chain.start)] = ALL;
        let mut shares = Vec::new();
        let mut over = 0.0;
        while shares.len() < MAX_ROLLS && !reaches(over, ENOUGH) {
            next.fill(0.0);
            rolls.add(&weights, &mut next);
            let (resting, moving) = next.split_at_mut(midway);
            drop_slight(moving);
            moves.add(moving, resting);
            drop_slight(resting);
            std::mem::swap(&mut weights, &mut next);
            let share = std::mem::take(&mut weights[states.number(chain.finish)]) / ALL;
            over += share;
            shares.push(share);
        }
        let later = weights[..midway].iter().sum::<f64>() / ALL;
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

fn drop_slight(weights: &mut [f64]) {
    for weight in weights {
        *weight = if *weight < NO_WEIGHT { 0.0 } else { *weight };
    }
}

/// The chance of each step from some states, in a game that will finish.
struct Flow {
    /// Nearly all steps, in a form that vectorizes.
    bands: Vec<Band>,
    /// From, to and chance.
    others: Vec<(usize, usize, f64)>,
}

/// The steps from consecutive states to consecutive states, beginning with `from` and `to`.
struct Band {
    from: usize,
    to: usize,
    chances: Vec<f64>,
}

impl Flow {
    /// A step that begins on `NoSix` is numbered by its cell alone.
    fn new(
        chain: &Chain,
        finish_chance: &PerState<Wide>,
        sources: impl Iterator<Item = State>,
    ) -> Self {
        let states = chain.states;
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for from in sources {
            let all = finish_chance[from] * chain.ways(from).into();
            let number =
                if from.stage == Stage::NoSix { from.cell.index() } else { states.number(from) };
            for step in chain.steps(from) {
                let chance = (finish_chance[step.to] * step.ways.into() / all).to_f64();
                if chance >= NO_CHANCE {
                    let distance = i32::from(step.to.cell.0) - i32::from(from.cell.0);
                    let steps = alike.entry((from.stage, step.to.stage, distance)).or_default();
                    steps.push((number, states.number(step.to), chance));
                }
            }
        }
        let (mut bands, mut others) = (Vec::new(), Vec::new());
        for steps in alike.into_values() {
            match steps[..] {
                [(from, to, _), .., (last, _, _)] if 4 * steps.len() > last - from => {
                    let mut chances = vec![0.0; last - from + 1];
                    steps.iter().for_each(|&(state, _, chance)| chances[state - from] += chance);
                    bands.push(Band { from, to, chances });
                }
                _ => others.extend(steps),
            }
        }
        Self { bands, others }
    }

    fn add(&self, before: &[f64], after: &mut [f64]) {
        for Band { from, to, chances } in &self.bands {
            let weights = before[*from..].iter().zip(chances);
            for (end, (weight, chance)) in after[*to..].iter_mut().zip(weights) {
                *end += weight * chance;
            }
        }
        for &(from, to, chance) in &self.others {
            after[to] += before[from] * chance;
        }
    }
}
