//! The autopilots.

use super::{Autopilot, Direction, World};

pub struct Pilot;

impl Pilot {
    /// The pilot that the world's settings ask for, ready to take over at any tick.
    pub fn new(world: &World) -> Option<Self> {
        (world.settings().autopilot != Autopilot::None).then_some(Self)
    }

    /// Where to move on the next tick.
    pub fn steer(&mut self, world: &World) -> Direction {
        world.progress().direction
    }
}
