//! `snakepit verify` on games from which a user was banned, and in which one was forgotten.

use serde_json::Value;
use snakepit::v1::user_service_client::UserServiceClient;
use snakepit::v1::{self, AfterLobbyTimeout, game_event::Kind};
use tower::ServiceExt;

use super::{REMOVALS, remove_ada, token_of, user};
use crate::game::{Game, in_turns, seated, until};
use crate::history::{assert_caught, fault_in, true_history};
use crate::relay::relay;
use crate::support::{Lines, Outcome, Server, ms, snakepit};

/// Ada, Grace and Alan are users, and players 1 to 3.
fn three_users(rules: v1::Rules, open_seats: i32) -> v1::CreateGameRequest {
    let players = ["Ada", "Grace", "Alan"].map(user).into();
    v1::CreateGameRequest { players, open_seats, ..seated(&[], rules) }
}

fn late_join() -> v1::Rules {
    v1::Rules { late_join: true, ..in_turns() }
}

/// Ends the games by banning the other users. Checks each then, and once two users are forgotten.
async fn assert_all_pass(server: &Server) {
    for id in ["grace", "alan", "bob", "cy"] {
        server.command(&format!("user ban {id}")).remarks();
    }
    let ids = server.game_ids().await;
    for id in &ids {
        let game = server.game(id).await;
        assert!(game.outcome.is_some(), "{game:?}");
        true_history(server, id);
    }
    for id in ["ada", "grace"] {
        server.command(&format!("user forget {id}")).remarks();
    }
    for id in &ids {
        let history = Value::from(true_history(server, id)).to_string();
        assert!(!history.contains("Ada") && !history.contains("\"ada\""), "{history}");
    }
}

#[tokio::test]
async fn lobbies_and_late_joins_pass() {
    for how in REMOVALS {
        let server = Server::start("");
        // Her seat is the lobby's only one.
        let alone =
            v1::CreateGameRequest { players: vec![user("Ada")], ..three_users(in_turns(), 1) };
        let alone = Game::create(&server, alone).await;
        // She leaves a lobby, another takes her piece, and she comes back with the first default.
        let mut lobby = Game::create(&server, three_users(in_turns(), 3)).await;
        lobby.leave(1).await;
        lobby.seat(v1::NewPlayer { piece: user("Ada").piece, ..user("Bob") }).await;
        lobby.seat(v1::NewPlayer { piece: String::new(), ..user("Ada") }).await;
        // She has two seats of a running game, one after the other.
        let mut running = Game::create(&server, three_users(late_join(), 3)).await;
        running.start().await;
        running.roll(1).await;
        running.leave(1).await;
        running.seat(v1::NewPlayer { piece: String::new(), ..user("Ada") }).await;

        remove_ada(&server, how);
        for game in [&mut lobby, &mut running] {
            game.seat(user("Cy")).await;
        }
        alone.cancel().await;
        lobby.start().await;
        lobby.roll(2).await;
        running.roll(2).await;
        assert_all_pass(&server).await;
    }
}

#[tokio::test]
async fn quick_matches_and_rematches_pass() {
    for how in REMOVALS {
        let server = Server::start("");
        let mut with_bots = v1::Rules { lobby_timeout: ms(1_000), ..in_turns() };
        with_bots.set_after_lobby_timeout(AfterLobbyTimeout::SeatBots);
        let filled = Game::matched_as(&server, user("Ada"), &with_bots).await;
        until(&server, &filled.id, |it| it.status() == v1::GameStatus::Running).await;
        for name in ["Ada", "Grace", "Ada"] {
            Game::matched_as(&server, user(name), &in_turns()).await;
        }
        // Of two rematches, one starts and the other still waits for Alan.
        for returners in [3, 2] {
            let first = Game::create(&server, three_users(in_turns(), 0)).await;
            first.roll(1).await;
            first.end().await;
            for id in 1..=returners {
                first.rematch(&server, id).await;
            }
        }
        remove_ada(&server, how);
        assert_all_pass(&server).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_quiz_presence_and_a_dismissed_host_pass() {
    for how in REMOVALS {
        let server = Server::start("");
        // She is removed while she answers.
        let rules = v1::Rules { quiz: true, ..Default::default() };
        let quiz = Game::create(&server, three_users(rules, 0)).await;
        quiz.ask("What is 6 × 7?").await;
        quiz.hold(1).await;
        // She is the only one who has not checked in.
        let presence =
            v1::Presence { away_after: ms(60_000), check_in: true, ..Default::default() };
        let checking_in = v1::Rules { presence: Some(presence), ..in_turns() };
        let lobby = Game::create(&server, three_users(checking_in, 0)).await;
        let _watches = (lobby.watch(2).await, lobby.watch(3).await);
        // She is away.
        let presence = v1::Presence { away_after: ms(1_000), ..Default::default() };
        let rules = v1::Rules { presence: Some(presence), ..Default::default() };
        let absent = Game::create(&server, three_users(rules, 0)).await;
        let _watches = (absent.watch(2).await, absent.watch(3).await);
        let is_away = |it: &v1::GameEvent| matches!(it.kind, Some(Kind::PresenceChanged(it)) if it.away && it.player_id == 1);
        until(&server, &absent.id, is_away).await;
        // She has acted as the host.
        let request = v1::CreateGameRequest {
            players: vec![user("Ada")],
            seed: String::new(),
            ..three_users(late_join(), 3)
        };
        let mut hosted = Game::create_as(&server, &token_of(&server, "Ada").await, request).await;
        hosted.seat(user("Bob")).await;
        hosted.seat(user("Cy")).await;
        hosted.start().await;

        remove_ada(&server, how);
        lobby.start().await;
        quiz.hold(2).await;
        quiz.judge(2, true).await;
        quiz.roll(2).await;
        hosted.roll(2).await;
        assert_all_pass(&server).await;
    }
}

#[tokio::test]
async fn snake_passes_whether_it_was_over_running_or_not_begun() {
    for how in REMOVALS {
        let server = Server::start("");
        let mut ids = Vec::new();
        for ticks in [10_000, 5, 0] {
            let v1::NewPlayer { user_id, name: player_name, .. } = user("Ada");
            let request = v1::CreateSnakeGameRequest { user_id, player_name, ..Default::default() };
            let id = server.create_snake_like(request).await;
            if ticks > 0 {
                server.tick_snake(&id, ticks).await;
            }
            ids.push(id);
        }
        remove_ada(&server, how);
        for id in ids {
            server.command(&format!("verify {id}")).succeeds();
            let replay = server.command(&format!("watch --json {id}")).succeeds();
            assert_eq!(replay.contains("Ada"), how == "ban", "{replay}");
        }
    }
}

#[tokio::test]
async fn a_live_recording_passes_though_a_joiner_takes_the_forgotten_players_piece() {
    let server = Server::start("");
    let mut game = Game::create(&server, three_users(late_join(), 1)).await;
    game.start().await;
    let mut watch = Lines::of(&mut server.command(&format!("watch --json {}", game.id)));
    let created = watch.next().unwrap();
    remove_ada(&server, "forget");
    game.seat(v1::NewPlayer { piece: user("Ada").piece, ..user("Bob") }).await;
    game.end().await;

    let recorded: Vec<Value> =
        [created].into_iter().chain(watch).map(|line| line.parse().unwrap()).collect();
    assert_eq!(recorded[0]["created"]["players"][0]["piece"], recorded[3]["joined"]["piece"]);
    assert_eq!(fault_in(&recorded), None);
    true_history(&server, &game.id);
    // Neither one who still plays nor one who is no user can have been forgotten.
    assert_caught(&recorded, |it| it[3]["joined"]["piece"] = "Gr".into(), "is taken");
    assert_caught(&recorded, |it| it[0]["created"]["players"][0]["userId"] = "".into(), "is taken");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_user_who_is_forgotten_between_the_game_and_its_history_is_no_mismatch() {
    let server = Server::start("");
    let id = server.won_by(["ada", "bo"], Default::default()).await;
    let address = relay(&server, async |method, request, channel| {
        if method == "WatchGame" {
            let forget = v1::ForgetUserRequest { user_id: "ada".to_owned() };
            UserServiceClient::new(channel.clone()).forget_user(forget).await.unwrap();
        }
        channel.oneshot(request).await
    });
    snakepit(&format!("verify {id} --server {address}")).succeeds();
    assert_eq!(server.game(&id).await.players[0].name, "Player 1");
}
