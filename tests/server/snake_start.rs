//! A game of Snake that is created with `start`.

use std::time::Duration;

use snakepit::internals::common::budget::{Account, GuestId};
use tokio::time::{Instant, sleep};

use crate::support::*;
use crate::with;

const MS: Duration = Duration::from_millis(1);

/// A snake that circles its row for ever.
fn circling(manual_clock: bool) -> CreateSnakeGameRequest {
    let settings = Some(with!(SnakeSettings { wrap: true, manual_clock }));
    with!(CreateSnakeGameRequest { settings, seed: "snakepit".into(), start: true })
}

async fn create(
    client: &Client,
    request: &CreateSnakeGameRequest,
) -> Result<CreateSnakeGameResponse, Status> {
    Ok(client.arcade().create_snake_game(request.clone()).await?.into_inner())
}

#[tokio::test(start_paused = true)]
async fn it_is_one_write_and_then_the_same_as_a_game_that_was_started() {
    let server = Harness::paused().await;
    let writes = *server.store.writes_begun.borrow();
    let created = create(&server, &circling(true)).await.unwrap();
    assert_eq!(*server.store.writes_begun.borrow(), writes + 1);
    let id = created.game_id;
    assert_eq!(created.game, Some(server.snake(&id).await));
    assert_eq!(server.start_snake(&id).await.ok(), created.game);
    assert_eq!(server.list_snakes(SnakeStatus::Running).await[0].game_id, id);

    let twin = server.running_snake(circling(true).settings.unwrap()).await;
    let mut replays = Vec::new();
    for id in [&id, &twin] {
        server.tick(id, 30, Direction::Up).await.unwrap();
        server.evict();
        let SnakeGame { body, food, tick, .. } = server.end_snake(id).await.unwrap();
        replays.push((body, food, tick, server.replay(id).await.unwrap()));
    }
    assert_eq!(replays[0], replays[1]);
    let entries = server.feed_after("").await.unwrap().so_far().await;
    let changes = entries.iter().filter(|entry| entry.game_id == id).map(FeedEntry::change);
    assert!(changes.eq([FeedChange::Created, FeedChange::Started, FeedChange::Ended]));
}

#[tokio::test(start_paused = true)]
async fn its_first_tick_comes_one_interval_after_it_is_stored_even_if_it_is_steered() {
    let server = Harness::paused().await;
    server.store.once(Fault::Delay(500 * MS));
    let id = create(&server, &circling(false)).await.unwrap().game_id;
    let (stored, mut watcher) = (Instant::now(), server.watch_snake(&id).await);
    assert_eq!(watcher.snapshot().await.tick, 0);
    sleep(100 * MS).await;
    server.steer(&id, Direction::Up).await.unwrap();
    assert_eq!((watcher.step().await.direction(), stored.elapsed()), (Direction::Up, 200 * MS));
}

#[tokio::test(start_paused = true)]
async fn on_the_clock_it_comes_back_paused_with_no_call_and_otherwise_running() {
    for (crashes, tick) in [(true, 0), (false, 5)] {
        let mut server = Harness::paused().await;
        let clocked = create(&server, &circling(false)).await.unwrap().game_id;
        let manual = create(&server, &circling(true)).await.unwrap().game_id;
        sleep(1_100 * MS).await;
        if crashes {
            server.crash(Duration::ZERO).await;
        } else {
            server.restart(Duration::ZERO).await;
        }
        let listed = || async { server.list_snakes(SnakeStatus::Paused).await.pop() };
        assert_eq!(eventually("it is listed as paused", listed).await.game_id, clocked);
        assert_eq!(server.start_snake(&clocked).await.unwrap().tick, tick);
        assert_eq!(server.tick(&manual, 1, Direction::Up).await.unwrap().tick, 1);
    }
}

#[tokio::test(start_paused = true)]
async fn a_retry_gives_the_same_game_and_undoes_no_later_call() {
    let server = Harness::paused().await;
    let request = CreateSnakeGameRequest { request_id: "once".into(), ..circling(true) };
    server.store.once(Fault::LoseAnswer);
    create(&server, &request).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    let created = create(&server, &request).await.unwrap();
    server.pause_snake(&created.game_id).await.unwrap();
    assert_eq!(create(&server, &request).await.unwrap(), created);
    assert_eq!(server.list_snakes(SnakeStatus::Unspecified).await.len(), 1);
    assert_eq!(server.snake(&created.game_id).await.status(), SnakeStatus::Paused);
}

#[tokio::test(start_paused = true)]
async fn a_guests_game_takes_a_share_of_the_clocks_until_it_is_paused() {
    let server = Harness::paused_with(|config| {
        (config.guests, config.api_keys) = (true, vec!["key".into()])
    })
    .await;
    let (clocks, guest) = (&server.server.engine().shared.clocks, server.connect_from(1));
    let _nearly_all = clocks.overdraw(Account::Guest(GuestId(0)), clocks.total() - 10_000);
    let settings = Some(with!(SnakeSettings {
        tick_interval: millis(10_000),
        min_tick_interval: millis(10),
        autopilot: Autopilot::FillBoard.into()
    }));
    let request = |n: u32| {
        let (settings, request_id) = (settings.clone(), n.to_string());
        with!(CreateSnakeGameRequest { settings, request_id, start: true })
    };
    let first = create(&guest, &request(0)).await.unwrap();
    for n in 1..10 {
        create(&guest, &request(n)).await.unwrap();
    }
    limited(create(&guest, &request(10)).await, "server's clock");
    assert_eq!(server.bearing("key").list_snakes(SnakeStatus::Unspecified).await.len(), 10);

    assert_eq!(create(&guest, &request(0)).await.unwrap(), first);
    create(&guest, &circling(true)).await.unwrap();
    create(&server.bearing("key"), &request(11)).await.unwrap();
    guest.bearing(&first.player_token).pause_snake(&first.game_id).await.unwrap();
    create(&guest, &request(10)).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn when_memory_is_full_of_games_in_play_it_still_ticks_or_is_refused() {
    let server = Harness::paused_with(|config| config.max_game_memory = 20_000).await;
    for _ in 0..30 {
        server.running_snake(circling(true).settings.unwrap()).await;
    }
    let mut ids = Vec::new();
    let refusal = loop {
        match create(&server, &circling(false)).await {
            Ok(created) if ids.len() < 30 => ids.push(created.game_id),
            other => break other,
        }
    };
    limited(refusal, "games");
    assert!(ids.len() > 1);
    sleep(300 * MS).await;
    for id in ids {
        assert_eq!(server.snake(&id).await.tick, 1);
    }
}
