//! `FILL_BOARD` on whole games.

use std::collections::BTreeSet;

use super::super::lanes::Lanes;
use super::super::{circuit, search};
use super::{new_pilot, new_world, tick};
use crate::common::draws::Seed;
use crate::games::snake::rules::{Autopilot, End, Progress, SettingsSetup, World};

/// Far behind the circuit's pace on any board here.
const LATE: u32 = 650_000;

fn board(rows: i32, columns: i32) -> SettingsSetup {
    SettingsSetup { rows, columns, autopilot: Autopilot::FillBoard, ..SettingsSetup::default() }
}

/// A game on each of these boards for each seed.
fn games(boards: &[(i32, i32)], seeds: u32) -> impl Iterator<Item = World> {
    boards.iter().flat_map(move |&(rows, columns)| {
        (0..seeds).map(move |seed| new_world(board(rows, columns), &format!("test {seed}")))
    })
}

fn at_tick(world: &World, tick: u32) -> World {
    let now = Progress { tick, ..world.progress().clone() };
    World::restore(world.settings().clone(), world.seed().clone(), now).unwrap()
}

/// Plays to a full board, with a fresh pilot whenever `replace` says so. Returns the ticks taken.
fn fill(mut world: World, mut replace: impl FnMut(&World) -> bool) -> u32 {
    let first_tick = world.progress().tick;
    let mut pilot = new_pilot(&world);
    while tick(&mut world, &mut pilot).is_some() {
        if replace(&world) {
            pilot = new_pilot(&world);
        }
    }
    assert_eq!(world.progress().end, Some(End::BoardFull), "{world:?}");
    world.progress().tick - first_tick
}

#[test]
fn fills_every_small_board_from_every_cell_with_and_without_wrap() {
    for (rows, columns) in [2, 4, 6].into_iter().flat_map(|rows| [2, 4, 6].map(|c| (rows, c))) {
        for (cell, wrap) in (0..rows * columns).flat_map(|cell| [(cell, false), (cell, true)]) {
            let start = Some((cell / columns, cell % columns));
            let setup = SettingsSetup { start, wrap, ..board(rows, columns) };
            fill(new_world(setup, &format!("{cell} {wrap}")), |_| false);
        }
    }
}

#[test]
fn fills_every_even_board_up_to_ten_a_side_over_many_seeds() {
    for rows in (2..=10).step_by(2) {
        for columns in (2..=10).step_by(2) {
            let seeds = 300 / u32::try_from(rows * columns).unwrap();
            for world in games(&[(rows, columns)], seeds) {
                fill(world, |_| false);
            }
        }
    }
}

#[test]
fn fills_the_longest_narrow_boards() {
    for world in games(&[(2, 100), (100, 2)], 1) {
        fill(world, |_| false);
    }
}

#[test]
fn fills_the_board_with_a_fresh_pilot_on_every_tick() {
    for world in games(&[(2, 2), (2, 8), (8, 2), (4, 4), (4, 6), (6, 6), (8, 8)], 3) {
        fill(world, |_| true);
    }
}

#[test]
fn fills_the_board_with_a_fresh_pilot_at_random_ticks() {
    for (world, game) in games(&[(4, 8), (6, 6), (10, 8)], 4).zip(0..) {
        let restarts = Seed::new(format!("restarts {game}"), true);
        fill(world, |world| restarts.draw(world.progress().tick.into()).is_multiple_of(7));
    }
}

#[test]
fn the_snake_always_lies_on_a_circuit_through_every_cell() {
    for world in games(&[(2, 6), (6, 4), (8, 8)], 4) {
        let lanes = Lanes::new(world.settings());
        fill(world, |world| {
            let (grid, body) = (world.settings().grid, &world.progress().body);
            if body.len() > 1 {
                let mut spot = world.head();
                let mut free = BTreeSet::new();
                for direction in circuit::way_to(body[body.len() - 1], &lanes, world) {
                    spot = grid.neighbour(spot, direction).unwrap();
                    assert!(body.back() == Some(&spot) || world.is_free(spot) && free.insert(spot));
                }
                assert_eq!((Some(&spot), free.len()), (body.back(), grid.area() - body.len()));
            }
            false
        });
    }
}

#[test]
fn an_overdue_game_takes_the_circuit_from_wherever_the_search_left_it() {
    for (mut world, handover) in games(&[(4, 6), (6, 6), (8, 8)], 4).zip((0..).step_by(9)) {
        let mut pilot = new_pilot(&world);
        for _ in 0..handover {
            tick(&mut world, &mut pilot).unwrap();
        }
        let lanes = Lanes::new(world.settings());
        fill(at_tick(&world, LATE), |world| {
            let way = circuit::way_to(world.progress().food.unwrap().spot, &lanes, world);
            assert_eq!(new_pilot(world).steer(world), way[0]);
            true
        });
    }
}

#[test]
fn the_search_takes_under_half_the_ticks_of_the_circuit() {
    let total = |first_tick| -> u32 {
        games(&[(12, 12)], 2).map(|world| fill(at_tick(&world, first_tick), |_| false)).sum()
    };
    let (search, circuit) = (total(0), total(LATE));
    assert!(2 * search < circuit, "{search} against {circuit}");
}

#[test]
fn the_seed_has_no_say_in_a_move() {
    fill(new_world(board(6, 6), "one"), |world| {
        let other = Seed::new("another", true);
        let twin = World::restore(world.settings().clone(), other, world.progress().clone());
        let twin = twin.unwrap();
        assert_eq!(new_pilot(world).steer(world), new_pilot(&twin).steer(&twin));
        false
    });
}

#[test]
fn asking_twice_on_a_tick_does_not_skip_a_move() {
    let mut world = new_world(board(6, 6), "twice");
    let mut pilot = new_pilot(&world);
    while world.progress().end.is_none() {
        pilot.steer(&world);
        tick(&mut world, &mut pilot);
    }
    assert_eq!(world.progress().end, Some(End::BoardFull));
}

#[test]
fn the_search_finds_every_meal_on_a_board_so_wide_that_it_has_to_narrow() {
    let mut world = at_tick(&new_world(board(40, 40), "wide"), LATE);
    let lanes = Lanes::new(world.settings());
    let mut pilot = new_pilot(&world);
    // Overdue, the snake grows along the circuit, which costs far less than searching.
    while world.progress().body.len() < 500 {
        tick(&mut world, &mut pilot).unwrap();
    }
    for meal in 0..60 {
        let food = world.progress().food.unwrap().spot;
        let way = search::way_to(food, &lanes, &world).unwrap_or_else(|| panic!("meal {meal}"));
        let last = way.into_iter().map(|turn| world.tick(Some(turn)).unwrap()).last();
        assert_eq!(last.map(|step| step.head), Some(food));
    }
}
