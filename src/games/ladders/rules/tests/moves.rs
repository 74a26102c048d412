//! What one roll does to one piece.

use super::*;

#[test]
fn a_move_is_overshoot_then_jumps_then_capacity() {
    use MoveResult::{Blocked, Moved, Overshot, Won};
    let plain = RulesSetup::default();
    let moving = |overshoot, chain_jumps| RulesSetup {
        movement: Movement { overshoot, chain_jumps, ..Movement::default() },
        ..plain
    };
    let (chain, bounce, win) = (
        moving(Overshoot::Stay, true),
        moving(Overshoot::Bounce, false),
        moving(Overshoot::Win, false),
    );
    let bump = RulesSetup { when_full: WhenFull::Bump, ..plain };
    #[rustfmt::skip]
    let cases: [(_, _, _, _, _, &[i32]); 19] = [
        // name, rules, positions, die, (landed, jumps met, to, result), bumped
        ("a plain step", plain, [0, 0, 0], 4, (4, 0, 4, Moved), &[]),
        ("one jump at most", plain, [0, 0, 0], 3, (3, 1, 11, Moved), &[]),
        ("chained jumps", chain, [0, 0, 0], 3, (3, 2, 5, Moved), &[]),
        ("the start holds everybody", plain, [6, 0, 0], 2, (8, 1, 0, Moved), &[]),
        ("an exact roll wins", plain, [18, 0, 0], 2, (20, 0, 20, Won), &[]),
        ("a ladder to the end wins", plain, [12, 0, 0], 2, (14, 1, 20, Won), &[]),
        ("passing the end stays", plain, [18, 0, 0], 3, (18, 0, 18, Overshot), &[]),
        ("passing the end wins", win, [18, 0, 0], 6, (20, 0, 20, Won), &[]),
        ("a bounce meets a snake", bounce, [18, 0, 0], 5, (17, 1, 2, Moved), &[]),
        ("a bounce back to the same cell", bounce, [18, 18, 0], 4, (18, 0, 18, Moved), &[]),
        ("a full cell blocks", plain, [1, 4, 0], 3, (4, 0, 1, Blocked), &[]),
        ("a full cell past a jump blocks", plain, [0, 11, 0], 3, (3, 1, 0, Blocked), &[]),
        ("a full foot of a jump does not", plain, [10, 11, 0], 1, (11, 1, 5, Moved), &[]),
        ("a larger cell has room", plain, [6, 10, 0], 4, (10, 0, 10, Moved), &[]),
        ("a closed cell blocks", plain, [6, 0, 0], 3, (9, 0, 6, Blocked), &[]),
        ("a closed cell blocks a bump", bump, [6, 9, 0], 3, (9, 0, 6, Blocked), &[]),
        ("a bump clears the cell", bump, [6, 10, 10], 4, (10, 0, 10, Moved), &[2, 3]),
        ("no bump while there is room", bump, [6, 10, 0], 4, (10, 0, 10, Moved), &[]),
        ("no bump by a move that ends where it began", bump, [5, 5, 0], 6, (11, 1, 5, Moved), &[]),
    ];
    for (name, rules, positions, die, expected, bumped) in cases {
        let game = small(rules, positions);
        let moved = game.resolve_move(&game.players[0], Die::new(die).unwrap().into());
        assert_eq!(
            (moved.landed.0, moved.jumps.len(), moved.to.0, moved.result),
            expected,
            "{name}"
        );
        assert_eq!(moved.bumped.iter().map(|id| id.0).collect::<Vec<_>>(), bumped, "{name}");
    }
}

#[test]
fn a_bounce_stops_at_the_start() {
    let movement = Movement { overshoot: Overshoot::Bounce, ..Movement::default() };
    let board =
        Board::new(&BoardSetup { cell_count: 2, ..BoardSetup::default() }, movement).unwrap();
    assert_eq!(board.path(Cell(1), 6, movement).unwrap().end, Cell::START);
}

#[test]
fn a_leaver_takes_up_no_room() {
    let mut game = small(RulesSetup::default(), [1, 4, 0]);
    play(&mut game, Command::Leave(PlayerId(2)));
    assert_eq!(game.players[1].position, Cell(4));
    assert_eq!(game.resolve_move(&game.players[0], Die::FACES[2].into()).result, MoveResult::Moved);
}

#[test]
fn a_piece_enters_when_any_die_shows_a_listed_face_and_moves_by_the_whole_roll() {
    use MoveResult::{Moved, NotEntered};
    let cases: [(_, _, &[u8], _); 7] = [
        // name, from, dice, (landed, to, result)
        ("another face", 0, &[2], (0, 0, NotEntered)),
        ("the foot of a ladder is not reached", 0, &[3], (0, 0, NotEntered)),
        ("a listed face", 0, &[6], (6, 6, Moved)),
        ("the first die, and then a ladder", 0, &[1, 2], (3, 11, Moved)),
        ("a later die", 0, &[4, 6], (10, 10, Moved)),
        ("a sum is no face", 0, &[2, 4], (0, 0, NotEntered)),
        ("a piece on the board", 20, &[2], (22, 22, Moved)),
    ];
    for (name, from, dice, expected) in cases {
        let mut rules = with_dice(dice.len() as u8);
        rules.movement.enter_on = [Die::FACES[0], Die::SIX].into_iter().collect();
        let moved = roll(&mut large(rules, &[from]), dice);
        assert_eq!((moved.landed.0, moved.to.0, moved.result), expected, "{name}");
    }
}

#[test]
fn a_bumped_piece_must_enter_again() {
    let mut rules = RulesSetup { when_full: WhenFull::Bump, ..in_turns() };
    rules.movement.enter_on = [Die::SIX].into_iter().collect();
    let mut game = large(rules, &[20, 22]);
    roll(&mut game, &[2]);
    assert_eq!(roll(&mut game, &[2]).result, MoveResult::NotEntered);
}
