//! The rules of the board game, case by case and as seeded properties.

use std::time::Duration;

use rand::prelude::*;

use super::*;
use crate::common::draws::Seed;
use crate::common::time::Time;
use crate::common::violations::Violations;

fn build(setup: Setup) -> Result<Game, SetupError> {
    Game::new(setup, Seed::new("snakepit", true), Time(0), Violations::default())
}

/// 20 cells. The ladder from 3 ends on the snake from 11, and 9 is closed.
fn small(rules: RulesSetup, positions: [u16; 3]) -> Game {
    let board = BoardSetup {
        cell_count: 20,
        snakes: [(11, 5), (17, 2), (8, 0)].into(),
        ladders: [(3, 11), (14, 20)].into(),
        board_size: 0,
    };
    let player_ids = [1, 2, 3].map(PlayerId).into();
    let mut game = build(Setup {
        board,
        rules,
        player_ids,
        capacities: [(9, 0), (10, 2)].into(),
        ..Setup::default()
    })
    .unwrap();
    for (player, position) in game.players.iter_mut().zip(positions) {
        player.position = Cell(position);
    }
    game
}

fn play(game: &mut Game, command: Command) -> Event {
    let Ok(Decision::Event(event)) = game.decide(command.clone(), game.updated) else {
        panic!("{command:?} made no event")
    };
    game.apply(&event).unwrap();
    event
}

fn hold(player: i32) -> Command {
    Command::Hold { player: PlayerId(player), if_sequence: None }
}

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

#[test]
fn a_game_takes_a_thousand_joins() {
    let mut game = build(Setup { open_seats: 2, ..Setup::default() }).unwrap();
    for id in 1..=1_000 {
        play(&mut game, Command::Join(NewPlayer::default()));
        play(&mut game, Command::Leave(PlayerId(id)));
    }
    assert!(matches!(
        game.decide(Command::Join(NewPlayer::default()), Time(0)),
        Err(Rejection::GameFull(_))
    ));
}

#[test]
fn default_pieces_run_from_a_past_z() {
    let game =
        build(Setup { player_ids: (1..=256).map(PlayerId).collect(), ..Setup::default() }).unwrap();
    assert_eq!(
        [0, 25, 26, 27, 52, 255].map(|seat| game.players[seat].piece.as_str()),
        ["A", "Z", "AA", "AB", "BA", "IV"]
    );
}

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

fn random_setup(rng: &mut StdRng) -> Setup {
    let cells = rng.random_range(2..40);
    let mut board = BoardSetup { cell_count: cells, ..BoardSetup::default() };
    for from in 1..cells {
        match rng.random_range(0..=4 * cells) {
            to if to < from => board.snakes.insert(from, to),
            to if from < to && to <= cells => board.ladders.insert(from, to),
            _ => None,
        };
    }
    let rules = RulesSetup {
        turn_order: *[TurnOrder::Buzzer, TurnOrder::Rotation].choose(rng).unwrap(),
        default_capacity: rng.random_range(0..3),
        when_full: *[WhenFull::Stay, WhenFull::Bump].choose(rng).unwrap(),
        movement: Movement {
            overshoot: *[Overshoot::Stay, Overshoot::Bounce, Overshoot::Win].choose(rng).unwrap(),
            chain_jumps: rng.random(),
            ..Movement::default()
        },
        roll_again_on_six: rng.random(),
        ..RulesSetup::default()
    };
    Setup {
        board,
        rules,
        player_ids: (1..=rng.random_range(1..6)).map(PlayerId).collect(),
        ..Setup::default()
    }
}

#[test]
fn random_play_keeps_every_invariant() {
    let mut finished = 0;
    for seed in 0..400 {
        let mut rng = StdRng::seed_from_u64(seed);
        let Ok(mut game) = build(random_setup(&mut rng)) else { continue };
        for _ in 0..600 {
            let player = PlayerId(rng.random_range(0..7));
            let rolling = rng.random();
            let command =
                if rolling { Command::Roll { player, if_sequence: None } } else { hold(player.0) };
            let before = game.clone();
            let Decision::Event(event) = game.decide(command, Time(0)).unwrap() else { continue };
            game.apply(&event).unwrap();

            assert_eq!(
                before.holder,
                rolling.then_some(player),
                "seed {seed}: only free dice are held, and only the holder rolls"
            );
            let crowded =
                |cell| game.players.iter().filter(|other| other.position == cell).count() - 1;
            for (now, then) in game.players.iter().zip(&before.players) {
                assert!(now.position <= game.board.last(), "seed {seed}");
                assert!(
                    !game.board.limits(now.position)
                        || game.capacity(now.position).has_room_beside(crowded(now.position)),
                    "seed {seed}"
                );
                let bumped = game.rules.when_full == WhenFull::Bump && now.position == Cell::START;
                assert!(
                    now.id == player || now.position == then.position || bumped,
                    "seed {seed}: a bystander moved"
                );
            }
            let winner = game
                .players
                .iter()
                .find(|other| other.position == game.board.last())
                .map(|winner| winner.id);
            assert_eq!(
                game.outcome.as_ref().map(|outcome| (outcome.reason, outcome.winner)),
                winner.map(|_| (EndReason::Finished, Some(player))),
                "seed {seed}"
            );
        }
        finished += u32::from(game.status == Status::Over);
    }
    assert!(finished > 200, "only {finished} games finished");
}
