//! The rules of Snake, on boards drawn as text: `#` is an obstacle, `*` food, and the snake is
//! `0` at its head, then `1`, `2` and so on.

use std::sync::Arc;
use std::time::Duration;

use rand::prelude::*;

use super::Direction::{Down, Left, Right, Up};
use super::*;
use crate::common::draws::Seed;

fn settings(setup: SettingsSetup) -> Arc<Settings> {
    Settings::new("settings", setup).unwrap().into()
}

fn only(effect: Effect, points: i32) -> SettingsSetup {
    let kind = FoodKindSetup {
        name: "food".into(),
        effect,
        points: Some(points),
        ..FoodKindSetup::default()
    };
    SettingsSetup { food_kinds: vec![kind], ..SettingsSetup::default() }
}

/// Rows are parted by spaces.
fn drawn(picture: &str, direction: Direction, setup: SettingsSetup) -> World {
    let rows: Vec<&str> = picture.split(' ').collect();
    let find = |mark: char| -> Vec<(i32, i32)> {
        let cells = (0..).zip(&rows).flat_map(|(row, text)| {
            (0..).zip(text.chars()).map(move |(column, c)| (row, column, c))
        });
        cells.filter(|cell| cell.2 == mark).map(|(row, column, _)| (row, column)).collect()
    };
    let body: Vec<_> = ('0'..='9').flat_map(find).collect();
    let settings = settings(SettingsSetup {
        rows: rows.len() as i32,
        columns: rows[0].len() as i32,
        start: Some(body[0]),
        obstacles: find('#'),
        ..setup
    });
    let spot = |(row, column)| settings.grid.spot(row, column).unwrap();
    let seed = Seed::new("snakepit", true);
    let progress = Progress {
        body: body.into_iter().map(spot).collect(),
        direction,
        food: find('*').pop().map(|cell| Food { spot: spot(cell), kind: 0, expires: None }),
        ..World::new(Arc::clone(&settings), seed.clone()).progress().clone()
    };
    World::restore(settings, seed, progress).unwrap()
}

/// Without the food, whose place is tested apart.
fn picture(world: &World) -> String {
    let settings = world.settings();
    let mut cells = vec!['.'; settings.grid.area()];
    settings.obstacles.iter().for_each(|spot| cells[spot.index()] = '#');
    world.progress().body.iter().zip('0'..).for_each(|(spot, mark)| cells[spot.index()] = mark);
    cells.chunks(settings.grid.columns.into()).map(String::from_iter).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_tick_moves_feeds_or_ends_the_snake() {
    let plain = SettingsSetup::default;
    let wrap = || SettingsSetup { wrap: true, ..plain() };
    #[rustfmt::skip]
    let cases = [
        // name, settings, before, heading, input, after, score, end
        ("straight on", plain(), "10. ...", Right, None, ".10 ...", 0, None),
        ("a turn", plain(), "10. ...", Right, Some(Down), ".1. .0.", 0, None),
        ("a reverse is ignored", plain(), "10. ...", Right, Some(Left), ".10 ...", 0, None),
        ("even one cell long", plain(), ".0. ...", Right, Some(Left), "..0 ...", 0, None),
        ("a wall", plain(), "10. ...", Right, Some(Up), "10. ...", 0, Some(End::HitWall)),
        ("wrapping over the top", wrap(), "10. ... ...", Right, Some(Up), ".1. ... .0.", 0, None),
        ("wrapping past the right", wrap(), ".10 ...", Right, None, "0.1 ...", 0, None),
        ("an obstacle", plain(), "10# ...", Right, None, "10# ...", 0, Some(End::HitObstacle)),
        ("its own body", plain(), "01. 32. 4..", Left, Some(Down), "01. 32. 4..", 0, Some(End::HitSelf)),
        ("the cell that its tail is leaving", plain(), "01. 32.", Left, Some(Down), "01. 32.", 0, Some(End::HitSelf)),
        ("an apple", plain(), "10* ...", Right, None, "210 ...", 10, None),
        ("a golden apple", only(Effect::KeepLength, 50), "10* ...", Right, None, ".10 ...", 50, None),
        ("poison", only(Effect::Shrink, -5), "210* ....", Right, None, "..10 ....", -5, None),
        ("poison one cell long", only(Effect::Shrink, -5), ".0. .*.", Right, Some(Down), ".0. ...", 0, Some(End::Poisoned)),
        ("the last free cell", plain(), "21# *0#", Down, Some(Left), "32# 01#", 10, Some(End::BoardFull)),
    ];
    for (name, setup, before, heading, input, after, score, end) in cases {
        let mut world = drawn(before, heading, setup);
        let step = world.tick(input);
        let now = world.progress();
        assert_eq!(
            (picture(&world).as_str(), now.score, now.end, now.tick),
            (after, score, end, 1),
            "{name}"
        );
        assert_eq!(
            step.map(|step| (step.head, step.length)),
            end.is_none().then(|| (world.head(), now.body.len())),
            "{name}"
        );
        if end.is_some_and(|end| end != End::BoardFull) {
            assert_eq!(now.direction, heading, "{name}");
        }
    }
}

// With the seed "snakepit", openssl gives draws 1 and 2 as c29890fac3814e99 and 463f8f620ab6a89a.
#[test]
fn food_is_placed_as_the_contract_says() {
    let kind = |name: &str, weight| FoodKindSetup {
        name: name.into(),
        weight,
        lifetime_ticks: 2,
        ..FoodKindSetup::default()
    };
    let setup = SettingsSetup {
        obstacles: vec![(0, 0), (0, 1), (19, 19)],
        food_kinds: vec![kind("a", 3), kind("b", 5), kind("c", 9)],
        ..SettingsSetup::default()
    };
    let mut world = World::new(settings(setup), Seed::new("snakepit", true));
    assert_eq!(world.progress().food, Some(Food { spot: Spot(19), kind: 1, expires: Some(2) }));
    assert_eq!(world.tick(None).unwrap().new_food, None);
    assert_eq!(world.tick(None).unwrap().new_food.unwrap().expires, Some(4));
}

#[test]
fn each_meal_shortens_the_interval_down_to_its_floor() {
    let mut world =
        drawn("0* ..", Right, SettingsSetup { wrap: true, ..only(Effect::KeepLength, 1) });
    let mut intervals = Vec::new();
    for turn in [Right, Down, Left, Up].into_iter().cycle().take(400) {
        intervals
            .extend(world.tick(Some(turn)).unwrap().new_interval.as_ref().map(Duration::as_millis));
    }
    assert_eq!(intervals, [180, 162, 145, 130, 117, 105, 94, 84, 75, 67, 60, 54, 48, 43, 40]);
}

/// The page's tests walk the same table.
#[test]
fn a_meal_gives_the_intervals_in_the_shared_table() {
    let text = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/snake-speed-up.json"));
    for case in serde_json::from_str::<Vec<serde_json::Value>>(text).unwrap() {
        let [before, shortest, after] = ["before", "shortest", "after"]
            .map(|key| Duration::from_millis(case[key].as_u64().unwrap()));
        assert_eq!(interval_after_meal(before, shortest), after, "{}", case["name"]);
    }
}

#[test]
fn a_game_ends_at_its_limits_of_ticks_and_inputs() {
    let world = drawn(
        "0.. ..*",
        Right,
        SettingsSetup { version: Version::V1, wrap: true, ..SettingsSetup::default() },
    );
    let at = |tick, inputs_taken| {
        let progress = Progress { tick, inputs_taken, ..world.progress().clone() };
        let mut world =
            World::restore(Arc::clone(world.settings()), world.seed().clone(), progress).unwrap();
        world.tick(Some(Right));
        world.progress().end
    };
    assert_eq!(
        [at(999_998, 249_998), at(999_999, 0), at(5, 249_999)],
        [None, Some(End::Limit), Some(End::Limit)]
    );
}

#[test]
fn food_is_never_on_the_snake_or_an_obstacle() {
    let mut meals = 0;
    for seed in 0..300 {
        let mut rng = StdRng::seed_from_u64(seed);
        let side = rng.random_range(3..10);
        let setup = SettingsSetup {
            rows: 3,
            columns: side,
            wrap: true,
            obstacles: vec![(0, 0), (2, side - 1)],
            ..SettingsSetup::default()
        };
        let mut world = World::new(settings(setup), Seed::new(seed.to_string(), true));
        let grid = world.settings().grid;
        loop {
            let safe = Direction::ALL
                .into_iter()
                .filter(|&turn| world.is_free(grid.neighbour(world.head(), turn).unwrap()));
            let Some(step) = world.tick(safe.choose(&mut rng)) else { break };
            let spot = world.progress().food.unwrap().spot;
            assert!(
                spot.index() < grid.area()
                    && !world.progress().body.contains(&spot)
                    && !world.settings().obstacles.contains(&spot),
                "seed {seed}"
            );
            meals += u32::from(step.ate.is_some());
        }
    }
    assert!(meals > 1_000, "only {meals} meals");
}

#[test]
fn the_nth_absent_cell_is_found_across_words() {
    let mut set = SpotSet::empty(Grid { rows: 20, columns: 20, wrap: false });
    let absent: Vec<Spot> = (0..400)
        .map(Spot)
        .filter(|&spot| spot.0 % 7 != 0 && !(60..200).contains(&spot.0) || !set.insert(spot))
        .collect();
    assert_eq!(
        (0..absent.len() as u32).map(|n| set.nth_absent(n).unwrap()).collect::<Vec<_>>(),
        absent
    );
}
