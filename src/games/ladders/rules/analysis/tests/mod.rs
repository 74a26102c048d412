//! The analysis against published figures, exact fractions and games played by the rules.

mod played;

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Analysis, analyze};
use crate::games::ladders::rules::Faces;
use crate::games::ladders::rules::{Board, BoardSetup, Cell, Die, Movement, Overshoot};

const PLAIN: Movement = Movement {
    overshoot: Overshoot::Stay,
    chain_jumps: false,
    dice: None,
    enter_on: Faces::NONE,
    third_six: None,
};

fn board(cells: i32, jumps: impl IntoIterator<Item = (i32, i32)>, movement: Movement) -> Board {
    let (snakes, ladders) = jumps.into_iter().partition(|(from, to)| to < from);
    Board::new(&BoardSetup { board_size: 0, cell_count: cells, snakes, ladders }, movement).unwrap()
}

fn end_of(board: &Board, movement: Movement, from: Cell, die: Die) -> Cell {
    board.path(from, die.pips(), movement).map_or(from, |path| path.end)
}

fn assert_shortest_game_finishes(board: &Board, movement: Movement, start: Cell, found: &Analysis) {
    if let Some(dice) = &found.shortest_game {
        let end = dice
            .iter()
            .fold(start, |cell, &sum| end_of(board, movement, cell, Die::new(sum.into()).unwrap()));
        assert_eq!(end, board.last());
    }
}

#[test]
fn published_figures_are_reproduced() {
    #[derive(Deserialize)]
    struct Published {
        name: String,
        cells: i32,
        snakes: BTreeMap<i32, i32>,
        ladders: BTreeMap<i32, i32>,
        overshoot: String,
        start: u16,
        published: BTreeMap<String, Option<f64>>,
        tolerance: f64,
    }
    let text = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/published.json"));
    for case in serde_json::from_str::<Vec<Published>>(text).unwrap() {
        let overshoot = match case.overshoot.as_str() {
            "stay" => Overshoot::Stay,
            "bounce" => Overshoot::Bounce,
            "win" => Overshoot::Win,
            other => panic!("unknown overshoot {other}"),
        };
        let movement = Movement { overshoot, chain_jumps: false, ..PLAIN };
        let board = board(case.cells, case.snakes.into_iter().chain(case.ladders), movement);
        let found = analyze(&board, movement, Cell(case.start), &[]);
        assert_shortest_game_finishes(&board, movement, Cell(case.start), &found);
        for (figure, published) in case.published {
            let ours = match figure.as_str() {
                "expected_rolls" => found.expected_rolls,
                "min_rolls" => found.shortest_game.as_ref().map(|dice| dice.len() as f64),
                "median_rolls" => found.median_rolls.map(f64::from),
                "most_likely_rolls" => found.most_likely_rolls.map(f64::from),
                other => panic!("unknown figure {other}"),
            };
            let agrees = match (ours, published) {
                (Some(ours), Some(published)) => (ours - published).abs() <= case.tolerance,
                _ => ours == published,
            };
            assert!(agrees, "{} of {}: {ours:?}, not {published:?}", figure, case.name);
        }
    }
}

#[test]
fn extreme_boards_match_exact_fractions_to_twelve_digits() {
    #[derive(Deserialize)]
    struct Run {
        first: i32,
        last: i32,
        to: Option<i32>,
        by: Option<i32>,
        gap: Option<i32>,
    }
    #[derive(Deserialize)]
    struct Exact {
        name: String,
        cells: i32,
        runs: Vec<Run>,
        start: u16,
        expected_rolls: Option<String>,
        finish_probability: Option<String>,
    }
    let text = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/exact.json"));
    for case in serde_json::from_str::<Vec<Exact>>(text).unwrap() {
        let jumps = case.runs.iter().flat_map(|run| {
            (run.first..=run.last)
                .filter(|cell| run.gap.is_none_or(|gap| cell % gap != 0))
                .map(|cell| (cell, run.to.unwrap_or_else(|| cell + run.by.unwrap())))
        });
        let found = analyze(&board(case.cells, jumps, PLAIN), PLAIN, Cell(case.start), &[]);
        assert_eq!(found.expected_rolls.is_some(), case.expected_rolls.is_some(), "{}", case.name);
        let ours = found.expected_rolls.unwrap_or(found.finish_probability);
        let exact: f64 = case.expected_rolls.or(case.finish_probability).unwrap().parse().unwrap();
        let exact = exact.max(f64::MIN_POSITIVE);
        assert!(ours == exact || (ours / exact - 1.0).abs() < 1e-12, "{}: {ours:e}", case.name);
        assert!(found.finish_on_roll.iter().all(|chance| (0.0..=1.0).contains(chance)));
    }
}

#[test]
fn the_rarest_finish_still_has_a_length() {
    // Only 100 sixes in a row finish, and anything else falls into the pit at the start.
    let snakes = (1..606).filter(|cell| *cell <= 6 || cell % 6 != 0).map(|cell| (cell, 0));
    let found = analyze(&board(606, snakes, PLAIN), PLAIN, Cell(6), &[]);
    assert_eq!(found.finish_on_roll.len(), 100);
    assert!((found.finish_on_roll[99] * 6.0_f64.powi(100) - 1.0).abs() < 1e-12);
    assert_eq!((found.most_likely_rolls, found.median_rolls), (Some(100), None));
}

#[test]
fn a_trap_too_unlikely_for_f64_still_makes_finishing_uncertain() {
    // Every roll but a six climbs to the finish; 30 sixes lead to a wall of snakes.
    let ladders = (1..180).filter(|cell| cell % 6 != 0).map(|cell| (cell, 200));
    let wall = (181..=186).map(|cell| (cell, 180));
    let found = analyze(&board(200, ladders.chain(wall), PLAIN), PLAIN, Cell::START, &[]);
    assert_eq!((found.finish_probability, found.expected_rolls), (1.0_f64.next_down(), None));
}

#[test]
fn a_trap_that_no_game_reaches_does_not_count() {
    let jumps = (1..=6).map(|cell| (cell, 20)).chain((11..=16).map(|cell| (cell, 10)));
    let board = board(21, jumps, PLAIN);
    let found = analyze(&board, PLAIN, Cell::START, &[]);
    assert_eq!(found.finish_probability, 1.0);
    assert!((found.expected_rolls.unwrap() - 7.0).abs() < 1e-12);
    assert_eq!(analyze(&board, PLAIN, Cell(10), &[]), Analysis::default());
}

#[test]
fn ties_go_to_the_earliest_roll() {
    // With up to 6 cells and an exact finish, each roll finishes one game in six.
    let found = analyze(&board(6, [], PLAIN), PLAIN, Cell::START, &[]);
    assert_eq!(found.finish_on_roll.len(), 51);
    assert_eq!(
        (found.most_likely_rolls, found.median_rolls, found.p95_rolls),
        (Some(1), Some(4), Some(17))
    );
    // Exactly half of the games take one roll, and the others two.
    let jumps = (1..=3).map(|cell| (cell, 20)).chain((4..=6).map(|cell| (cell, 19)));
    let movement = Movement { overshoot: Overshoot::Win, chain_jumps: false, ..PLAIN };
    let found = analyze(&board(20, jumps, movement), movement, Cell::START, &[]);
    assert_eq!(
        (found.most_likely_rolls, found.median_rolls, found.p95_rolls),
        (Some(1), Some(1), Some(2))
    );
}

#[test]
fn figures_past_ten_thousand_rolls_are_unset() {
    let snakes = (1..42).filter(|cell| cell % 6 != 0).map(|cell| (cell, 0));
    let found = analyze(&board(42, snakes, PLAIN), PLAIN, Cell::START, &[]);
    assert_eq!(found.finish_on_roll.len(), 10_000);
    assert_eq!((found.most_likely_rolls, found.median_rolls, found.p95_rolls), (None, None, None));
}

#[test]
fn a_piece_on_the_last_cell_needs_no_rolls() {
    assert_eq!(analyze(&board(9, [], PLAIN), PLAIN, Cell(9), &[]).expected_rolls, Some(0.0));
}

#[test]
fn simulated_games_agree_on_random_boards_under_every_rule() {
    use rand::{RngExt, SeedableRng};
    const GAMES: u32 = 2_000;
    const PATIENCE: usize = 150;
    let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1993);
    let (mut chained, mut trapped, mut timed) = (0, 0, 0);
    for case in 0..150 {
        let overshoot = [Overshoot::Stay, Overshoot::Bounce, Overshoot::Win][case % 3];
        let movement = Movement { overshoot, chain_jumps: case % 4 != 0, ..PLAIN };
        let cells = random.random_range(2..50);
        let mut jumps: BTreeMap<i32, i32> = (0..cells * 2 / 3)
            .map(|_| (random.random_range(1..cells), random.random_range(0..=cells)))
            .collect();
        if case % 5 == 0 && cells > 20 {
            jumps.remove(&10);
            jumps.extend((11..=16).map(|cell| (cell, 10)));
        }
        let (snakes, ladders) =
            jumps.into_iter().filter(|(from, to)| from != to).partition(|(from, to)| to < from);
        let setup = BoardSetup { board_size: 0, cell_count: cells, snakes, ladders };
        let Ok(board) = Board::new(&setup, movement) else { continue };
        let start = Cell(random.random_range(0..board.last().0) * u16::from(case % 2 == 0));
        let found = analyze(&board, movement, start, &[]);
        assert_shortest_game_finishes(&board, movement, start, &found);

        let ends: Vec<[Cell; 6]> = (0..board.last().0)
            .map(|cell| Die::FACES.map(|die| end_of(&board, movement, Cell(cell), die)))
            .collect();
        let mut play = || {
            let mut cell = start;
            (1..=PATIENCE).find(|_| {
                cell = ends[cell.index()][random.random_range(0..6)];
                cell == board.last()
            })
        };
        let lengths: Vec<usize> = (0..GAMES).filter_map(|_| play()).collect();
        let games = f64::from(GAMES);

        // By the Dvoretzky-Kiefer-Wolfowitz bound, chance alone passes 0.06 once in 900,000 boards.
        let mut over = 0.0;
        for roll in 1..=PATIENCE {
            over += found.finish_on_roll.get(roll - 1).unwrap_or(&0.0);
            let seen = lengths.iter().filter(|&&length| length <= roll).count() as f64 / games;
            assert!((seen - over).abs() < 0.06, "{setup:?} {movement:?}: {seen} by roll {roll}");
        }
        let shortest = found.shortest_game.as_ref().map_or(usize::MAX, Vec::len);
        assert!(lengths.iter().all(|&length| length >= shortest), "{setup:?}");
        if found.finish_on_roll.len() < PATIENCE {
            let finished = lengths.len() as f64 / games;
            assert!((finished - found.finish_probability).abs() < 0.06, "{setup:?}");
            if let Some(expected) = found.expected_rolls {
                let mean = lengths.iter().sum::<usize>() as f64 / games;
                let variance =
                    lengths.iter().map(|&n| (n as f64 - mean).powi(2)).sum::<f64>() / games;
                assert!(
                    (mean - expected).abs() <= 5.0 * (variance / games).sqrt() + 1e-9,
                    "{setup:?}"
                );
                timed += 1;
            }
        }
        chained += usize::from(
            found
                != analyze(&board, Movement { overshoot, chain_jumps: false, ..PLAIN }, start, &[]),
        );
        trapped += usize::from(found.finish_probability > 0.0 && found.finish_probability < 1.0);
    }
    assert!(chained >= 30 && trapped >= 5 && timed >= 30, "{chained} {trapped} {timed}");
}
