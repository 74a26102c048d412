//! `Rules.time_limit`, on Tokio's paused clock.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::*;
use crate::with;

const SECOND: Duration = Duration::from_secs(1);
const HOUR: Duration = Duration::from_hours(1);

/// A buzzer game of that length in which player 2 is on cell 6, and player 1 would get to 38.
async fn limited_to(server: &Harness, limit: Duration, buzzer: Option<Buzzer>) -> String {
    let rules = with!(Rules { time_limit: limit.try_into().ok(), buzzer });
    let id = server.create(CreateGameRequest { rules: Some(rules), ..seeded(&[1, 2]) }).await;
    server.turn(&id, 2).await;
    id
}

fn won_by_2() -> Option<(EndReason, Vec<i32>)> {
    Some((EndReason::Furthest, vec![2, 1]))
}

/// How long the game lasted. It must have ended by itself, since a list loads no game.
async fn length(server: &Harness, id: &str) -> Duration {
    let [listed] = server.list().await.try_into().unwrap();
    assert_eq!(ending(listed.outcome), won_by_2());
    let history = server.history(id).await;
    assert_eq!(history.last().unwrap().kind, Some(Kind::TimeCalled(TimeCalled {})));
    assert_eq!(server.get(id).await, model::fold(&history));
    between(listed.create_time, listed.end_time)
}

#[tokio::test(start_paused = true)]
async fn time_is_called_at_the_deadline_even_if_the_game_has_left_memory() {
    for (limit, in_memory) in [(2 * SECOND, 1.0), (HOUR, 0.0)] {
        let server = Harness::paused().await;
        let id = limited_to(&server, limit, None).await;
        let game = server.get(&id).await;
        assert_eq!(between(game.create_time, game.end_deadline), limit);
        sleep(limit / 2).await;
        assert_eq!(server.metric("games_in_memory"), in_memory);
        sleep(limit).await;
        assert_eq!(length(&server, &id).await, limit);
    }
}

#[tokio::test(start_paused = true)]
async fn an_outage_does_not_stop_the_clock() {
    for (outage, expected) in [(9 * SECOND, 10 * SECOND), (HOUR, HOUR)] {
        let mut server = Harness::paused().await;
        let id = limited_to(&server, 10 * SECOND, None).await;
        server.hold(&id, 1).await;
        server.crash(outage).await;
        sleep(5 * SECOND).await;
        assert_eq!(length(&server, &id).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn the_clock_starts_with_the_game_and_not_with_its_lobby() {
    let mut server = Harness::paused().await;
    let rules = Some(with!(Rules { time_limit: millis(10_000) }));
    let id = server.create(CreateGameRequest { rules, open_seats: 1, ..seeded(&[1]) }).await;
    sleep(HOUR).await;
    assert_eq!(server.get(&id).await.end_deadline, None);
    server.join(&id, NewPlayer::default()).await.unwrap();
    server.turn(&id, 2).await;
    server.crash(Duration::ZERO).await;
    sleep(HOUR).await;
    assert_eq!(length(&server, &id).await, HOUR + 10 * SECOND);
}

#[tokio::test(start_paused = true)]
async fn the_limit_closes_an_open_window_and_its_presses_are_told_that_the_game_has_ended() {
    let server = Harness::paused().await;
    let buzzer = with!(Buzzer { judge: BuzzerJudge::Lottery.into(), window: millis(2_000) });
    let id = limited_to(&server, 3 * SECOND, Some(buzzer)).await;
    assert_eq!(server.hold(&id, 1).await.refusal(), Refusal::GameEnded);
    assert_eq!(length(&server, &id).await, 3 * SECOND);
}

/// A slow write keeps the game's lock past the limit, with the roll queued ahead of the alarm.
#[tokio::test(start_paused = true)]
async fn a_roll_that_gets_in_before_the_alarm_moves_nothing_and_is_told_the_outcome() {
    let server = Harness::paused().await;
    let id = limited_to(&server, SECOND, None).await;
    server.store.once(Fault::Delay(3 * SECOND / 2));
    let roll = async {
        sleep(SECOND / 2).await;
        server.try_roll(&id, 1, "late").await.unwrap()
    };
    let (held, rolled) = tokio::join!(server.hold(&id, 1), roll);
    assert_eq!((held.success(), rolled.refusal()), (true, Refusal::GameEnded));
    assert_eq!(ending(rolled.outcome.clone()), won_by_2());
    assert_eq!(server.try_roll(&id, 1, "late").await.unwrap(), rolled);
    assert_eq!(length(&server, &id).await, 3 * SECOND / 2);
}

#[tokio::test(start_paused = true)]
async fn no_call_is_told_that_the_game_is_over_until_that_is_stored() {
    let server = Harness::paused().await;
    let id = limited_to(&server, SECOND, None).await;
    server.store.plan(|| Fault::Refuse);
    sleep(2 * SECOND).await;
    server.cancel(&id).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    server.store.plan(Fault::default);
    server.leave(&id, 2).await.failed(Code::FailedPrecondition, "WRONG_STATUS");
    assert_eq!(length(&server, &id).await, 2 * SECOND);
}
