//! How a game ends: places, the round limit, the host's call, and the ranking.

use super::EndReason::{Cancelled, Finished, Furthest, LastPlayer, Placed};
use super::*;

#[test]
fn the_millionth_event_ends_the_game_unless_it_wins_it() {
    let mut game = small(RulesSetup::default(), [0; 3]);
    game.sequence = Sequence(999_998);
    assert_eq!(play(&mut game, hold(1)).outcome, None);
    let roll = Command::Roll { player: PlayerId(1), if_sequence: None };

    let last = play(&mut game.clone(), roll.clone());
    assert_eq!(
        last.outcome,
        Some(Outcome { reason: EndReason::EventLimit, winner: None, ranking: vec![] })
    );
    assert_eq!(
        (last.sequence, last.status, last.holder),
        (Sequence(1_000_000), Status::Over, None)
    );

    game.players[0].position = Cell(14);
    assert_eq!(play(&mut game, roll).outcome.unwrap().reason, EndReason::Finished);
}

fn places(places: u16) -> RulesSetup {
    RulesSetup { places: Some(places), ..in_turns() }
}

#[test]
fn one_place_is_won_and_ranks_everybody() {
    for rules in [in_turns(), places(1)] {
        let mut game = large(rules, &[99, 20, 30]);
        assert_eq!(roll(&mut game, &[1]).result, MoveResult::Won);
        assert_eq!(ending(&game), Some((Finished, vec![1, 3, 2])));
    }
}

#[test]
fn a_game_goes_on_until_its_places_are_taken() {
    let mut game = large(places(2), &[20, 99, 30, 99, 40]);
    roll(&mut game, &[1]);
    assert_eq!(roll(&mut game, &[1]).result, MoveResult::Finished);
    assert_eq!((game.players[1].place, game.players[3].place), (Some(1), None));
    roll(&mut game, &[1]);
    assert_eq!(ending(&game), None);
    assert_eq!(roll(&mut game, &[1]).result, MoveResult::Finished);
    assert_eq!(ending(&game), Some((Placed, vec![2, 4, 5, 3, 1])));
}

#[test]
fn a_finish_or_a_departure_that_leaves_fewer_than_two_playing_ends_it() {
    for positions in [&[99][..], &[99, 0], &[99, 99, 0]] {
        let mut game = large(places(256), positions);
        roll_each(&mut game, &vec![1; positions.iter().filter(|&&cell| cell == 99).count()]);
        assert_eq!(ending(&game), Some((Placed, (1..).take(positions.len()).collect())));
    }
    let mut game = large(places(3), &[99, 50, 0]);
    roll(&mut game, &[1]);
    play(&mut game, leave(2));
    assert_eq!(ending(&game), Some((Placed, vec![1, 3, 2])));

    let mut game = large(places(3), &[50, 0]);
    play(&mut game, leave(1));
    assert_eq!(ending(&game), Some((LastPlayer, vec![2, 1])));
}

#[test]
fn a_finisher_takes_no_more_turns_and_keeps_their_place_on_leaving() {
    let mut game = large(RulesSetup { roll_again_on_six: true, ..places(3) }, &[94, 20, 30]);
    roll_each(&mut game, &[6, 1, 1]);
    assert_eq!(holder(&game), Some(2));
    for command in [hold(1), Command::Roll { player: PlayerId(1), if_sequence: None }] {
        assert_eq!(game.decide(command, Time(0)), Ok(Decision::Refused(Refusal::PlayerNotInGame)));
    }
    play(&mut game, leave(1));
    assert_eq!((holder(&game), ending(&game)), (Some(2), None));
    play(&mut game, Command::End);
    assert_eq!(ending(&game), Some((Placed, vec![1, 3, 2])));
}

#[test]
fn a_bot_that_has_finished_presses_no_more() {
    let rules = RulesSetup { turn_order: TurnOrder::Buzzer, ..places(2) };
    let mut game = large(rules, &[99, 0, 0]);
    game.players[0].bot = true;
    wait(&mut game);
    roll(&mut game, &[1]);
    assert_eq!((game.status, game.due()), (Status::Running, None));
}

#[test]
fn from_the_first_finish_on_whatever_ends_the_game_ends_it_as_placed() {
    type End = fn(&mut Game);
    let second = Some(Duration::from_secs(1));
    let cases: [(_, _, End); 6] = [
        ("CancelGame", places(3), |game| drop(play(game, Command::Cancel))),
        ("EndGame", places(3), |game| drop(play(game, Command::End))),
        ("idling", RulesSetup { idle_timeout: second, ..places(3) }, |game| drop(wait(game))),
        ("time", RulesSetup { time_limit: second, ..places(3) }, |game| drop(wait(game))),
        ("rounds", RulesSetup { round_limit: Some(1), ..places(3) }, |game| {
            roll_each(game, &[2, 1]);
        }),
        ("events", places(3), |game| {
            game.sequence = Sequence(999_999);
            roll(game, &[1]);
        }),
    ];
    for (name, rules, end) in cases {
        let mut game = large(rules, &[99, 0, 0]);
        roll(&mut game, &[1]);
        end(&mut game);
        assert_eq!(ending(&game), Some((Placed, vec![1, 2, 3])), "{name}");
    }
}

#[test]
fn the_last_roll_of_the_last_round_counts_and_may_win() {
    for (last, expected) in [(2, (Furthest, vec![2, 1])), (3, (Finished, vec![2, 1]))] {
        let mut game = large(RulesSetup { round_limit: Some(2), ..in_turns() }, &[96, 96]);
        roll_each(&mut game, &[1, 1, 1, last]);
        assert_eq!(ending(&game), Some(expected));
    }
}

#[test]
fn a_game_in_which_every_playing_piece_is_on_0_has_no_furthest() {
    let mut rules = RulesSetup { round_limit: Some(1), ..in_turns() };
    rules.movement.enter_on = [Die::SIX].into_iter().collect();
    let mut game = large(rules, &[50, 0, 0]);
    play(&mut game, leave(1));
    let mut called = game.clone();
    play(&mut called, Command::End);
    roll_each(&mut game, &[1, 1]);
    assert_eq!([ending(&called), ending(&game)], [(); 2].map(|()| Some((Cancelled, vec![]))));
}

#[test]
fn only_a_running_game_can_be_ended() {
    let mut game = build(Setup { open_seats: 2, ..Setup::default() }).unwrap();
    assert!(matches!(game.decide(Command::End, Time(0)), Err(Rejection::WrongStatus(_))));
    play(&mut game, Command::Cancel);
    assert!(matches!(game.decide(Command::End, Time(0)), Err(Rejection::WrongStatus(_))));
}

#[test]
fn on_one_cell_whoever_came_there_first_from_another_ranks_first() {
    let mut undo = RulesSetup { roll_again_on_six: true, ..in_turns() };
    undo.movement.third_six = Some(ThirdSix::Undo);
    let mut bounce = in_turns();
    bounce.movement.overshoot = Overshoot::Bounce;
    let cases: [(_, _, _, &[u8], _); 4] = [
        // name, rules, positions, rolls, ranking
        ("the later seat came first", in_turns(), [20, 20], &[1, 2, 1], [2, 1]),
        ("an overshoot is no arrival", in_turns(), [96, 96], &[2, 2, 5], [1, 2]),
        ("nor is a bounce back to the same cell", bounce, [96, 96], &[2, 2, 4], [1, 2]),
        ("coming back by a third six is", undo, [20, 20], &[2, 2, 6, 6, 6], [2, 1]),
    ];
    for (name, rules, positions, rolls, ranking) in cases {
        let mut game = large(rules, &positions);
        roll_each(&mut game, rolls);
        assert_eq!(game.players[0].position, game.players[1].position, "{name}");
        play(&mut game, Command::End);
        assert_eq!(ending(&game), Some((Furthest, ranking.into())), "{name}");
    }
}

#[test]
fn those_on_0_rank_in_seat_order_and_then_leavers_the_latest_first() {
    let mut rules = RulesSetup { roll_again_on_six: true, ..in_turns() };
    rules.movement.third_six = Some(ThirdSix::ToStart);
    let mut game = large(rules, &[20, 0, 90, 50, 70, 1]);
    roll_each(&mut game, &[6, 6, 6]);
    for command in [leave(4), leave(3), leave(5), Command::End] {
        play(&mut game, command);
    }
    assert_eq!(ending(&game), Some((Furthest, vec![6, 1, 2, 5, 3, 4])));
}

#[test]
fn one_who_forfeits_ranks_as_a_leaver_of_that_moment() {
    let turn_timeout = Some(Duration::from_secs(1));
    let mut game = large(RulesSetup { turn_timeout, ..in_turns() }, &[20, 90, 50]);
    play(&mut game, leave(3));
    for _ in 0..3 {
        roll(&mut game, &[1]);
        wait(&mut game);
    }
    assert_eq!(ending(&game), Some((LastPlayer, vec![1, 2, 3])));
}
