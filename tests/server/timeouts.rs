//! The timers of a lobby and of an idle game, on Tokio's paused clock.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::*;
use crate::with;

const SECOND: Duration = Duration::from_secs(1);

fn lobby(players: Vec<NewPlayer>, after: AfterLobbyTimeout) -> CreateGameRequest {
    let rules =
        Some(with!(Rules { lobby_timeout: millis(60_000), after_lobby_timeout: after.into() }));
    with!(CreateGameRequest { players, open_seats: 2, rules })
}

fn idle(players: &[i32]) -> CreateGameRequest {
    CreateGameRequest {
        rules: Some(with!(Rules { idle_timeout: millis(60_000) })),
        ..endless(players)
    }
}

#[tokio::test(start_paused = true)]
async fn a_lobby_whose_time_is_up_starts_seats_bots_or_is_cancelled_without_a_call() {
    use AfterLobbyTimeout::{Cancel, SeatBots, Start, Unspecified};
    for (player, after, status, players) in [
        (user("ada"), Unspecified, GameStatus::Running, 1),
        (user("ada"), SeatBots, GameStatus::Running, 3),
        (user("ada"), Cancel, GameStatus::Over, 1),
        (bot(), Start, GameStatus::Over, 1),
        (bot(), SeatBots, GameStatus::Over, 1),
    ] {
        let mut server = Harness::paused().await;
        let created =
            server.games().create_game(lobby(vec![player], after)).await.ok_reply().game.unwrap();
        assert_eq!(between(created.create_time, created.lobby_deadline), 60 * SECOND);
        server.crash(10 * SECOND).await;
        sleep(50 * SECOND + SECOND / 2).await;
        assert_eq!(
            (server.list().await[0].status(), *server.store.writes_begun.borrow()),
            (status, 1),
            "{after:?}"
        );
        let game = server.get(&created.game_id).await;
        assert_eq!(
            (game.players.len(), game.update_time, game.lobby_deadline),
            (players, created.lobby_deadline, None)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_lobby_that_fills_in_time_is_left_alone() {
    let server = Harness::paused().await;
    let id = server.create(lobby(Vec::new(), AfterLobbyTimeout::Cancel)).await;
    for name in ["ada", "bo"] {
        server.join(&id, user(name)).await.unwrap();
    }
    sleep(120 * SECOND).await;
    assert_eq!(server.get(&id).await.status(), GameStatus::Running);
}

#[tokio::test(start_paused = true)]
async fn only_a_roll_keeps_an_idle_game_from_being_cancelled() {
    let server = Harness::paused().await;
    let id = server.create(idle(&[1, 2])).await;
    sleep(50 * SECOND).await;
    server.turn(&id, 1).await;
    sleep(50 * SECOND).await;
    server.hold(&id, 2).await;
    server.evict();
    sleep(11 * SECOND).await;
    assert_eq!(server.list().await[0].status(), GameStatus::Over);
    let [_, _, rolled, _, last] = server.history(&id).await.try_into().unwrap();
    assert_eq!(
        (between(rolled.time, last.time), last.outcome.unwrap().reason()),
        (60 * SECOND, EndReason::Cancelled)
    );
}

#[tokio::test(start_paused = true)]
async fn an_outage_gives_an_idle_game_its_whole_time_again() {
    for outage in [50 * SECOND, 600 * SECOND] {
        let mut server = Harness::paused().await;
        let id = server.create(idle(&[1, 2])).await;
        server.crash(outage).await;
        let [restarted, last] =
            server.watch(&id, 1).await.until_the_end().await.try_into().unwrap();
        assert_eq!(
            (restarted.kind, restarted.holder_id),
            (Some(Kind::TurnRestarted(TurnRestarted {})), None)
        );
        assert_eq!(between(restarted.time, last.time), 60 * SECOND);
    }
}

#[tokio::test(start_paused = true)]
async fn a_checkpoint_keeps_the_time_of_the_last_roll() {
    let mut server = Harness::paused().await;
    let id = server.create(idle(&[1])).await;
    sleep(10 * SECOND).await;
    let rolled = server.turn(&id, 1).await.sequence;
    sleep(10 * SECOND).await;
    for _ in 0..1_000 {
        server.set_capacity(&id, 50, None).await.unwrap();
    }
    server.crash(Duration::ZERO).await;
    let events = server.watch(&id, rolled - 1).await.until_the_end().await;
    assert_eq!(between(events[0].time, events.last().unwrap().time), 60 * SECOND);
}

#[tokio::test]
async fn timeouts_out_of_range_are_refused_by_field() {
    let server = Harness::new().await;
    for (lobby, idle) in [(99, 999), (31 * 86_400_000, 31 * 86_400_000)] {
        let rules = Some(with!(Rules {
            lobby_timeout: millis(lobby),
            idle_timeout: millis(idle),
            after_lobby_timeout: 9
        }));
        let refused = server.games().create_game(CreateGameRequest { rules, ..seeded(&[1]) }).await;
        refused.invalid(&[
            "rules.after_lobby_timeout",
            "rules.lobby_timeout",
            "rules.idle_timeout",
        ]);
    }
}
