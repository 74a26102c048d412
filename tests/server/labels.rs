//! Labels and user ids on games, and the lists that they filter.

use std::time::Duration;

use prost::Message;
use tonic_types::StatusExt;

use crate::support::*;
use crate::with;

#[tokio::test]
async fn lists_filter_by_labels_user_and_status_a_page_at_a_time() {
    let mut server = Harness::new().await;
    let mut ids = Vec::new();
    for n in 0..30 {
        let labels = labels(&[("half", &(n % 2).to_string()), ("third", &(n % 3).to_string())]);
        let players = vec![user(if n % 5 == 0 { "ada" } else { "bo" })];
        ids.push(server.create(with!(CreateGameRequest { labels, players, open_seats: 2 })).await);
    }
    server.join(&ids[6], user("ada")).await.unwrap();
    server.leave(&ids[6], 2).await.unwrap();
    server.cancel(&ids[20]).await.unwrap();
    server.crash(Duration::ZERO).await;

    for (pairs, user_id, status, expected) in [
        (&[("half", "0"), ("third", "0")][..], "", 0, &[24, 18, 12, 6, 0][..]),
        (&[("half", "0")], "ada", 0, &[20, 10, 6, 0]),
        (&[], "ada", GameStatus::Over.into(), &[20]),
        (&[("half", "")], "", 0, &[]),
        (&[], "ad", 0, &[]),
    ] {
        let mut request = with!(ListGamesRequest {
            page_size: 2,
            labels: labels(pairs),
            user_id: user_id.into(),
            status
        });
        let mut found = Vec::new();
        loop {
            let page = server.games().list_games(request.clone()).await.ok_reply();
            assert!(
                page.games.iter().all(|game| game.labels.len() == 2 && game.players.is_empty())
            );
            found.extend(
                page.games
                    .iter()
                    .map(|game| ids.iter().position(|id| *id == game.game_id).unwrap()),
            );
            request.page_token = page.next_page_token;
            if request.page_token.is_empty() {
                break;
            }
            let other = ListGamesRequest { user_id: "cy".into(), ..request.clone() };
            server.listed(other).await.invalid(&["page_token"]);
        }
        assert_eq!(found, expected, "{pairs:?} {user_id}");
    }
}

#[tokio::test]
async fn snake_has_its_own_labels_and_user_and_keeps_them() {
    let mut server = Harness::new().await;
    let (labels, user_id) =
        (labels(&[("cup", "'; DROP TABLE games; -- 🐍")]), "ada@example.com".to_owned());
    let request = with!(CreateSnakeGameRequest {
        labels: labels.clone(),
        user_id: user_id.clone(),
        player_name: "Ada".into()
    });
    let created = server.arcade().create_snake_game(request).await.ok_reply();
    server
        .create(with!(CreateGameRequest { labels: labels.clone(), players: vec![user(&user_id)] }))
        .await;
    server.create_snake(SnakeSettings::default()).await;
    server.crash(Duration::ZERO).await;
    assert_eq!(Some(server.snake(&created.game_id).await), created.game);
    for filter in [
        with!(ListSnakeGamesRequest { labels: labels.clone() }),
        with!(ListSnakeGamesRequest { user_id: user_id.clone() }),
    ] {
        let [game] =
            server.arcade().list_snake_games(filter).await.ok_reply().games.try_into().unwrap();
        assert_eq!(
            (&game.game_id, &game.labels, &game.user_id, &*game.player_name),
            (&created.game_id, &labels, &user_id, "Ada")
        );
    }
}

#[tokio::test]
async fn a_page_of_players_stays_under_a_mebibyte_and_one_without_is_whole() {
    let server = Harness::new().await;
    let player = |n| {
        with!(NewPlayer {
            name: "🐍".repeat(64),
            user_id: format!("{n:0128}"),
            piece: format!("{}{n}", "🐍".repeat(13))
        })
    };
    let mut ids = Vec::new();
    for _ in 0..20 {
        ids.insert(
            0,
            server
                .create(with!(CreateGameRequest { players: (0..256).map(player).collect() }))
                .await,
        );
    }
    assert_eq!(server.listed(ListGamesRequest::default()).await.unwrap(), ids);
    let (mut request, mut found) = (with!(ListGamesRequest { with_players: true }), Vec::new());
    while found.is_empty() || !request.page_token.is_empty() {
        let page = server.games().list_games(request.clone()).await.ok_reply();
        assert!(
            page.encoded_len() < 1 << 20 && page.games.iter().all(|game| game.players.len() == 256)
        );
        found.extend(page.games.into_iter().map(|game| game.game_id));
        request.page_token = page.next_page_token;
    }
    assert_eq!(found, ids);
}

#[tokio::test]
async fn a_listed_player_has_a_position_only_at_the_end_but_leaves_at_once() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1, 2, 3])).await;
    let listed = async || {
        let mut page = server
            .games()
            .list_games(with!(ListGamesRequest { with_players: true }))
            .await
            .ok_reply();
        page.games
            .remove(0)
            .players
            .iter()
            .map(|player| (player.position, player.left))
            .collect::<Vec<_>>()
    };
    let reached = server.turn(&id, 1).await.r#move.unwrap().to_cell;
    server.leave(&id, 3).await.unwrap();
    assert_eq!(listed().await, [(0, false), (0, false), (0, true)]);
    server.cancel(&id).await.unwrap();
    assert_eq!(listed().await, [(reached, false), (0, false), (0, true)]);
}

#[tokio::test]
async fn a_user_has_one_seat_in_a_game_and_is_told_where() {
    let server = Harness::new().await;
    let id =
        server.create(with!(CreateGameRequest { players: vec![user("ada")], open_seats: 2 })).await;
    let status = server.join(&id, user("ada")).await.failed(Code::AlreadyExists, "ALREADY_SEATED");
    let metadata = status.get_details_error_info().unwrap().metadata;
    assert_eq!([&metadata["user_id"], &metadata["game_id"]], ["ada", &id]);
    server.leave(&id, 1).await.unwrap();
    assert_eq!(server.join(&id, user("ada")).await.unwrap().player.unwrap().user_id, "ada");
}

#[tokio::test]
async fn bad_labels_leaderboards_and_user_ids_are_refused_by_field() {
    let server = Harness::new().await;
    let many: std::collections::BTreeMap<_, _> =
        (0..17).map(|n| (n.to_string(), String::new())).collect();
    let (long_key, long_value) = ("k".repeat(64), "é".repeat(129));
    for (labels, field) in [
        (labels(&[("", "")]), "labels"),
        (labels(&[("Cup\n", "")]), "labels"),
        (labels(&[(&long_key, "")]), "labels"),
        (labels(&[("cup", &long_value)]), "labels[\"cup\"]"),
        (labels(&[("cup", "\u{1b}[2J")]), "labels[\"cup\"]"),
        (many, "labels"),
    ] {
        let message = server
            .games()
            .create_game(CreateGameRequest { labels: labels.clone(), ..seeded(&[1]) })
            .await
            .invalid(&[field]);
        assert!(!message.contains(char::is_control), "{message:?}");
        server
            .arcade()
            .create_snake_game(with!(CreateSnakeGameRequest { labels: labels.clone() }))
            .await
            .invalid(&[field]);
        server.listed(with!(ListGamesRequest { labels })).await.invalid(&[field]);
    }
    let players = vec![
        user("ada"),
        user("ada"),
        NewPlayer { bot: true, ..user("bo") },
        with!(NewPlayer { user_id: "é".repeat(65) }),
    ];
    let leaderboards = ["wins", "wins", "no!"].map(String::from).into();
    server.games().create_game(with!(CreateGameRequest { players, leaderboards })).await.invalid(
        &[
            "leaderboards[1]",
            "leaderboards[2]",
            "players[1].user_id",
            "players[2].user_id",
            "players[3].user_id",
        ],
    );
    server.listed(with!(ListGamesRequest { user_id: "a\0".into() })).await.invalid(&["user_id"]);
    let snake = with!(CreateSnakeGameRequest {
        leaderboards: vec!["best".into()],
        player_name: "\n".into()
    });
    server.arcade().create_snake_game(snake).await.invalid(&["user_id", "player_name"]);

    let most = (0..16).map(|n| (format!("{n:063}"), "é".repeat(128))).collect();
    server
        .create(with!(CreateGameRequest { labels: most, players: vec![user(&"é".repeat(64))] }))
        .await;
}
