//! Snake, the arcade game. A [`World`] follows from its settings, its seed and its inputs alone.

mod autopilot;
mod food;
mod game;
mod grid;
mod replay;
mod settings;
#[cfg(test)]
mod tests;
mod world;

pub use autopilot::Pilot;
pub use food::{Effect, Food, FoodKind, FoodKindSetup, MAX_FOOD_KINDS};
pub use game::{Command, Game, Rejection, Status};
pub use grid::{Direction, Grid, MAX_SPOTS, Spot, SpotSet};
pub use replay::{Input, Playback, Replay};
pub use settings::{Autopilot, Settings, SettingsSetup};
pub use world::{End, MAX_INPUTS, MAX_TICKS, Progress, Step, World};
