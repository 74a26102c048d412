//! `FILL_BOARD`: after every move the snake lies on a circuit through all cells, so it cannot crash.

use super::lanes::Lanes;
use super::{circuit, search};
use crate::rules::snake::{Direction, World};

pub(super) fn plan(world: &World) -> Vec<Direction> {
    let Some(food) = world.progress().food else {
        return Vec::new();
    };
    let lanes = Lanes::new(world.settings());
    let quick = if overdue(world) { None } else { search::way_to(food.spot, &lanes, world) };
    quick.unwrap_or_else(|| circuit::way_to(food.spot, &lanes, world))
}

/// Every plan ends at the food, but pilots that replace one another could each start on a different
/// one for ever. Past this deadline, which a game in good health never nears, they all agree.
fn overdue(world: &World) -> bool {
    let grid = world.settings().grid;
    let now = world.progress();
    let ticks_a_meal = 2 * usize::from(grid.rows + grid.columns);
    usize::try_from(now.tick).is_ok_and(|tick| tick > ticks_a_meal * (now.body.len() + 1))
}
