//! `FILL_BOARD`: after every move the snake lies on a circuit through all cells, so it cannot crash.

use super::lanes::Lanes;
use super::{circuit, search};
use crate::games::snake::rules::{Direction, World};

/// Keeps a few unlucky meals from making a young game overdue.
const GRACE_LAPS: usize = 4;

pub(super) fn plan(world: &World) -> Vec<Direction> {
    let Some(food) = world.progress().food else {
        return Vec::new();
    };
    let lanes = Lanes::new(world.settings());
    let quick = if overdue(world) { None } else { search::way_to(food.spot, &lanes, world) };
    quick.unwrap_or_else(|| circuit::way_to(food.spot, &lanes, world))
}

/// Every plan ends at the food, but pilots that replace one another could each start on a different
/// one for ever. So once a game is slower than the circuit alone would be, they all take the circuit.
fn overdue(world: &World) -> bool {
    let now = world.progress();
    let (area, length) = (world.settings().grid.area(), now.body.len());
    // On the circuit, the mean meal is half of the free cells away.
    let pace = length * (2 * area - length) / 4;
    usize::try_from(now.tick).is_ok_and(|tick| tick > pace + GRACE_LAPS * area)
}
