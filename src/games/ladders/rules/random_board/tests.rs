//! Random boards against what the contract promises of them.

use std::collections::BTreeSet;

use super::{RandomBoard, RandomBoardSetup};
use crate::common::draws::Seed;
use crate::common::violations::Violations;
use crate::games::ladders::rules::*;

fn mixes() -> [Movement; 4] {
    let plain = Movement::default();
    let enter_on = [Die::SIX].into_iter().collect();
    let (to_start, undo) = (Some(ThirdSix::ToStart), Some(ThirdSix::Undo));
    [
        plain,
        Movement { overshoot: Overshoot::Win, dice: Some(2), chain_jumps: true, ..plain },
        Movement { overshoot: Overshoot::Bounce, enter_on, third_six: to_start, ..plain },
        Movement { dice: Some(4), third_six: undo, ..plain },
    ]
}

fn wanted(cell_count: i32, jumps: Option<(i32, i32)>, expected_rolls: i32) -> RandomBoard {
    let (snakes, ladders) = jumps.unzip();
    let setup = RandomBoardSetup { snakes, ladders, expected_rolls };
    let mut board = BoardSetup { cell_count, ..BoardSetup::default() };
    RandomBoard::new(setup, &mut board, &mut Violations::default()).unwrap()
}

fn seed(number: usize) -> Seed {
    Seed::new(number.to_string(), true)
}

fn assert_sound(board: &Board, wanted: RandomBoard) {
    let snakes = board.jumps().iter().filter(|jump| jump.is_snake()).count();
    let counts = (snakes, board.jumps().len() - snakes);
    assert_eq!(counts, (wanted.snakes.into(), wanted.ladders.into()));
    let ends = BTreeSet::from_iter(board.jumps().iter().flat_map(|jump| [jump.from, jump.to]));
    assert_eq!(ends.len(), 2 * board.jumps().len(), "{board:?}");
    assert!(ends.iter().all(|&cell| Cell::START < cell && cell < board.last()), "{board:?}");
    if let Some(side) = board.side() {
        let row = |cell: Cell| (cell.0 - 1) / side;
        assert!(board.jumps().iter().all(|jump| row(jump.from) != row(jump.to)), "{board:?}");
    }
}

#[test]
fn boards_of_every_size_and_density_are_sound_and_certain_to_be_finished() {
    let small = (6..=50).flat_map(|cells| {
        let room = (cells - 1) / 2;
        [None, Some((room / 2, room - room / 2)), Some((0, room))].map(|jumps| (cells, jumps))
    });
    let crowded = [(100, Some((25, 24))), (100, Some((0, 49))), (400, None)];
    for (case, (cells, jumps)) in small.chain(crowded).enumerate() {
        let (wanted, movement) = (wanted(cells, jumps, 0), mixes()[case % 4]);
        let board = wanted.draw(&seed(case), movement, &[]).unwrap();
        assert_sound(&board, wanted);
        assert_eq!(analyze(&board, movement, Cell::START, &[]).finish_probability, 1.0);
    }
    #[rustfmt::skip]
    let extremes = [(1, None), (4, Some((1, 0))), (100, Some((49, 0))), (2_001, Some((1_000, 0))), (10_000, None)];
    for (cells, jumps) in extremes {
        let wanted = wanted(cells, jumps, 0);
        assert_sound(&wanted.draw(&seed(0), Movement::default(), &[]).unwrap(), wanted);
    }
}

#[test]
fn a_seed_has_one_board_with_short_and_long_jumps() {
    let draw = |number| wanted(100, None, 0).draw(&seed(number), Movement::default(), &[]).unwrap();
    let boards = Vec::from_iter((0..50).map(draw));
    assert_eq!(boards[7], draw(7));
    assert!(boards.windows(2).all(|pair| pair[0] != pair[1]));
    for board in boards {
        let lengths = || board.jumps().iter().map(|jump| jump.from.0.abs_diff(jump.to.0));
        assert!(lengths().any(|it| it < 15) && lengths().any(|it| it > 30), "{board:?}");
    }
}

#[test]
fn short_and_long_games_are_found_under_each_mix_of_rules() {
    let lengths = [[8, 20, 60, 2_000], [3, 10, 25, 60], [15, 40, 150, 1_000], [10, 15, 25, 40]];
    for (movement, lengths) in mixes().into_iter().zip(lengths) {
        for (case, length) in lengths.into_iter().enumerate() {
            let wanted = wanted(100, None, length);
            let board = wanted.draw(&seed(case), movement, &[]).unwrap();
            assert_sound(&board, wanted);
            let rolls = analyze(&board, movement, Cell::START, &[]).expected_rolls.unwrap();
            assert!((rolls / f64::from(length) - 1.0).abs() <= 0.05, "{rolls} for {length}");
        }
    }
}

#[test]
fn a_wall_of_closed_cells_is_bridged_and_no_jump_ends_in_it() {
    let (plain, wall) = (Movement::default(), Vec::from_iter((41..=46).map(Cell)));
    for case in 0..10 {
        let board = wanted(100, None, 50 * (case % 2)).draw(&seed(case as usize), plain, &wall);
        let board = board.unwrap();
        assert_eq!(analyze(&board, plain, Cell::START, &wall).finish_probability, 1.0);
        assert!(board.jumps().iter().all(|jump| !wall.contains(&jump.to)));
    }
}

#[test]
fn a_board_that_cannot_exist_is_refused_with_the_nearest_length() {
    let refusal = |wanted: RandomBoard, closed: &[Cell]| {
        wanted.draw(&seed(0), Movement::default(), closed).unwrap_err().to_string()
    };
    let said = refusal(wanted(6, Some((0, 1)), 3), &[]);
    assert!(
        said.starts_with("random_board.expected_rolls: ") && said.contains("takes 6.0"),
        "{said}"
    );
    let said = refusal(wanted(20, Some((2, 0)), 0), &Vec::from_iter((5..=10).map(Cell)));
    assert!(said.starts_with("random_board: ") && said.contains("certain to finish"), "{said}");
}
