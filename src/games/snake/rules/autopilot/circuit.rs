//! The slow and sure way to the food: along a circuit through the snake and every other cell.

use super::lanes::{Hub, Lanes};
use crate::games::snake::rules::{Direction, Spot, World};

/// Follows the circuit whose tree of blocks comes first in a fixed order of all those that the
/// body allows. Moving along it keeps it allowed, so planning again finds it or an earlier one.
pub(super) fn way_to(food: Spot, lanes: &Lanes, world: &World) -> Vec<Direction> {
    let crosses = crossings(lanes, world);
    let mut way = Vec::new();
    let mut spot = world.head();
    while spot != food && way.len() < lanes.cells.len() {
        let cell = lanes.at(spot);
        let exit = cell.across.filter(|_| crosses[spot.index()] == Some(true));
        let exit = exit.unwrap_or(cell.within);
        way.push(exit.direction);
        spot = exit.to;
    }
    way
}

/// Whether the circuit leaves its block at each cell that has the choice: Kruskal's algorithm,
/// after the choices that the body has made.
fn crossings(lanes: &Lanes, world: &World) -> Vec<Option<bool>> {
    let mut crosses = vec![None; lanes.cells.len()];
    let mut forest = Forest::new(lanes.sites);
    let mut choose = |spot: Spot, wanted: bool| {
        let cell = lanes.at(spot);
        if let (Some(across), Some(twin), None) = (cell.across, cell.twin, crosses[spot.index()]) {
            let choice = Some(wanted && forest.join(cell.block, across.hub));
            crosses[spot.index()] = choice;
            crosses[twin.index()] = choice;
        }
    };
    let body = &world.progress().body;
    for (&to, &from) in body.iter().zip(body.iter().skip(1)) {
        choose(from, to != lanes.at(from).within.to);
    }
    // Links along the rows come first: long straight runs spare the game's limit on turns.
    for wanted in [Direction::Right, Direction::Down] {
        for (spot, cell) in (0..).map(Spot).zip(&lanes.cells) {
            if cell.across.is_some_and(|exit| exit.direction == wanted) {
                choose(spot, true);
            }
        }
    }
    crosses
}

/// Disjoint sets of hubs.
struct Forest {
    parents: Vec<usize>,
}

impl Forest {
    fn new(sites: usize) -> Self {
        Self { parents: (0..sites).collect() }
    }

    /// Whether the two were apart.
    fn join(&mut self, a: Hub, b: Hub) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[b] = a;
        a != b
    }

    fn root(&mut self, hub: Hub) -> usize {
        let mut hub = usize::from(hub);
        while self.parents[hub] != hub {
            self.parents[hub] = self.parents[self.parents[hub]];
            hub = self.parents[hub];
        }
        hub
    }
}
