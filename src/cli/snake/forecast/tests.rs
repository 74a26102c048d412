//! A player at the far end of a slow line, in simulated time.

use std::collections::BTreeMap;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::*;

const TICK_MS: u64 = 200;

fn running(wrap: bool) -> v1::SnakeGame {
    let interval = Duration::from_millis(TICK_MS).try_into().ok();
    v1::SnakeGame {
        status: SnakeStatus::Running.into(),
        settings: Some(v1::SnakeSettings { rows: 20, columns: 20, wrap, ..Default::default() }),
        body: vec![v1::GridCell { row: 10, column: 17 }],
        direction: Direction::Right.into(),
        tick_interval: interval,
        ..Default::default()
    }
}

enum Event {
    Step(v1::SnakeStep),
    Arrival { turn: Turn, sent: u64, on: v1::GridCell },
    Answer { turn: Turn, sent: u64, tick: u32 },
}

/// Of 400 turns, how many the server takes on the cell that was drawn.
fn turns_on_the_cell_shown(one_way: std::ops::Range<u64>, measures: bool) -> usize {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(19);
    let start = Instant::now() + MAX_LEAD;
    let at = |ms| start + Duration::from_millis(ms);
    let (mut server, mut forecast) = (running(true), Forecast::new(running(true)));
    let (mut wire, mut queued) = (Vec::new(), BTreeMap::new());
    let (mut taken, mut landed, mut next_press) = (0, 0, 1_000);
    forecast.snapshot(server.clone(), at(one_way.start));
    for now in 1.. {
        let mut delay = || now + random.random_range(one_way.clone());
        if now % TICK_MS == 0 {
            let input: Option<(Direction, _)> = queued.remove(&(server.tick + 1));
            taken += usize::from(input.is_some());
            landed += usize::from(input.is_some_and(|(_, on)| on == server.body[0]));
            advance(&mut server, input.map(|(direction, _)| direction)).unwrap();
            let (tick, direction, head) = (server.tick, server.direction, Some(server.body[0]));
            let step = v1::SnakeStep { tick, direction, head, length: 1, ..Default::default() };
            wire.push((delay(), Event::Step(step)));
        }
        for (_, event) in Vec::from_iter(wire.extract_if(.., |(due, _)| *due == now)) {
            match event {
                Event::Step(step) => forecast.step(step, at(now)),
                Event::Arrival { turn, sent, on } => {
                    let tick = turn.tick.max(server.tick + 1);
                    queued.insert(tick, (turn.direction, on));
                    wire.push((delay(), Event::Answer { turn, sent, tick }));
                }
                Event::Answer { turn, sent, tick } => {
                    forecast.grant(turn, tick);
                    forecast.note_round_trip(Duration::from_millis(if measures {
                        now - sent
                    } else {
                        0
                    }));
                }
            }
        }
        let on = forecast.picture(at(now)).0.body[0];
        if now == next_press {
            let is_going_up = forecast.heading().0 == Direction::Up;
            let turn = forecast.turn(if is_going_up { Direction::Right } else { Direction::Up });
            wire.push((delay(), Event::Arrival { turn, sent: now, on }));
            next_press += random.random_range(500..900);
        }
        if taken == 400 {
            break;
        }
    }
    landed
}

#[test]
fn turns_land_on_the_cell_shown_once_the_round_trip_is_measured() {
    for one_way in [1..2, 55..95, 150..200] {
        let landed = turns_on_the_cell_shown(one_way.clone(), true);
        assert!(landed >= 395, "{landed} at {one_way:?}");
    }
    assert!(turns_on_the_cell_shown(55..95, false) < 200);
}

#[test]
fn the_picture_stops_before_a_crash_and_when_the_server_goes_quiet() {
    let (now, later) = (Instant::now(), Duration::from_mins(1));
    for (wrap, column, ahead) in [(false, 18, 1), (true, 18, MAX_TICKS_PAST_LEAD)] {
        let game = v1::SnakeGame { body: vec![v1::GridCell { row: 0, column }], ..running(wrap) };
        let mut forecast = Forecast::new(game.clone());
        forecast.snapshot(game, now);
        let (drawn, next) =
            (1..9).map(|frame| forecast.picture(now + later * frame)).last().unwrap();
        assert_eq!((drawn.tick, next), (ahead, None));
    }
}

#[test]
fn a_meal_ahead_brings_the_next_tick_as_early_as_the_server_does() {
    let (now, ms) = (Instant::now(), Duration::from_millis);
    let mut game = running(true);
    let settings = game.settings.as_mut().unwrap();
    settings.food_kinds = vec![v1::FoodKind::default()];
    settings.min_tick_interval = ms(40).try_into().ok();
    game.tick_interval = ms(162).try_into().ok();
    let cell = Some(v1::GridCell { row: 10, column: 18 });
    game.food = Some(v1::Food { cell, ..Default::default() });
    let mut forecast = Forecast::new(game.clone());
    forecast.snapshot(game, now);
    let (fed, next) = forecast.picture(now + ms(162));
    assert_eq!((fed.body.len(), next), (2, Some(now + ms(162 + 145))));
}

#[test]
fn a_quick_u_turn_asks_for_two_ticks_in_a_row() {
    let mut forecast = Forecast::new(running(true));
    let turns = [Direction::Up, Direction::Left].map(|direction| forecast.turn(direction).tick);
    assert_eq!((turns, forecast.heading()), ([1, 2], (Direction::Left, 2)));
}

#[test]
fn after_a_hiccup_the_picture_catches_up_a_tick_at_a_time_and_never_goes_back() {
    for is_steered in [true, false] {
        let start = Instant::now() + MAX_LEAD;
        let at = |ms| start + Duration::from_millis(ms);
        let (mut server, mut forecast) = (running(true), Forecast::new(running(true)));
        let (mut held, mut moves) = (Vec::new(), vec![(0, 0)]);
        forecast.snapshot(server.clone(), at(0));
        forecast.note_round_trip(Duration::from_millis(4));
        if !is_steered {
            forecast.freeze();
        }
        for now in (10..=6_100).step_by(10) {
            if now % TICK_MS == 0 {
                advance(&mut server, None).unwrap();
                let (tick, direction, head) = (server.tick, server.direction, Some(server.body[0]));
                held.push(v1::SnakeStep { tick, direction, head, length: 1, ..Default::default() });
            }
            if !(1_000..2_000).contains(&now) {
                held.drain(..).for_each(|step| forecast.step(step, at(now)));
            }
            match now {
                2_000 => forecast.note_round_trip(Duration::from_secs(1)),
                4_000 => (0..8).for_each(|_| forecast.note_round_trip(Duration::from_millis(4))),
                _ => {}
            }
            let tick = forecast.picture(at(now)).0.tick;
            assert!(now < 2_000 || tick <= server.tick + 1, "{tick} at {now}");
            if tick != moves.last().unwrap().1 {
                moves.push((now, tick));
            }
        }
        for [(before, from), (now, to)] in moves.array_windows() {
            assert!(*to == from + 1 && now - before >= TICK_MS / 3, "{from} to {to} at {now}");
        }
        assert_eq!(moves.last().unwrap().1, server.tick);
    }
}

#[test]
fn a_turn_that_a_pause_overtook_is_still_queued() {
    let mut forecast = Forecast::new(running(true));
    let (turn, now) = (forecast.turn(Direction::Up), Instant::now());
    let paused = v1::SnakeGame { tick: 1, status: SnakeStatus::Paused.into(), ..running(true) };
    forecast.snapshot(paused, now);
    forecast.grant(turn, 2);
    assert_eq!(Vec::from_iter(forecast.picture(now).0.queued()), [Direction::Up]);
}
