//! Deadlines, outages and the time limit.

use super::*;

#[test]
fn an_event_is_never_earlier_than_the_one_before() {
    let mut game = small(RulesSetup::default(), [0; 3]);
    game.updated = Time(500);
    assert!(matches!(
        game.decide(hold(1), Time(100)),
        Ok(Decision::Event(Event { time: Time(500), .. }))
    ));
}

#[test]
fn a_deadline_that_the_server_missed_costs_no_turn() {
    let mut game = small(
        RulesSetup { turn_timeout: Some(Duration::from_secs(1)), ..RulesSetup::default() },
        [0; 3],
    );
    play(&mut game, hold(1));
    let at = |now, up_since| {
        game.decide_due(Wakeup { now: Time(now), up_since: Time(up_since), chance: 0 })
            .map(|event| event.change)
    };
    let timed_out = Some(Change::TimedOut { player: PlayerId(1), forfeited: false });
    assert_eq!(at(999_999, 0), None);
    assert_eq!(at(1_000_000, 0), timed_out);
    assert_eq!(at(6_000_000, 0), timed_out);
    assert_eq!(at(6_000_001, 0), Some(Change::TurnRestarted));
    assert_eq!(at(1_200_000, 1_100_000), Some(Change::TurnRestarted));
}

#[test]
fn after_an_outage_a_holder_is_owed_half_a_turn_or_a_minute() {
    let second = Duration::from_secs(1);
    for (timeout, owed) in [(30, 15), (120, 60), (86_400, 60)] {
        let rules = RulesSetup { turn_timeout: Some(timeout * second), ..RulesSetup::default() };
        let mut game = small(rules, [0; 3]);
        let now = play(&mut game, hold(1)).deadline.unwrap();
        let restarts = |left| {
            let wakeup = Wakeup { now, up_since: now.minus(left), chance: 0 };
            game.decide_due(wakeup).unwrap().change == Change::TurnRestarted
        };
        let lefts = [owed * second - Duration::from_micros(1), owed * second];
        assert_eq!(lefts.map(restarts), [true, false], "{timeout}");
    }
}

fn a_minute() -> RulesSetup {
    RulesSetup { time_limit: Some(Duration::from_mins(1)), ..in_turns() }
}

const A_MINUTE_IN: Time = Time(60_000_000);

#[test]
fn a_time_limit_runs_from_the_start_and_brings_a_turn_timeout() {
    let mut game = build(Setup { rules: a_minute(), open_seats: 2, ..Setup::default() }).unwrap();
    play(&mut game, Command::Join(NewPlayer::default()));
    assert_eq!((game.end_deadline, game.due()), (None, None));
    game.updated = A_MINUTE_IN;
    play(&mut game, Command::Start);
    assert_eq!(
        (game.deadline, game.end_deadline),
        (Some(Time(90_000_000)), Some(Time(120_000_000)))
    );
    play(&mut game, Command::Cancel);
    assert_eq!((game.end_deadline, game.due()), (None, None));

    let turn_timeout = Some(Duration::from_hours(1));
    let game = large(RulesSetup { turn_timeout, ..a_minute() }, &[0]);
    assert_eq!(game.rules.turn_timeout, turn_timeout);
}

#[test]
fn no_call_counts_from_the_time_limit_on() {
    let game = large(a_minute(), &[94, 20]);
    let winning = Command::Roll { player: PlayerId(1), if_sequence: None };
    let closing = Command::SetCapacity { cell: Cell(5), capacity: None };
    for command in [hold(1), winning, leave(2), Command::Cancel, Command::End, closing] {
        let is_too_late = |now| {
            matches!(
                game.decide(command.clone(), now),
                Ok(Decision::Refused(Refusal::GameEnded)) | Err(Rejection::WrongStatus(_))
            )
        };
        let times = [Time(A_MINUTE_IN.0 - 1), A_MINUTE_IN];
        assert_eq!(times.map(is_too_late), [false, true], "{command:?}");
    }
}

#[test]
fn time_is_called_before_any_bot_or_timer_that_is_due_and_despite_an_outage() {
    for bot in [false, true] {
        let mut game = large(a_minute(), &[94, 95]);
        game.players[0].bot = bot;
        let wakeup = Wakeup { now: A_MINUTE_IN, up_since: A_MINUTE_IN, chance: 0 };
        let event = game.decide_due(wakeup).unwrap();
        assert_eq!(BuzzerRound::default().decide_due(&game, wakeup).as_ref(), Some(&event));
        game.apply(&event).unwrap();
        assert_eq!(
            (event.change, ending(&game)),
            (Change::TimeCalled, Some((EndReason::Furthest, vec![2, 1])))
        );
    }
}
