//! Snake on the server's clock, on Tokio's paused clock.

use std::time::Duration;

use tokio::time::{Instant, advance, sleep};

use crate::support::*;
use crate::with;

const MS: Duration = Duration::from_millis(1);

/// A snake that circles its row for ever, and never meets the food.
fn circling() -> SnakeSettings {
    with!(SnakeSettings { wrap: true })
}

fn piloted() -> SnakeSettings {
    with!(SnakeSettings { rows: 6, columns: 6, autopilot: Autopilot::FillBoard.into() })
}

/// A game that has just started, and its watcher.
async fn started(server: &Harness, settings: SnakeSettings) -> (String, SnakeWatcher) {
    let id = server.running_snake(settings).await;
    let mut watcher = server.watch_snake(&id).await;
    watcher.snapshot().await;
    (id, watcher)
}

async fn gap_to_next_step(watcher: &mut SnakeWatcher) -> (u128, SnakeStep) {
    let began = Instant::now();
    let step = watcher.step().await;
    (began.elapsed().as_millis(), step)
}

#[tokio::test(start_paused = true)]
async fn each_tick_comes_one_interval_after_the_last_and_meals_shorten_it() {
    let server = Harness::paused().await;
    let (_, mut watcher) = started(&server, piloted()).await;
    let (mut interval, mut meals) = (200, 0);
    while meals < 20 {
        let (gap, step) = gap_to_next_step(&mut watcher).await;
        assert_eq!(gap, interval, "tick {}", step.tick);
        if !step.ate.is_empty() {
            (interval, meals) = ((interval * 9 / 10).max(40), meals + 1);
        }
    }
    assert_eq!(interval, 40);
}

#[tokio::test(start_paused = true)]
async fn late_ticks_add_up_to_no_drift_and_plain_ticks_are_not_written() {
    let server = Harness::paused().await;
    let (_, mut watcher) = started(&server, circling()).await;
    let (began, writes) = (Instant::now(), *server.store.writes_begun.borrow());
    for tick in 1..=100 {
        advance((began + tick * 200 * MS + 30 * MS) - Instant::now()).await;
        assert_eq!(watcher.step().await.tick, tick);
    }
    watcher.step().await;
    assert_eq!(began.elapsed(), 101 * 200 * MS);
    assert_eq!(*server.store.writes_begun.borrow(), writes);
}

#[tokio::test(start_paused = true)]
async fn a_stall_is_followed_by_no_burst() {
    let server = Harness::paused().await;
    let (_, mut watcher) = started(&server, circling()).await;
    advance(5_000 * MS).await;
    let mut gaps = Vec::new();
    for _ in 0..3 {
        gaps.push(gap_to_next_step(&mut watcher).await.0);
    }
    assert_eq!(gaps, [0, 200, 200]);
}

#[tokio::test(start_paused = true)]
async fn a_meal_waits_for_a_slow_disk_and_brings_no_extra_tick() {
    let server = Harness::paused().await;
    let (_, mut watcher) = started(&server, piloted()).await;
    server.store.once(Fault::Delay(1_000 * MS));
    let waited = loop {
        let (gap, step) = gap_to_next_step(&mut watcher).await;
        if !step.ate.is_empty() {
            break gap;
        }
    };
    assert_eq!((waited, gap_to_next_step(&mut watcher).await.0), (1_200, 180));
}

#[tokio::test(start_paused = true)]
async fn pausing_stops_the_clock_and_resuming_waits_one_interval() {
    let server = Harness::paused().await;
    let (id, mut watcher) = started(&server, circling()).await;
    watcher.step().await;
    sleep(150 * MS).await;
    server.start_snake(&id).await.unwrap();
    assert_eq!(server.steer(&id, Direction::Right).await.unwrap(), 2);
    assert_eq!(gap_to_next_step(&mut watcher).await.0, 50);

    sleep(150 * MS).await;
    server.pause_snake(&id).await.unwrap();
    assert_eq!(watcher.snapshot().await.status(), SnakeStatus::Paused);
    sleep(10 * MS).await;
    server.start_snake(&id).await.unwrap();
    assert_eq!(watcher.snapshot().await.tick, 2);
    assert_eq!(gap_to_next_step(&mut watcher).await.0, 200);
}

#[tokio::test(start_paused = true)]
async fn a_game_with_no_input_and_no_watcher_is_paused_after_ten_minutes() {
    let server = Harness::paused().await;
    let slow = || SnakeSettings { tick_interval: millis(5_000), ..circling() };
    let (alone, steered) = (server.running_snake(slow()).await, server.running_snake(slow()).await);
    let (watched, _watcher) = started(&server, slow()).await;
    sleep(Duration::from_secs(590)).await;
    assert_eq!(server.list_snakes(SnakeStatus::Running).await.len(), 3);
    server.steer(&steered, Direction::Right).await.unwrap();
    sleep(Duration::from_secs(20)).await;
    for (id, status) in [
        (alone, SnakeStatus::Paused),
        (steered, SnakeStatus::Running),
        (watched, SnakeStatus::Running),
    ] {
        assert_eq!(server.snake(&id).await.status(), status);
    }
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_only_a_game_on_the_clock_is_paused_as_of_the_last_turn_taken() {
    let mut server = Harness::paused().await;
    let clocked = server.running_snake(circling()).await;
    let manual = server.running_snake(with!(SnakeSettings { manual_clock: true })).await;
    sleep(1_100 * MS).await;
    server.steer(&clocked, Direction::Down).await.unwrap();
    sleep(200 * MS).await;
    let at_last_turn = server.snake(&clocked).await;
    assert_eq!((at_last_turn.direction(), at_last_turn.queued.len()), (Direction::Down, 0));
    sleep(1_000 * MS).await;
    server.crash(Duration::ZERO).await;
    assert_eq!(
        server.snake(&clocked).await,
        SnakeGame { status: SnakeStatus::Paused.into(), ..at_last_turn }
    );
    assert_eq!(server.snake(&manual).await.status(), SnakeStatus::Running);
}

#[tokio::test(start_paused = true)]
async fn a_meal_that_the_store_refuses_is_never_shown() {
    let server = Harness::paused().await;
    let (_, mut watcher) = started(&server, piloted()).await;
    server.store.plan(|| Fault::Refuse);
    let paused = loop {
        match watcher.next().await.unwrap() {
            watch_snake_game_response::Update::Step(step) => assert_eq!(step.score, 0),
            watch_snake_game_response::Update::Snapshot(game) => break game,
        }
    };
    assert_eq!((paused.status(), paused.score), (SnakeStatus::Paused, 0));
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_the_queue_holds_exactly_the_turns_that_nobody_saw_taken() {
    let turns = [Direction::Down, Direction::Up, Direction::Left];
    for taken in 0..=turns.len() {
        let mut server = Harness::paused().await;
        let (id, mut watcher) = started(&server, circling()).await;
        for turn in turns {
            server.steer(&id, turn).await.unwrap();
        }
        for _ in 0..taken {
            watcher.step().await;
        }
        server.crash(Duration::ZERO).await;
        let back = server.snake(&id).await;
        assert_eq!(
            (back.tick as usize, &Vec::from_iter(back.queued())[..]),
            (taken, &turns[taken..])
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_that_the_store_refuses_is_never_shown_and_stays_queued() {
    let server = Harness::paused().await;
    let (id, mut watcher) = started(&server, circling()).await;
    server.steer(&id, Direction::Down).await.unwrap();
    server.store.once(Fault::Refuse);
    let back = watcher.snapshot().await;
    assert_eq!(
        (back.status(), back.tick, back.queued().next()),
        (SnakeStatus::Paused, 0, Some(Direction::Down))
    );
}

#[tokio::test(start_paused = true)]
async fn a_clean_stop_pauses_every_game_on_the_clock_where_it_was_with_one_wait_for_the_disk() {
    let mut server = Harness::paused().await;
    let manual = server.running_snake(with!(SnakeSettings { manual_clock: true })).await;
    let slow = SnakeSettings { tick_interval: millis(10_000), ..circling() };
    let mut ids =
        vec![server.running_snake(SnakeSettings { rows: 20, columns: 20, ..piloted() }).await];
    for _ in 0..2_000 {
        ids.push(server.running_snake(slow.clone()).await);
    }
    sleep(20_001 * MS).await;
    server.steer(&ids[1], Direction::Up).await.unwrap();
    let mut games = Vec::new();
    for id in &ids {
        games.push(server.snake(id).await);
    }
    server.store.plan(|| Fault::Delay(1_000 * MS));
    let began = Instant::now();
    server.server.engine().stop();
    server.server.engine().release().await;
    assert_eq!(began.elapsed(), 1_000 * MS);

    server.crash(Duration::ZERO).await;
    for game in games {
        assert!(game.tick >= 2);
        assert_eq!(
            server.snake(&game.game_id).await,
            SnakeGame { status: SnakeStatus::Paused.into(), ..game }
        );
    }
    assert_eq!(server.snake(&manual).await.status(), SnakeStatus::Running);
}
