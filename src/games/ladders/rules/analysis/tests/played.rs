//! The analysis against the game itself, under random mixes of every rule that moves a piece.

use std::collections::{BTreeMap, BTreeSet};

use rand::prelude::*;

use super::board;
use crate::common::draws::Seed;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::games::ladders::rules::analysis::furthest_reach;
use crate::games::ladders::rules::*;

fn random_game(rng: &mut StdRng) -> Game {
    let third_sixes = [None, Some(ThirdSix::Stay), Some(ThirdSix::Undo), Some(ThirdSix::ToStart)];
    let must_enter = rng.random();
    let movement = Movement {
        overshoot: *[Overshoot::Stay, Overshoot::Bounce, Overshoot::Win].choose(rng).unwrap(),
        chain_jumps: rng.random(),
        dice: *[None, Some(1), Some(2), Some(2), Some(3), Some(4)].choose(rng).unwrap(),
        enter_on: Die::FACES.into_iter().filter(|_| must_enter && rng.random_bool(0.3)).collect(),
        third_six: *third_sixes.choose(rng).unwrap(),
    };
    let cells = rng.random_range(2..45);
    let (density, closure) = (rng.random_range(0.0..0.6), rng.random_range(-0.4..0.5));
    let board = loop {
        let mut jumps = BTreeMap::new();
        for from in 1..cells {
            let to = rng.random_range(0..=cells);
            jumps.extend((rng.random_bool(density) && to != from).then_some((from, to)));
        }
        if cells > 20 && rng.random_bool(0.5) {
            jumps.retain(|&from, _| from != 10);
            jumps.extend((11..cells - 2).map(|cell| (cell, 10)));
        }
        let (snakes, ladders) = jumps.into_iter().partition(|(from, to)| to < from);
        let setup = BoardSetup { board_size: 0, cell_count: cells, snakes, ladders };
        if let Ok(board) = Board::new(&setup, movement) {
            break board;
        }
    };
    let rules = RulesSetup {
        turn_order: TurnOrder::Rotation,
        movement,
        roll_again_on_six: movement.third_six.is_some(),
        ..RulesSetup::default()
    };
    let setup = Setup { rules, player_ids: vec![PlayerId(1)], ..Setup::default() };
    let game = Game::new(setup, Seed::new("", true), Time(0), Violations::default()).unwrap();
    // This way round, the board need not be winnable.
    let mut game = game.on_board(board, Time(0));
    let closed = (1..game.board.last().0).filter(|_| rng.random::<f64>() < closure);
    game.capacities = closed.map(|cell| (Cell(cell), Capacity::CLOSED)).collect();
    if rng.random_bool(0.3) {
        game.players[0].position = Cell(rng.random_range(0..game.board.last().0));
    }
    game
}

fn analysis_of(game: &Game) -> Analysis {
    let closed = Capacity::closed_cells(game.capacities.clone());
    analyze(&game.board, game.rules.movement, game.players[0].position, &closed)
}

/// A position, and the count and origin of its sixes.
type Piece = (Cell, Option<(u8, Cell)>);

/// Where each sum leads from every piece that `game` can reach, and by what chance.
fn every_move(game: &Game) -> BTreeMap<Piece, BTreeMap<(u8, Piece), f64>> {
    let (mut game, mut moves) = (game.clone(), BTreeMap::new());
    let (movement, last) = (game.rules.movement, game.board.last());
    let mut open: Vec<Piece> = vec![(game.players[0].position, None)];
    while let Some(piece @ (from, sixes)) = open.pop() {
        if from == last || moves.contains_key(&piece) {
            continue;
        }
        game.players[0].position = from;
        game.sixes = sixes.map(|(count, from)| Sixes { count, from });
        let dice = movement.dice_to_roll(from, last);
        let mut onward = BTreeMap::new();
        for roll in Roll::all(dice) {
            let to = game.resolve_move(&game.players[0], roll).to;
            let sixes = movement.sixes_after(from, game.sixes, roll).map(|it| (it.count, it.from));
            *onward.entry((roll.sum(), (to, sixes))).or_default() += 6_f64.powi(-i32::from(dice));
        }
        open.extend(onward.keys().map(|&(_, to)| to));
        moves.insert(piece, onward);
    }
    moves
}

#[test]
fn every_figure_follows_from_the_games_own_moves() {
    const ROLLS: usize = 400;
    let (mut timed, mut trapped, mut unwinnable) = (0, 0, 0);
    for case in 0..250 {
        let mut game = random_game(&mut StdRng::seed_from_u64(case));
        let (found, moves, last) = (analysis_of(&game), every_move(&game), game.board.last());
        let start: Piece = (game.players[0].position, None);
        let numbers: BTreeMap<_, _> = moves.keys().copied().zip(0..).collect();
        let steps = Vec::from_iter(moves.values().enumerate().flat_map(|(from, onward)| {
            let numbers = &numbers;
            onward.iter().map(move |((_, to), &chance)| (from, numbers.get(to).copied(), chance))
        }));

        let mut chances = vec![0.0; numbers.len()];
        chances[numbers[&start]] = 1.0;
        let mut finishes = vec![0.0; ROLLS];
        for finish in &mut finishes {
            let mut next = vec![0.0; chances.len()];
            for &(from, to, chance) in &steps {
                *to.map_or(&mut *finish, |to| &mut next[to]) += chances[from] * chance;
            }
            chances = next;
        }
        let agree = |a: f64, b: f64| (a - b).abs() <= 1e-10 * b;
        assert!(found.finish_on_roll.iter().zip(&finishes).all(|(&a, &b)| agree(a, b)), "{case}");
        let shortest = finishes.iter().position(|&chance| chance > 0.0).map(|index| index + 1);
        assert_eq!(found.shortest_game.as_ref().map(Vec::len), shortest, "{case}");
        let mut pieces = BTreeSet::from([start]);
        for sum in found.shortest_game.iter().flatten() {
            let onward =
                pieces.iter().filter_map(|piece| moves.get(piece)).flat_map(BTreeMap::keys);
            pieces = onward.filter(|(rolled, _)| rolled == sum).map(|&(_, to)| to).collect();
        }
        assert_eq!(pieces.iter().any(|piece| piece.0 == last), shortest.is_some(), "{case}");
        let total: f64 = finishes.iter().sum();
        if finishes[ROLLS - 1] < 1e-16 * total {
            assert!(agree(found.finish_probability, total), "{case}");
            let mean = (1..).zip(&finishes).map(|(roll, chance)| f64::from(roll) * chance).sum();
            assert!(found.expected_rolls.is_none_or(|rolls| agree(rolls, mean)), "{case}");
            timed += usize::from(found.expected_rolls.is_some());
            trapped += usize::from(found.expected_rolls.is_none());
        }

        (game.players[0].position, game.capacities) = (Cell::START, BTreeMap::new());
        let ends = every_move(&game).into_values().flat_map(BTreeMap::into_keys);
        let furthest = ends.map(|(_, (cell, _))| cell).max();
        assert_eq!(Some(furthest_reach(&game.board, game.rules.movement)), furthest, "{case}");
        unwinnable += usize::from(furthest != Some(last));
    }
    assert!(timed >= 100 && trapped >= 10 && unwinnable >= 10, "{timed} {trapped} {unwinnable}");
}

#[test]
fn games_that_are_played_take_as_long_as_the_analysis_says() {
    const GAMES: usize = 400;
    const PATIENCE: usize = 25;
    let roll = Command::Roll { player: PlayerId(1), if_sequence: None };
    let mut worst_with_one_die = 0.0_f64;
    for case in 0..24 {
        let fresh = random_game(&mut StdRng::seed_from_u64(case));
        let play = |number| {
            let mut game =
                Game { seed: Seed::new(format!("{case}/{number}"), true), ..fresh.clone() };
            (1..=PATIENCE).find(|_| {
                let Ok(Decision::Event(event)) = game.decide(roll.clone(), Time(0)) else {
                    panic!("a lone player may always roll")
                };
                game.apply(&event).unwrap();
                game.status == Status::Over
            })
        };
        let lengths = Vec::from_iter((0..GAMES).filter_map(play));
        let gap = |found: Analysis| {
            let gaps = (1..=PATIENCE).map(|rolls| {
                let seen = lengths.iter().filter(|&&length| length <= rolls).count();
                (seen as f64 / GAMES as f64 - found.finish_on_roll.iter().take(rolls).sum::<f64>())
                    .abs()
            });
            gaps.fold(0.0, f64::max)
        };
        // By the Dvoretzky-Kiefer-Wolfowitz bound, chance alone passes 0.11 once in 8,000 boards.
        assert!(gap(analysis_of(&fresh)) < 0.11, "{case}");
        let mut plain = fresh.clone();
        plain.rules.movement.dice = None;
        worst_with_one_die = worst_with_one_die.max(gap(analysis_of(&plain)));
    }
    assert!(worst_with_one_die > 0.2, "the games could not tell a wrong analysis");
}

#[test]
fn small_cases_match_their_exact_lengths() {
    let plain = Movement::default();
    let on_six = Movement { enter_on: [Die::SIX].into_iter().collect(), ..plain };
    let two_dice = Movement { dice: Some(2), ..plain };
    let third = |rule| Movement { third_six: Some(rule), ..plain };
    // With `only_sixes`, any other face leads back to the start.
    #[rustfmt::skip]
    let cases: [(_, _, _, _, &[u8]); _] = [
        (7, false, on_six, Some(12.0), &[6, 1]),
        (5, false, on_six, None, &[]),
        // Eleven rolls in 36 show a six, and all of them finish.
        (7, false, Movement { overshoot: Overshoot::Win, dice: Some(2), ..on_six }, Some(36.0 / 11.0), &[7]),
        (3, false, Movement { overshoot: Overshoot::Win, ..two_dice }, Some(37.0 / 36.0), &[3]),
        // One die is rolled from the start, or no roll could finish.
        (1, false, two_dice, Some(6.0), &[1]),
        // Of 36 rolls 5 finish, 10 overshoot, and 21 leave a piece that needs 6 more with one die.
        (8, false, two_dice, Some((36.0 + 21.0 * 6.0) / 26.0), &[8]),
        (18, true, plain, Some(6.0 + 36.0 + 216.0), &[6, 6, 6]),
        (18, true, third(ThirdSix::Stay), Some(6.0 + 36.0 + 216.0 + 1296.0), &[6, 6, 6, 6]),
        (18, true, third(ThirdSix::Undo), None, &[]),
        (18, true, third(ThirdSix::ToStart), None, &[]),
    ];
    for (cells, only_sixes, movement, rolls, shortest) in cases {
        let snakes = (1..cells).filter(|cell| only_sixes && cell % 6 != 0).map(|cell| (cell, 0));
        let found = analyze(&board(cells, snakes, movement), movement, Cell::START, &[]);
        assert_eq!(found.shortest_game.unwrap_or_default(), shortest, "{cells} {movement:?}");
        let digits = |rolls: Option<f64>| rolls.map(|rolls| format!("{rolls:.10e}"));
        assert_eq!(digits(found.expected_rolls), digits(rolls), "{cells} {movement:?}");
    }
}
