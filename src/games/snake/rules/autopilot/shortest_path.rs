//! `SHORTEST_PATH`: a breadth-first search for the food, and the roomiest move when it finds none.

use crate::games::snake::rules::{Direction, Effect, Grid, Spot, SpotSet, World};

/// A move that can reach this many cells more than the snake's length is as good as any, so
/// counting stops there.
const SPARE_CELLS: usize = 100;
const NEVER: u16 = u16::MAX;

pub(super) fn plan(world: &World) -> Vec<Direction> {
    let now = world.progress();
    let mut maze = Maze::new(world);
    let forward = now.direction;
    let first_moves = Direction::ALL.into_iter().filter(|&turn| turn != forward.opposite());

    if let Some(food) = now.food {
        let shrinks = world.kind_of(food).is_some_and(|kind| kind.effect == Effect::Shrink);
        if shrinks && now.body.len() == 1 {
            maze.ticks_to_clear[food.spot.index()] = NEVER;
        } else {
            let visits = maze.explore(first_moves.clone(), |visit, _| visit.spot == food.spot);
            if visits.last().is_some_and(|visit| visit.spot == food.spot) {
                return way_to_last(&visits);
            }
        }
    }
    let enough = now.body.len() + SPARE_CELLS;
    let reachable = |turn| maze.explore([turn], |_, count| count >= enough).len();
    first_moves.max_by_key(|&turn| (reachable(turn), turn == forward)).into_iter().collect()
}

struct Maze {
    grid: Grid,
    head: Spot,
    /// A cell may be entered on any tick after this many.
    ticks_to_clear: Vec<u16>,
}

#[derive(Clone, Copy)]
struct Visit {
    spot: Spot,
    tick: u16,
    direction: Direction,
    /// The index of the visit before, unless this is a first move.
    previous: Option<usize>,
}

impl Maze {
    fn new(world: &World) -> Self {
        let mut ticks_to_clear = world.ticks_to_vacate();
        for obstacle in &world.settings().obstacles {
            ticks_to_clear[obstacle.index()] = NEVER;
        }
        Self { grid: world.settings().grid, head: world.head(), ticks_to_clear }
    }

    /// The cells within reach, nearest first, until `done` accepts a visit and the count so far.
    /// No way visits a cell twice, the head's included, so none reverses or runs into itself.
    fn explore(
        &self,
        first_moves: impl IntoIterator<Item = Direction>,
        done: impl Fn(&Visit, usize) -> bool,
    ) -> Vec<Visit> {
        let mut seen = SpotSet::empty(self.grid);
        seen.insert(self.head);
        let mut enter = |from, direction, tick, previous| {
            let spot = self.grid.neighbour(from, direction)?;
            (self.ticks_to_clear[spot.index()] < tick && seen.insert(spot)).then_some(Visit {
                spot,
                tick,
                direction,
                previous,
            })
        };
        let mut visits: Vec<Visit> =
            first_moves.into_iter().filter_map(|turn| enter(self.head, turn, 1, None)).collect();
        let mut place = 0;
        while let Some(&visit) = visits.get(place) {
            if done(&visit, place + 1) {
                visits.truncate(place + 1);
                break;
            }
            let onward = |turn| enter(visit.spot, turn, visit.tick + 1, Some(place));
            visits.extend(Direction::ALL.into_iter().filter_map(onward));
            place += 1;
        }
        visits
    }
}

fn way_to_last(visits: &[Visit]) -> Vec<Direction> {
    let back = std::iter::successors(visits.last(), |visit| visits.get(visit.previous?));
    let mut way: Vec<Direction> = back.map(|visit| visit.direction).collect();
    way.reverse();
    way
}
