//! The quick way to the food: a search, tick by tick, among the moves that close no ring of links.

use super::lanes::{Exit, Lanes};
use super::ticks_to_vacate;
use crate::rules::snake::{Direction, Spot, World};

pub(super) fn way_to(food: Spot, lanes: &Lanes, world: &World) -> Option<Vec<Direction>> {
    let area = lanes.cells.len();
    let mut busy = ticks_to_vacate(world);
    busy.resize(area + lanes.hubs, 0);
    for (i, cell) in lanes.cells.iter().enumerate() {
        for hub in [cell.block, cell.corner] {
            busy[area + usize::from(hub)] = busy[area + usize::from(hub)].max(busy[i]);
        }
    }
    let mut trail: Vec<(usize, Direction)> = vec![(0, Direction::Right)];
    let mut layer = vec![(world.head(), 0, vec![0_u64; busy.len().div_ceil(64)])];
    let mut reached = vec![0; area];
    for tick in 1..=u16::try_from(area).ok()? {
        let mut next = Vec::new();
        for (spot, place, marks) in &layer {
            let cell = lanes.at(*spot);
            let held = |i: usize| busy[i] >= tick || marks[i / 64] >> (i % 64) & 1 == 1;
            let forced = cell.twin.is_none_or(|twin| held(twin.index()));
            for Exit { direction, to, hub } in cell.exits() {
                let hub = area + usize::from(hub);
                if reached[to.index()] == tick || held(to.index()) || !forced && held(hub) {
                    continue;
                }
                reached[to.index()] = tick;
                trail.push((*place, direction));
                if to == food {
                    let back = std::iter::successors(Some(trail.len() - 1), |&i| Some(trail[i].0));
                    let mut way: Vec<_> = back.take(tick.into()).map(|i| trail[i].1).collect();
                    way.reverse();
                    return Some(way);
                }
                let mut marks = marks.clone();
                let hubs = [lanes.at(to).block, lanes.at(to).corner];
                for i in hubs.map(|hub| area + usize::from(hub)).into_iter().chain([to.index()]) {
                    marks[i / 64] |= 1 << (i % 64);
                }
                next.push((to, trail.len() - 1, marks));
            }
        }
        layer = next;
    }
    None
}
