//! Which changes the store may keep waiting for others to share their sync.

use std::mem::take;

use crate::support::*;
use crate::with;

/// Whether each append since the last call was urgent.
fn urgency(server: &Harness) -> Vec<bool> {
    take(&mut server.store.urgency.lock().unwrap())
}

#[tokio::test(start_paused = true)]
async fn a_game_is_hurried_only_while_it_writes_without_a_pause() {
    let server = Harness::paused().await;
    let id = server.create(endless(&[1, 2])).await;
    for _ in 0..3 {
        server.turn(&id, 1).await;
        pass(0.1).await;
    }
    assert_eq!(urgency(&server), [false; 6]);

    for _ in 0..3 {
        server.turn(&id, 1).await;
    }
    assert_eq!(urgency(&server), [false, false, true, true, true, true]);

    pass(0.1).await;
    server.turn(&id, 1).await;
    assert_eq!(urgency(&server), [false; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_snake_on_the_clock_never_waits() {
    let server = Harness::paused().await;
    let id = server.running_snake(with!(SnakeSettings { wrap: true })).await;
    urgency(&server);
    for direction in [Direction::Up, Direction::Left, Direction::Down] {
        pass(1.0).await;
        server.steer(&id, direction).await.unwrap();
    }
    let urgency = urgency(&server);
    assert!(urgency.len() >= 3 && !urgency.contains(&false), "{urgency:?}");
}

#[tokio::test(start_paused = true)]
async fn the_tick_that_ends_a_snake_does_not_wait() {
    let server = Harness::paused().await;
    server.running_snake(SnakeSettings::default()).await;
    urgency(&server);
    pass(60.0).await;
    assert_eq!(urgency(&server).last(), Some(&true));
}
