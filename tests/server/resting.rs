//! A guest's game that bots play alone rests when nobody looks, and goes on when somebody does.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::*;
use crate::with;

const MINUTE: Duration = Duration::from_mins(1);

async fn server() -> Harness {
    Harness::paused_with(|config| (config.guests, config.api_keys) = (true, vec!["key".into()]))
        .await
}

fn bots(seconds: u64, people: usize) -> CreateGameRequest {
    CreateGameRequest {
        players: [vec![bot(); 2], vec![NewPlayer::default(); people]].concat(),
        rules: Some(with!(Rules { bot_delay: millis(1_000 * seconds) })),
        ..endless(&[])
    }
}

async fn writes_within(server: &Harness, time: Duration) -> usize {
    let before = *server.store.writes_begun.borrow();
    sleep(time).await;
    *server.store.writes_begun.borrow() - before
}

/// A bot that takes a minute leaves memory between its moves. A person who never presses the
/// buzzer holds up no bot.
#[tokio::test(start_paused = true)]
async fn it_rests_after_ten_minutes_and_a_restart_does_not_wake_it() {
    for (seconds, people) in [(5, 0), (60, 0), (5, 1)] {
        let mut server = server().await;
        let id = server.create(bots(seconds, people)).await;
        sleep(8 * MINUTE).await;
        assert!(writes_within(&server, 2 * MINUTE).await > 0);
        sleep(2 * MINUTE).await;
        assert_eq!(writes_within(&server, 10 * MINUTE).await, 0);
        server.crash(Duration::ZERO).await;
        assert_eq!(writes_within(&server, 10 * MINUTE).await, 0);
        assert_eq!(server.metric("games_in_memory"), 0.0);

        let rested = server.get(&id).await.sequence;
        sleep(8 * MINUTE).await;
        assert!(writes_within(&server, MINUTE).await > 0);
        assert!(server.get(&id).await.sequence > rested + 8);
    }
}

#[tokio::test(start_paused = true)]
async fn it_goes_on_for_a_watcher_who_comes_while_it_is_still_in_memory() {
    let server = server().await;
    let id = server.create(bots(5, 0)).await;
    while writes_within(&server, Duration::from_secs(6)).await > 0 {}
    assert_eq!(server.metric("games_in_memory"), 1.0);
    let mut watcher = server.watch(&id, 0).await;
    let history = tokio::time::timeout(60 * MINUTE, watcher.take(400)).await.expect("it goes on");
    assert!(between(history[0].time, history[399].time) > 30 * MINUTE);
}

#[tokio::test(start_paused = true)]
async fn the_key_holders_game_never_rests_nor_does_one_that_waits_for_a_persons_timer() {
    let rules = Some(Rules { turn_timeout: millis(600_000), ..rotation() });
    for (secret, request) in
        [(Some("key"), bots(5, 0)), (None, CreateGameRequest { rules, ..bots(0, 1) })]
    {
        let server = server().await;
        secret.map_or(server.connect(), |secret| server.bearing(secret)).create(request).await;
        sleep(25 * MINUTE).await;
        assert!(writes_within(&server, 10 * MINUTE).await > 0);
    }
}
