//! `SHORTEST_PATH` on boards drawn as text, and on seeded mazes.

use super::{new_pilot, new_world, tick};
use crate::common::draws::Seed;
use crate::games::snake::rules::Direction::{self, Down, Left, Right, Up};
use crate::games::snake::rules::{
    Autopilot, Effect, End, Food, FoodKindSetup, SettingsSetup, World,
};

fn setup(rows: i32, columns: i32, wrap: bool) -> SettingsSetup {
    let kind = |name: &str, effect, lifetime_ticks| FoodKindSetup {
        name: name.into(),
        effect,
        lifetime_ticks,
        ..FoodKindSetup::default()
    };
    let food_kinds = vec![
        kind("apple", Effect::Grow, 0),
        kind("poison", Effect::Shrink, 9),
        kind("berry", Effect::KeepLength, 4),
    ];
    let autopilot = Autopilot::ShortestPath;
    SettingsSetup { rows, columns, wrap, food_kinds, autopilot, ..SettingsSetup::default() }
}

/// Spaces part the rows. The snake is `a`, `b`, `c`... from its head, and last moved `direction`.
/// `#` is an obstacle, `*` an apple and `!` poison.
fn drawn(picture: &str, direction: Direction, wrap: bool) -> World {
    let cells: Vec<(char, (i32, i32))> = (picture.split_whitespace().zip(0..))
        .flat_map(|(line, row)| line.chars().zip(0..).map(move |(c, column)| (c, (row, column))))
        .collect();
    let all = |wanted| cells.iter().filter(move |&&(c, _)| c == wanted).map(|&(_, cell)| cell);
    let (_, (last_row, last_column)) = cells[cells.len() - 1];
    let setup = SettingsSetup {
        start: all('a').next(),
        obstacles: all('#').collect(),
        ..setup(last_row + 1, last_column + 1, wrap)
    };
    let world = new_world(setup, "drawn");
    let spot = |(row, column)| world.settings().grid.spot(row, column).unwrap();
    let mut now = world.progress().clone();
    now.direction = direction;
    now.body = ('a'..='z').flat_map(all).map(spot).collect();
    now.food = ['*', '!']
        .into_iter()
        .enumerate()
        .find_map(|(kind, c)| Some(Food { spot: spot(all(c).next()?), kind, expires: None }));
    World::restore(world.settings().clone(), world.seed().clone(), now).unwrap()
}

#[test]
fn reaches_the_food_in_the_fewest_ticks() {
    let cases = [
        ("across an open board", "a... .... ...*", Right, false, 5),
        ("round an obstacle", "a#* .#. ...", Right, false, 6),
        ("the long way without wrap", "a...* .....", Up, false, 4),
        ("through the side with wrap", "a...* .....", Up, true, 1),
        ("through the top with wrap", "a. .. .. *.", Right, true, 1),
        ("without a reverse at length 1", "*a. ...", Right, false, 3),
        ("onward round a wrap two cells wide", "*a ..", Right, true, 1),
        ("round the tail, whose cell is fatal", "ba. cd. #*.", Right, false, 4),
        ("through a cell that the tail has left", "ba.# cde* ####", Right, false, 3),
        ("to poison that it is long enough to survive", "ba.! ....", Right, false, 2),
    ];
    for (name, picture, direction, wrap, ticks) in cases {
        let mut world = drawn(picture, direction, wrap);
        let mut pilot = new_pilot(&world);
        let meal = (0..20).map_while(|_| tick(&mut world, &mut pilot)).find(|s| s.ate.is_some());
        assert_eq!(meal.map(|step| step.tick), Some(ticks), "{name}");
    }
}

#[test]
fn takes_the_roomiest_move_when_it_cannot_or_must_not_eat() {
    let cases = [
        ("away from a wall", "ba#* ..##", Right, Down),
        ("not into a dead end ahead", "ba.#* ..### ..###", Right, Down),
        ("not onto its own tail", "#.#* ba## cd##", Right, Up),
        ("straight on when all is equal", "....#* .a..## ....##", Right, Right),
        ("not onto poison at length 1", "!a #. #.", Left, Down),
        ("into a dead end sooner than onto poison", "#.# #a! ###", Right, Up),
    ];
    for (name, picture, direction, expected) in cases {
        let world = drawn(picture, direction, false);
        assert_eq!(new_pilot(&world).steer(&world), expected, "{name}");
    }
}

#[test]
fn stays_alive_beside_poison_that_never_goes() {
    let mut world = drawn("... a!. ...", Right, false);
    let mut pilot = new_pilot(&world);
    for _ in 0..50 {
        assert_eq!(tick(&mut world, &mut pilot).map(|step| step.ate), Some(None));
    }
}

#[test]
fn a_trapped_snake_crashes() {
    let mut world = drawn("ba#* cd##", Right, false);
    let mut pilot = new_pilot(&world);
    assert_eq!(tick(&mut world, &mut pilot), None);
}

#[test]
fn turns_to_new_food_when_the_old_expires() {
    let world = drawn("a......* ........ ........", Right, false);
    let mut now = world.progress().clone();
    now.food.as_mut().unwrap().expires = Some(2);
    let mut world = World::restore(world.settings().clone(), world.seed().clone(), now).unwrap();
    let mut pilot = new_pilot(&world);
    tick(&mut world, &mut pilot).unwrap();
    tick(&mut world, &mut pilot).unwrap().new_food.unwrap();
    let mut fresh = new_pilot(&world);
    assert_eq!((pilot.steer(&world), pilot.plan), (fresh.steer(&world), fresh.plan));
}

#[test]
fn crosses_the_largest_board() {
    let far =
        SettingsSetup { food_kinds: Vec::new(), start: Some((0, 0)), ..setup(100, 100, true) };
    let mut world = new_world(far, "large");
    let (row, column) = world.settings().grid.row_and_column(world.progress().food.unwrap().spot);
    let mut pilot = new_pilot(&world);
    while tick(&mut world, &mut pilot).unwrap().ate.is_none() {}
    assert_eq!(world.progress().tick, u32::from(row.min(100 - row) + column.min(100 - column)));
}

#[test]
fn in_seeded_mazes_it_dies_only_when_every_move_is_fatal() {
    let mut deaths = 0;
    for game in 0..60 {
        let luck = Seed::new(format!("maze {game}"), true);
        let (rows, columns) = (3 + game % 5, 2 + game % 7);
        let obstacles = (1..rows * columns)
            .filter(|cell: &i32| luck.draw(cell.unsigned_abs().into()).is_multiple_of(8))
            .map(|cell| (cell / columns, cell % columns))
            .collect();
        let maze =
            SettingsSetup { start: Some((0, 0)), obstacles, ..setup(rows, columns, game % 2 == 0) };
        let mut world = new_world(maze, luck.reveal());
        let mut pilot = new_pilot(&world);
        for turn in 0..300 {
            if turn % 5 == 0 && game % 3 == 0 {
                pilot = new_pilot(&world);
            }
            let before = world.clone();
            if tick(&mut world, &mut pilot).is_none() {
                if world.progress().end != Some(End::BoardFull) {
                    deaths += 1;
                    let fatal = |turn| before.clone().tick(Some(turn)).is_none();
                    assert!(Direction::ALL.into_iter().all(fatal), "{before:?}");
                }
                break;
            }
        }
    }
    assert!(deaths > 0, "no game put the claim to the test");
}
