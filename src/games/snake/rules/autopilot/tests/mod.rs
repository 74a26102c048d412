//! The autopilots' tests, and what they share.

mod fill_board;
mod shortest_path;

use std::sync::Arc;

use super::Pilot;
use crate::common::draws::Seed;
use crate::games::snake::rules::{Settings, SettingsSetup, Step, World};

fn new_world(setup: SettingsSetup, seed: &str) -> World {
    let settings = Settings::new("settings", setup).expect("valid settings");
    World::new(Arc::new(settings), Seed::new(seed, true))
}

fn new_pilot(world: &World) -> Pilot {
    Pilot::new(world).expect("settings with an autopilot")
}

/// Plays one tick as a game does, where going straight on is no input.
fn tick(world: &mut World, pilot: &mut Pilot) -> Option<Step> {
    let (direction, forward) = (pilot.steer(world), world.progress().direction);
    assert_ne!(direction, forward.opposite(), "a reverse would be ignored: {world:?}");
    world.tick((direction != forward).then_some(direction))
}

#[test]
fn a_game_that_its_caller_steers_has_no_pilot() {
    assert!(Pilot::new(&new_world(SettingsSetup::default(), "none")).is_none());
}

#[test]
fn a_pilot_can_move_between_threads() {
    const fn assert_send<T: Send>() {}
    assert_send::<Pilot>();
}
