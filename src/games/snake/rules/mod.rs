//! Snake, the arcade game. A [`World`] follows from its settings, its seed and its inputs alone,
//! under the [`Version`] of the rules that its settings name.

mod autopilot;
mod food;
mod game;
mod grid;
mod replay;
mod settings;
#[cfg(test)]
mod tests;
mod version;
mod world;

pub use autopilot::Pilot;
pub use food::{Effect, Food, FoodKind, FoodKindSetup};
pub use game::{Command, Game, MAX_TICKS_AHEAD, Rejection, Status};
pub use grid::{Direction, Grid, Spot, SpotSet};
pub use replay::{Input, Playback, Replay};
pub use settings::{Autopilot, Settings, SettingsSetup};
pub use version::{Limits, Version};
pub use world::{End, Progress, Step, World, interval_after_meal};
