//! A game played again from its settings, its seed and its inputs. No autopilot runs.

use std::iter::Peekable;
use std::sync::Arc;
use std::vec;

use super::{Direction, Settings, Step, World};
use crate::common::draws::{MAX_SEED_BYTES, Seed};
use crate::common::violations::Violations;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Input {
    /// The tick that took it.
    pub tick: u32,
    pub direction: Direction,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Replay {
    pub settings: Arc<Settings>,
    pub seed: String,
    pub inputs: Vec<Input>,
    pub ticks: u32,
}

impl Replay {
    /// Checks a caller's replay, whose path in its request is `field`, and readies it to play.
    pub fn play(self, field: &str) -> Result<Playback, Violations> {
        let (mut violations, limits) = (Violations::default(), self.settings.version.limits());
        if self.seed.is_empty() {
            violations
                .add(format_args!("{field}.seed"), "missing; a replay needs the seed of its game");
        }
        violations.check_bytes(format_args!("{field}.seed"), &self.seed, MAX_SEED_BYTES);
        violations.in_range(format_args!("{field}.ticks"), self.ticks, 0..=limits.ticks);
        if !u32::try_from(self.inputs.len()).is_ok_and(|count| count <= limits.inputs) {
            violations.add(
                format_args!("{field}.inputs"),
                format_args!("{} inputs; use at most {}", self.inputs.len(), limits.inputs),
            );
        }
        let mut previous = 0;
        for (i, &Input { tick, .. }) in self.inputs.iter().enumerate() {
            let path = format_args!("{field}.inputs[{i}].tick");
            if tick <= previous {
                violations.add(path, format_args!("{tick} does not come after {previous}; list inputs in order from tick 1, one at most for each"));
            } else if tick > self.ticks {
                violations.add(
                    path,
                    format_args!(
                        "{tick} is past the last tick, {}; remove it or raise {field}.ticks",
                        self.ticks
                    ),
                );
            }
            previous = tick;
        }
        violations.or(())?;
        Ok(Playback::new(
            World::new(self.settings, Seed::new(self.seed, true)),
            self.inputs,
            self.ticks,
        ))
    }
}

/// The steps from a world's present tick to a later one, or to the game's end if that comes first.
pub struct Playback {
    pub world: World,
    inputs: Peekable<vec::IntoIter<Input>>,
    until: u32,
}

impl Playback {
    pub fn new(world: World, inputs: Vec<Input>, until: u32) -> Self {
        Self { world, inputs: inputs.into_iter().peekable(), until }
    }
}

impl Iterator for Playback {
    type Item = Step;

    fn next(&mut self) -> Option<Step> {
        let tick = self.world.progress().tick.checked_add(1).filter(|&tick| tick <= self.until)?;
        self.world
            .tick(self.inputs.next_if(|input| input.tick == tick).map(|input| input.direction))
    }
}
