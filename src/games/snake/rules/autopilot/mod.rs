//! The autopilots. Each plans from the world alone, so a pilot is never stored.

mod circuit;
mod fill_board;
mod lanes;
mod search;
mod shortest_path;
#[cfg(test)]
mod tests;

use super::{Autopilot, Direction, Spot, World};

/// The moves to make from the world as it stands. Only the last may reach the food.
type Planner = fn(&World) -> Vec<Direction>;

pub struct Pilot {
    planner: Planner,
    /// The moves still to make, the next one last.
    plan: Vec<Direction>,
    /// Where the game stands if the plan has been followed so far.
    expected: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Position {
    tick: u32,
    head: Spot,
    foods_placed: u32,
}

impl Pilot {
    /// The pilot that the world's settings ask for, ready to take over at any tick.
    pub fn new(world: &World) -> Option<Self> {
        let planner = match world.settings().autopilot {
            Autopilot::None => return None,
            Autopilot::ShortestPath => shortest_path::plan,
            Autopilot::FillBoard => fill_board::plan,
        };
        Some(Self { planner, plan: Vec::new(), expected: None })
    }

    /// Where to move on the next tick.
    pub fn steer(&mut self, world: &World) -> Direction {
        let now = world.progress();
        let here = Position { tick: now.tick, head: world.head(), foods_placed: now.foods_placed };
        if self.plan.is_empty() || self.expected != Some(here) {
            self.plan = (self.planner)(world);
            self.plan.reverse();
        }
        let direction = self.plan.pop().unwrap_or(now.direction);
        self.expected = world
            .settings()
            .grid
            .neighbour(here.head, direction)
            .map(|head| Position { tick: here.tick.saturating_add(1), head, ..here });
        direction
    }
}
