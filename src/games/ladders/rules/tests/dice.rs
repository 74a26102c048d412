//! How many dice are rolled, and what the seed makes them show.

use super::*;

// Each die is 1 + (d mod 6), where d is the first 16 digits of:
// printf %s MESSAGE | openssl dgst -sha256 -hmac snakepit
#[test]
fn every_die_of_a_roll_matches_openssl() {
    let seed = Seed::new("snakepit", true);
    for (k, dice) in [(1, [6, 5, 1, 4]), (2, [1, 5, 4, 1]), (10, [2, 6, 6, 6])] {
        for count in 1..=MAX_DICE {
            assert_eq!(faces(Roll::drawn(&seed, k, count)), dice[..count.into()], "roll {k}");
        }
    }
}

// For the message "first", d is 0xbc98468e0c5e6c93.
#[test]
fn a_drawn_first_turn_matches_openssl() {
    for (players, seat) in [(1, 0), (2, 1), (3, 1), (4, 3), (5, 3), (7, 4), (256, 147)] {
        let game = large(RulesSetup { draw_first_turn: true, ..in_turns() }, &vec![0; players]);
        assert_eq!(holder(&game), Some(seat + 1), "of {players}");
    }
}

#[test]
fn the_first_turn_is_drawn_among_those_who_start() {
    let rules = RulesSetup { draw_first_turn: true, ..in_turns() };
    let join = || Command::Join(NewPlayer::default());
    for (last, first) in [(Command::Start, 3), (join(), 5)] {
        let mut game = build(Setup { rules, open_seats: 4, ..Setup::default() }).unwrap();
        for command in [join(), join(), leave(1), join(), join(), last] {
            assert_eq!(game.holder, None);
            play(&mut game, command);
        }
        assert_eq!(holder(&game), Some(first));
    }
}

#[test]
fn several_dice_are_added_up_and_count_as_one_roll() {
    let mut game = large(with_dice(4), &[0, 0]);
    for player in [1, 2] {
        play(&mut game, Command::Roll { player: PlayerId(player), if_sequence: None });
    }
    assert_eq!((game.players[0].position, game.players[1].position), (Cell(16), Cell(11)));
    assert_eq!(game.rolls, 2);
}

#[test]
fn a_piece_rolls_no_more_dice_than_it_needs_unless_overshoot_wins() {
    use Overshoot::{Bounce, Stay, Win};
    for (overshoot, dice, cells_to_go, rolled) in [
        (Stay, 4, 1, 1),
        (Stay, 4, 6, 1),
        (Stay, 4, 7, 2),
        (Stay, 4, 12, 2),
        (Stay, 4, 13, 3),
        (Stay, 4, 18, 3),
        (Stay, 4, 19, 4),
        (Stay, 2, 10_000, 2),
        (Bounce, 3, 6, 1),
        (Win, 3, 1, 3),
    ] {
        let movement = Movement { overshoot, dice: Some(dice), ..Movement::default() };
        let from = Cell(10_000 - cells_to_go);
        assert_eq!(movement.dice_to_roll(from, Cell(10_000)), rolled, "{movement:?} {from:?}");
    }
    assert_eq!(roll(&mut large(with_dice(4), &[90]), &[4, 6]).result, MoveResult::Won);
}
