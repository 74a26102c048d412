//! Who has the dice next: bonuses, the third six and rounds.

use super::*;

#[test]
fn a_six_or_a_bonus_keeps_the_dice() {
    let six = |rules| RulesSetup { roll_again_on_six: true, ..rules };
    let on = |doubles, ladder, bump, rules| RulesSetup {
        roll_again_on: Bonuses { doubles, ladder, bump },
        ..rules
    };
    let bumping = RulesSetup { when_full: WhenFull::Bump, ..in_turns() };
    let doubles = |dice| on(true, false, false, with_dice(dice));
    let ladder = on(false, true, false, RulesSetup { default_capacity: 1, ..in_turns() });
    let bump = on(false, false, true, bumping);
    let mut entering = six(in_turns());
    entering.movement.enter_on = [Die::FACES[0]].into_iter().collect();
    let cases: [(_, _, _, &[u8], _); 17] = [
        // name, rules, positions, dice, whether they are kept
        ("a six that does not enter", entering, [0, 0], &[6], true),
        ("two sixes", six(with_dice(2)), [0, 0], &[6, 6], true),
        ("one six of two", six(with_dice(2)), [0, 0], &[6, 1], false),
        ("a sum of six", six(with_dice(2)), [0, 0], &[3, 3], false),
        ("the only die that was needed", six(with_dice(2)), [97, 0], &[6], true),
        ("doubles", doubles(2), [0, 0], &[2, 2], true),
        ("three alike", doubles(3), [0, 0], &[2, 2, 2], true),
        ("two alike of three", doubles(3), [0, 0], &[2, 2, 1], false),
        ("one die is no doubles", doubles(2), [95, 0], &[2], false),
        ("doubles with no bonus", with_dice(2), [0, 0], &[2, 2], false),
        ("a ladder", ladder, [0, 0], &[3], true),
        ("a ladder to a full cell", ladder, [0, 11], &[3], false),
        ("a snake", ladder, [15, 0], &[2], false),
        ("a ladder with another bonus", bump, [0, 0], &[3], false),
        ("a bump", bump, [20, 22], &[2], true),
        ("nobody to bump", bump, [20, 23], &[2], false),
        ("a bump with no bonus", bumping, [20, 22], &[2], false),
    ];
    for (name, rules, positions, dice, keeps) in cases {
        let mut game = large(rules, &positions);
        roll(&mut game, dice);
        assert_eq!(holder(&game), Some(if keeps { 1 } else { 2 }), "{name}");
    }
}

#[test]
fn several_bonuses_at_once_give_one_more_roll() {
    let roll_again_on = Bonuses { doubles: true, ladder: true, bump: true };
    let rules = RulesSetup { roll_again_on, when_full: WhenFull::Bump, ..with_dice(2) };
    let mut game = large(rules, &[1, 11]);
    assert_eq!(roll(&mut game, &[1, 1]).bumped, [PlayerId(2)]);
    assert_eq!((roll(&mut game, &[1, 2]).player, holder(&game)), (PlayerId(1), Some(2)));
}

fn third_six(rule: Option<ThirdSix>) -> RulesSetup {
    let mut rules = RulesSetup { roll_again_on_six: true, ..in_turns() };
    rules.movement.third_six = rule;
    rules
}

#[test]
fn the_third_six_never_moves_by_its_count_and_ends_the_turn() {
    use MoveResult::{Moved, Won};
    const THIRD: MoveResult = MoveResult::ThirdSix;
    for (rule, from, expected, next) in [
        (None, 20, (38, 38, Moved), Some(1)),
        (None, 82, (100, 100, Won), None),
        (Some(ThirdSix::Stay), 20, (32, 32, THIRD), Some(2)),
        (Some(ThirdSix::Stay), 82, (94, 94, THIRD), Some(2)),
        (Some(ThirdSix::Undo), 20, (32, 20, THIRD), Some(2)),
        (Some(ThirdSix::ToStart), 20, (32, 0, THIRD), Some(2)),
    ] {
        let mut game = large(third_six(rule), &[from, 0]);
        roll_each(&mut game, &[6, 6]);
        let moved = roll(&mut game, &[6]);
        assert_eq!(((moved.landed.0, moved.to.0, moved.result), holder(&game)), (expected, next));
    }
}

#[test]
fn an_undone_piece_is_stopped_by_no_capacity_and_puts_nobody_back() {
    let rules = RulesSetup { when_full: WhenFull::Bump, ..third_six(Some(ThirdSix::Undo)) };
    let mut game = large(rules, &[20, 20, 26]);
    roll_each(&mut game, &[6, 6]);
    play(&mut game, Command::SetCapacity { cell: Cell(20), capacity: Some(Capacity::CLOSED) });
    assert_eq!(roll(&mut game, &[6]).bumped, []);
    assert_eq!(Vec::from_iter(game.players.iter().map(|player| player.position.0)), [20, 20, 0]);
}

#[test]
fn sixes_count_only_in_a_row_and_within_one_turn() {
    let rules = RulesSetup {
        roll_again_on: Bonuses { ladder: true, ..Bonuses::default() },
        turn_timeout: Some(Duration::from_secs(1)),
        ..third_six(Some(ThirdSix::Undo))
    };
    // The first six meets the snake, and the 1 climbs the ladder back.
    let mut game = large(rules, &[11, 0]);
    roll_each(&mut game, &[6, 1, 6, 6]);
    assert_eq!(roll(&mut game, &[6]).to, Cell(11), "a bonus between sixes");

    let mut alone = large(rules, &[20]);
    roll_each(&mut alone, &[6, 6, 6, 6, 6]);
    assert_eq!(alone.players[0].position, Cell(32), "a third six begins a new turn");
    wait(&mut alone);
    assert_eq!(roll(&mut alone, &[6]).to, Cell(38), "and so does a timeout");

    let mut game = large(rules, &[20, 40, 60]);
    roll_each(&mut game, &[6, 6]);
    play(&mut game, leave(1));
    assert_eq!(roll(&mut game, &[6]).to, Cell(46), "a leaver's sixes are not handed on");
}

#[test]
fn sixes_outlast_a_restarted_turn_and_another_players_leaving() {
    let turn_timeout = Some(Duration::from_secs(1));
    let rules = RulesSetup { turn_timeout, ..third_six(Some(ThirdSix::Undo)) };
    let mut game = large(rules, &[20, 0, 0]);
    roll_each(&mut game, &[6, 6]);
    let now = game.deadline.unwrap();
    let restarted = game.decide_due(Wakeup { now, up_since: now, chance: 0 }).unwrap();
    assert_eq!(restarted.change, Change::TurnRestarted);
    game.apply(&restarted).unwrap();
    play(&mut game, leave(3));
    assert_eq!(roll(&mut game, &[6]).to, Cell(20));
}

#[test]
fn at_the_buzzer_the_third_six_frees_the_dice() {
    let rules = RulesSetup { turn_order: TurnOrder::Buzzer, ..third_six(Some(ThirdSix::Stay)) };
    let mut game = large(rules, &[20, 0]);
    play(&mut game, hold(1));
    roll_each(&mut game, &[6, 6, 6]);
    assert_eq!(game.holder, None);
    play(&mut game, hold(1));
    assert_eq!(roll(&mut game, &[6]).to, Cell(38));
}

fn rounds() -> RulesSetup {
    RulesSetup { round_limit: Some(9), places: Some(3), roll_again_on_six: true, ..in_turns() }
}

/// `Game::rounds` after each of these rolls.
fn rounds_after(game: &mut Game, faces: &[u8]) -> Vec<u32> {
    let after = |&face| {
        roll(game, &[face]);
        game.rounds
    };
    faces.iter().map(after).collect()
}

#[test]
fn a_round_ends_when_the_dice_come_back_to_the_seat_that_began() {
    let mut game = large(rounds(), &[20; 3]);
    assert_eq!(rounds_after(&mut game, &[6, 1, 1, 6, 1, 1]), [0, 0, 0, 0, 1, 1]);

    let mut drawn = large(RulesSetup { draw_first_turn: true, ..rounds() }, &[20; 3]);
    assert_eq!(holder(&drawn), Some(2));
    assert_eq!(rounds_after(&mut drawn, &[1; 6]), [0, 0, 1, 1, 1, 2]);

    assert_eq!(rounds_after(&mut large(rounds(), &[20]), &[1, 6, 1]), [1, 1, 2]);
    assert_eq!(rounds_after(&mut large(in_turns(), &[20]), &[1, 1]), [0, 0]);
}

#[test]
fn a_round_ends_when_the_dice_pass_a_first_seat_that_has_left_or_finished() {
    let mut game = large(rounds(), &[20; 3]);
    assert_eq!(play(&mut game, leave(1)).rounds, 0);
    assert_eq!(rounds_after(&mut game, &[1; 4]), [0, 1, 1, 2]);

    let mut game = large(rounds(), &[99, 20, 20]);
    assert_eq!(rounds_after(&mut game, &[1; 5]), [0, 0, 1, 1, 2]);
}

#[test]
fn the_last_seats_timeout_or_leaving_ends_the_round() {
    let turn_timeout = Some(Duration::from_secs(1));
    let mut game = large(RulesSetup { turn_timeout, ..rounds() }, &[20; 3]);
    roll_each(&mut game, &[1, 1]);
    assert_eq!(wait(&mut game.clone()).rounds, 1);
    assert_eq!(play(&mut game.clone(), leave(3)).rounds, 1);
    assert_eq!(play(&mut game, leave(1)).rounds, 0);
}
