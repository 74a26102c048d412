//! Which games count, and how leaderboards are read and erased.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::LeaderboardKind::{LaddersWins, SnakeScore};
use crate::support::*;
use crate::with;

fn page(kind: LeaderboardKind, name: &str) -> GetLeaderboardRequest {
    with!(GetLeaderboardRequest { kind: kind.into(), name: name.into() })
}

async fn ranked(server: &Harness, players: Vec<NewPlayer>) -> String {
    sleep(Duration::from_millis(1)).await;
    let leaderboards = vec!["all".into(), "week".into()];
    server.create(CreateGameRequest { players, leaderboards, ..endless(&[]) }).await
}

async fn beat(server: &Harness, winner: &str, loser: &str) -> String {
    let id = ranked(server, vec![user(winner), user(loser)]).await;
    server.turn(&id, 1).await;
    server.leave(&id, 2).await.unwrap();
    id
}

#[tokio::test(start_paused = true)]
async fn wins_are_ranked_by_count_and_then_by_who_got_there_first_and_outlive_their_games() {
    let server = Harness::paused().await;
    beat(&server, "cy", "dee").await;
    beat(&server, "bo", "cy").await;
    beat(&server, "ada", "bo").await;
    let last = beat(&server, "ada", "dee").await;
    let ended = server.get(&last).await.update_time;
    server.delete(&last).await.unwrap();
    for name in ["all", "week"] {
        assert_eq!(
            server.standings(LaddersWins, name).await,
            ["1 ada 2/2", "2 cy 1/2", "3 bo 1/2", "4 dee 0/2"]
        );
    }
    assert_eq!(server.standings(SnakeScore, "all").await, [""; 0]);

    let request = GetLeaderboardRequest { page_size: 3, ..page(LaddersWins, "all") };
    let dee = server.signed_in("dee").await;
    let first = dee.leaderboards().get_leaderboard(request.clone()).await.ok_reply();
    let best = &first.entries[0];
    assert_eq!((&*best.name, &best.game_id, best.time), ("ADA", &last, ended));
    let request = GetLeaderboardRequest {
        page_token: first.next_page_token,
        user_id: "ada".into(),
        ..request
    };
    let second = dee.leaderboards().get_leaderboard(request.clone()).await.ok_reply();
    assert_eq!(
        (second.entries, second.next_page_token),
        (vec![first.user_entry.unwrap()], String::new())
    );
    assert_eq!(second.user_entry.as_ref(), Some(best));
    dee.leaderboards()
        .get_leaderboard(GetLeaderboardRequest { name: "week".into(), ..request })
        .await
        .invalid(&["page_token"]);
}

#[tokio::test(start_paused = true)]
async fn a_game_counts_only_with_two_people_and_a_winner_who_rolled() {
    let mut server = Harness::paused().await;
    let walkover = ranked(&server, vec![user("ada"), user("bo")]).await;
    server.turn(&walkover, 2).await;
    server.leave(&walkover, 2).await.unwrap();
    let against_a_bot = ranked(&server, vec![user("ada"), bot()]).await;
    server.turn(&against_a_bot, 1).await;
    server.leave(&against_a_bot, 2).await.unwrap();
    let cancelled = ranked(&server, vec![user("ada"), user("bo")]).await;
    server.turn(&cancelled, 1).await;
    server.cancel(&cancelled).await.unwrap();
    assert_eq!(server.standings(LaddersWins, "all").await, [""; 0]);

    let long = ranked(&server, vec![user("ada"), NewPlayer::default()]).await;
    server.turn(&long, 1).await;
    for _ in 0..500 {
        server.turn(&long, 2).await;
    }
    server.crash(Duration::ZERO).await;
    server.leave(&long, 2).await.unwrap();
    assert_eq!(server.standings(LaddersWins, "all").await, ["1 ada 1/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_game_counts_once_whatever_fails_as_it_ends() {
    let mut server = Harness::paused().await;
    for fault in [Fault::Refuse, Fault::LoseAnswer, Fault::Panic] {
        let id = ranked(&server, vec![user("ada"), user("bo")]).await;
        server.turn(&id, 1).await;
        let leave =
            LeaveGameRequest { game_id: id, player_id: Some(2), request_id: "leave".into() };
        server.store.once(fault);
        server.games().leave_game(leave.clone()).await.unwrap_err();
        server.games().leave_game(leave.clone()).await.unwrap();
        server.crash(Duration::ZERO).await;
        server.games().leave_game(leave).await.unwrap();
    }
    assert_eq!(server.standings(LaddersWins, "all").await, ["1 ada 3/3", "2 bo 0/3"]);
}

#[tokio::test(start_paused = true)]
async fn snake_keeps_a_users_best_score_and_the_game_that_proves_it() {
    let server = Harness::paused().await;
    let mut games = Vec::new();
    for ticks in [20, 200, 50] {
        let settings = Some(with!(SnakeSettings {
            manual_clock: true,
            autopilot: Autopilot::ShortestPath.into()
        }));
        let request = with!(CreateSnakeGameRequest {
            settings,
            seed: "snakepit".into(),
            user_id: "ada".into(),
            leaderboards: vec!["all".into()]
        });
        let id = server.arcade().create_snake_game(request).await.ok_reply().game_id;
        server.start_snake(&id).await.unwrap();
        server.tick(&id, ticks, Direction::Unspecified).await.unwrap();
        games.push(server.end_snake(&id).await.unwrap());
    }
    assert!(games[1].score > games[2].score);
    let [entry] = server
        .leaderboards()
        .get_leaderboard(page(SnakeScore, "all"))
        .await
        .ok_reply()
        .entries
        .try_into()
        .unwrap();
    assert_eq!(
        (entry.score, entry.games, &entry.game_id),
        (games[1].score.into(), 3, &games[1].game_id)
    );
}

#[tokio::test(start_paused = true)]
async fn entries_are_erased_by_user_by_leaderboard_or_both_and_never_by_neither() {
    let server = Harness::paused().await;
    beat(&server, "ada", "bo").await;
    beat(&server, "ada", "cy").await;
    let erase = async |user_id: &str, kind: i32, name: &str| {
        server
            .leaderboards()
            .delete_entries(DeleteEntriesRequest {
                user_id: user_id.into(),
                kind,
                name: name.into(),
            })
            .await
    };
    erase("", 0, "").await.invalid(&["user_id"]);
    erase("ada", 0, "all").await.invalid(&["kind"]);
    erase("ada", 1, "").await.invalid(&["name"]);
    erase("ada", 0, "").await.unwrap();
    erase("bo", 1, "all").await.unwrap();
    assert_eq!(server.standings(LaddersWins, "week").await, ["1 bo 0/1", "2 cy 0/1"]);
    erase("", 1, "week").await.unwrap();
    beat(&server, "ada", "cy").await;
    assert_eq!(server.standings(LaddersWins, "all").await, ["1 ada 1/1", "2 cy 0/2"]);
    assert_eq!(server.standings(LaddersWins, "week").await, ["1 ada 1/1", "2 cy 0/1"]);

    let bad = GetLeaderboardRequest {
        kind: 7,
        name: "a b".into(),
        page_size: -1,
        page_token: "1".into(),
        user_id: "\0".into(),
    };
    server.leaderboards().get_leaderboard(bad).await.invalid(&[
        "kind",
        "name",
        "page_size",
        "page_token",
        "user_id",
    ]);
}
