//! Turn timers and bots, on Tokio's paused clock.

use std::time::Duration;

use rand::prelude::*;
use tokio::time::{advance, sleep};

use crate::support::*;
use crate::with;

const SECOND: Duration = Duration::from_secs(1);

fn timed(rules: Rules, timeout: u64, players: &[i32]) -> CreateGameRequest {
    CreateGameRequest {
        rules: Some(Rules { turn_timeout: millis(timeout), ..rules }),
        ..endless(players)
    }
}

fn bots(rules: Rules, delay: u64) -> CreateGameRequest {
    CreateGameRequest {
        players: vec![bot(); 3],
        rules: Some(Rules { bot_delay: millis(delay), ..rules }),
        ..seeded(&[])
    }
}

fn timed_out(player_id: i32, forfeited: bool) -> Option<Kind> {
    Some(Kind::TimedOut(TurnTimedOut { player_id, forfeited }))
}

#[tokio::test(start_paused = true)]
async fn a_holder_who_walks_away_loses_the_dice_at_the_deadline() {
    let server = Harness::paused().await;
    let id = server.create(timed(Rules::default(), 30_000, &[1, 2])).await;
    let mut watcher = server.watch(&id, 1).await;
    server.hold(&id, 1).await;
    sleep(10 * SECOND).await;
    server.set_capacity(&id, 50, Some(2)).await.unwrap();
    let [held, other, late] = watcher.take(3).await.try_into().unwrap();
    assert_eq!(
        (between(held.time, held.turn_deadline), other.turn_deadline),
        (30 * SECOND, held.turn_deadline)
    );
    assert_eq!(
        (late.kind, late.time, late.holder_id),
        (timed_out(1, false), held.turn_deadline, None)
    );
    assert_eq!(server.roll(&id, 1).await.refusal(), Refusal::DiceNotHeld);
}

#[tokio::test(start_paused = true)]
async fn three_timeouts_with_no_roll_between_them_forfeit() {
    let server = Harness::paused().await;
    let id = server.create(timed(rotation(), 1_000, &[1, 2])).await;
    let mut watcher = server.watch(&id, 1).await;
    watcher.take(4).await;
    server.turn(&id, 1).await;
    let last = watcher.until_the_end().await.remove(1);
    assert_eq!(last.kind, timed_out(2, true));
    assert_eq!(
        last.outcome.map(|outcome| (outcome.reason(), outcome.winner_id)),
        Some((EndReason::LastPlayer, Some(1)))
    );
}

#[tokio::test(start_paused = true)]
async fn a_restart_costs_nobody_a_turn_and_timers_go_on_without_a_call() {
    for outage in [11 * SECOND, 600 * SECOND] {
        let mut server = Harness::paused().await;
        let id = server.create(timed(rotation(), 10_000, &[1, 2])).await;
        server.crash(outage).await;
        sleep(15 * SECOND).await;
        let [created, restarted, late] = server.history(&id).await.try_into().unwrap();
        assert_eq!(
            (restarted.kind, restarted.holder_id),
            (Some(Kind::TurnRestarted(TurnRestarted {})), Some(1))
        );
        assert_eq!(between(created.time, restarted.turn_deadline), outage + 10 * SECOND);
        assert_eq!((late.kind, late.time), (timed_out(1, false), restarted.turn_deadline));
    }
}

const RESTARTED: Option<Kind> = Some(Kind::TurnRestarted(TurnRestarted {}));

#[tokio::test(start_paused = true)]
async fn a_holder_whom_a_restart_leaves_little_time_gets_a_new_turn() {
    for (outage, expected) in [(29, RESTARTED), (16, RESTARTED), (14, timed_out(1, false))] {
        let mut server = Harness::paused().await;
        let id = server.create(timed(rotation(), 30_000, &[1, 2])).await;
        server.crash(outage * SECOND).await;
        let [created, next] = server.watch(&id, 0).await.take(2).await.try_into().unwrap();
        assert_eq!((next.kind, next.time), (expected, created.turn_deadline), "{outage}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_holder_whom_a_failing_store_leaves_little_time_gets_one_new_turn() {
    let server = Harness::paused().await;
    let id = server.create(timed(rotation(), 30_000, &[1, 2])).await;
    server.store.plan(|| Fault::Refuse);
    server.try_roll(&id, 1, "").await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    sleep(27 * SECOND).await;
    server.store.plan(Fault::default);
    let [first, second] = server.watch(&id, 1).await.take(2).await.try_into().unwrap();
    assert_eq!([first.kind, second.kind], [RESTARTED, timed_out(1, false)]);
}

#[tokio::test(start_paused = true)]
async fn a_server_that_keeps_restarting_restarts_each_turn_three_times_at_most() {
    let mut server = Harness::paused().await;
    let id = server.create(timed(rotation(), 30_000, &[1, 2])).await;
    let mut kinds = Vec::new();
    for round in 0..5 {
        // The count has to come through a checkpoint, and to outlast events of the same turn.
        while round == 2 && server.set_capacity(&id, 50, None).await.unwrap().sequence < 1_000 {}
        let sequence = server.get(&id).await.sequence;
        server.crash(29 * SECOND).await;
        kinds.push(server.watch(&id, sequence).await.next().await.kind);
    }
    assert_eq!(kinds, [RESTARTED, RESTARTED, RESTARTED, timed_out(1, false), RESTARTED]);
}

#[tokio::test(start_paused = true)]
async fn a_thirty_day_timer_pins_no_memory_and_still_rings_on_time() {
    let server = Harness::paused().await;
    let id = server.create(timed(rotation(), 30 * 86_400_000, &[1, 2])).await;
    sleep(60 * SECOND).await;
    assert_eq!(server.metric("games_in_memory"), 0.0);
    advance((30 * 86_400 - 120) * SECOND).await;
    sleep(120 * SECOND).await;
    let [created, late] = server.connect().history(&id).await.try_into().unwrap();
    assert_eq!((late.kind, late.time), (timed_out(1, false), created.turn_deadline));
}

#[tokio::test(start_paused = true)]
async fn bots_play_themselves_to_the_end_in_either_order_at_their_pace() {
    let server = Harness::paused().await;
    for rules in [Rules::default(), rotation()] {
        let id = server.create(bots(rules, 250)).await;
        let events = server.watch(&id, 0).await.until_the_end().await;
        assert!(events.windows(2).all(|pair| between(pair[0].time, pair[1].time) == SECOND / 4));
        let game = model::fold(&events);
        assert_eq!(game.outcome.unwrap().reason(), EndReason::Finished);
    }
}

#[tokio::test(start_paused = true)]
async fn every_bot_gets_to_buzz() {
    let server = Harness::paused().await;
    let id = server.create(CreateGameRequest { players: vec![bot(); 3], ..endless(&[]) }).await;
    let holders: Vec<_> =
        server.watch(&id, 1).await.take(200).await.iter().map(|event| event.holder_id).collect();
    assert!((1..=3).all(|bot| holders.contains(&Some(bot))));
}

#[tokio::test(start_paused = true)]
async fn a_person_can_beat_a_bot_to_the_buzzer_and_the_bot_then_waits() {
    let server = Harness::paused().await;
    let id = server
        .create(CreateGameRequest { players: vec![NewPlayer::default(), bot()], ..seeded(&[]) })
        .await;
    sleep(SECOND / 2).await;
    assert_eq!(server.hold(&id, 1).await.success, Some(true));
    sleep(100 * SECOND).await;
    assert_eq!(server.roll(&id, 1).await.sequence, 3);
    assert_eq!(server.watch(&id, 3).await.next().await.holder_id, Some(2));
}

#[tokio::test(start_paused = true)]
async fn bots_go_on_after_a_restart_without_a_call() {
    let mut server = Harness::paused().await;
    let id = server.create(bots(rotation(), 100)).await;
    sleep(SECOND / 2).await;
    server.crash(60 * SECOND).await;
    assert_eq!(server.list().await[0].status(), GameStatus::Running);
    sleep(100 * SECOND).await;
    assert_eq!(server.list().await[0].status(), GameStatus::Over);
    assert_eq!(model::fold(&server.history(&id).await), server.get(&id).await);
}

/// On one thread, a bot that never yielded would stop everything else for a million events.
#[tokio::test]
async fn a_bot_game_with_no_delay_starves_no_other_game_nor_its_own_callers() {
    let server = Harness::new().await;
    let rules = Some(with!(Rules { bot_delay: millis(0) }));
    let busy =
        server.create(CreateGameRequest { players: vec![bot(); 2], rules, ..endless(&[]) }).await;
    let other = server.create(endless(&[1])).await;
    for _ in 0..5 {
        server.turn(&other, 1).await;
    }
    let last = server.cancel(&busy).await.unwrap();
    assert!(last.sequence > 10, "the bots made only {} events", last.sequence);
}

fn random_game(rng: &mut StdRng) -> CreateGameRequest {
    let rules = Rules {
        turn_order: rng.random_range(0..3),
        default_capacity: rng.random_range(0..3),
        when_full: rng.random_range(0..3),
        overshoot: rng.random_range(0..4),
        chain_jumps: rng.random(),
        roll_again_on_six: rng.random(),
        turn_timeout: millis(rng.random_range(100..3_000)).filter(|_| rng.random_bool(0.7)),
        bot_delay: millis(rng.random_range(50..1_500)),
        ..Default::default()
    };
    with!(CreateGameRequest {
        cell_count: rng.random_range(30..60),
        snakes: [(12, 3), (25, 0), (28, 12)].into(),
        ladders: [(3, 9), (5, 28)].into(),
        players: (0..rng.random_range(1..5))
            .map(|_| with!(NewPlayer { bot: rng.random_bool(0.2) }))
            .collect(),
        open_seats: rng.random_range(0..3),
        rules: Some(rules),
        seed: rng.random::<u64>().to_string(),
    })
}

#[tokio::test(start_paused = true)]
async fn folding_the_events_always_gives_the_game_before_and_after_a_reload() {
    let mut server = Harness::paused().await;
    let mut kinds = std::collections::HashSet::new();
    for seed in 0..60 {
        let mut rng = StdRng::seed_from_u64(seed);
        let id = server.create(random_game(&mut rng)).await;
        for _ in 0..80 {
            let player = rng.random_range(1..6);
            // A call that the game's state does not allow fails, and must then change nothing.
            match rng.random_range(0..100) {
                0..2 => drop(server.leave(&id, player).await),
                2..4 => drop(server.start(&id).await),
                4..12 => {
                    drop(server.join(&id, with!(NewPlayer { bot: rng.random_bool(0.2) })).await)
                }
                12..18 => drop(
                    server
                        .set_capacity(
                            &id,
                            rng.random_range(1..30),
                            rng.random_bool(0.8).then(|| rng.random_range(0..3)),
                        )
                        .await,
                ),
                18..26 => sleep(Duration::from_millis(rng.random_range(0..2_500))).await,
                26..28 => server.crash(rng.random_range(0..8) * SECOND).await,
                28..60 => drop(server.hold(&id, player).await),
                60..95 => drop(server.roll(&id, player).await),
                _ => {
                    let game = server.get(&id).await;
                    assert_eq!(
                        model::fold(&server.watch(&id, 0).await.take(game.sequence).await),
                        game,
                        "seed {seed}"
                    );
                }
            }
        }
        server.cancel(&id).await.ok();
        let (game, history) = (server.get(&id).await, server.history(&id).await);
        assert_eq!(model::fold(&history), game, "seed {seed}");
        server.crash(Duration::ZERO).await;
        assert_eq!(server.get(&id).await, game, "seed {seed}");
        kinds.extend(history.iter().flat_map(|event| &event.kind).map(std::mem::discriminant));
    }
    assert_eq!(kinds.len(), 10, "some kind of event never happened");
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_keeps_what_the_snapshot_does_not_show() {
    let mut server = Harness::paused().await;
    let id = server
        .create(CreateGameRequest { open_seats: 1, ..timed(Rules::default(), 1_000, &[1, 2]) })
        .await;
    let leave =
        LeaveGameRequest { game_id: id.clone(), player_id: Some(2), request_id: "leave".into() };
    let left = server.games().leave_game(leave.clone()).await.ok_reply();
    let fill_to = async |server: &Harness, sequence| {
        while server.set_capacity(&id, 50, None).await.unwrap().sequence < sequence {}
    };
    fill_to(&server, 1_000).await;
    server.crash(Duration::ZERO).await;
    assert_eq!(server.join(&id, NewPlayer::default()).await.unwrap().player.unwrap().player_id, 3);
    assert_eq!(server.games().leave_game(leave).await.ok_reply(), left);

    server.start(&id).await.unwrap();
    for _ in 0..2 {
        server.hold(&id, 1).await;
        sleep(2 * SECOND).await;
    }
    server.hold(&id, 1).await;
    fill_to(&server, 2_000).await;
    server.crash(Duration::ZERO).await;
    assert_eq!(server.hold(&id, 1).await.refusal(), Refusal::DiceAlreadyHeld);
    assert_eq!(server.watch(&id, 2_000).await.next().await.kind, timed_out(1, true));
}
