//! `snakepit leaderboard`.

use snakepit::v1;

use crate::support::{Outcome, Server, ada_and_grace, cells, json_lines};
use crate::terminal::Terminal;

fn rows(table: &str) -> Vec<String> {
    cells(table).iter().map(|row| row[..5].join(" ")).collect()
}

#[tokio::test]
async fn wins_are_ranked_and_a_user_below_the_limit_is_added() {
    let server = Server::start("");
    let weekly =
        v1::CreateGameRequest { leaderboards: vec!["weekly".into()], ..Default::default() };
    for users in [["bo", "ada"], ["ada", "cy"], ["ada", "bo"]] {
        server.won_by(users, weekly.clone()).await;
    }
    let all = ["RANK WINS GAMES NAME USER", "1 2 3 ADA ada", "2 1 2 BO bo", "3 0 1 CY cy"];
    assert_eq!(rows(&server.command("leaderboard weekly --user bo").succeeds()), all);

    let (table, remark) = server.command("leaderboard weekly --limit 1 --user cy").remarks();
    assert_eq!(rows(&table), [all[0], all[1], all[3]]);
    assert!(remark.contains("--all"), "{remark}");
    let (lines, _) = server.command("leaderboard weekly --json --limit 2 --user ada").remarks();
    assert_eq!(
        Vec::from_iter(json_lines(&lines).iter().map(|it| it["userId"].clone())),
        ["ada", "bo"]
    );

    assert_eq!(
        server.command("leaderboard weekly --user di").remarks().1,
        "The user di has no entry\n"
    );
    assert!(server.command("leaderboard week:1").fails().contains("name"));
}

fn counting_for(names: &[&str]) -> v1::CreateGameRequest {
    let leaderboards = names.iter().map(|&name| name.to_owned()).collect();
    v1::CreateGameRequest { leaderboards, ..Default::default() }
}

#[tokio::test]
async fn with_no_name_the_leaderboards_are_listed() {
    let server = Server::start("");
    assert_eq!(
        server.command("leaderboard").remarks(),
        (String::new(), "No leaderboards\n".into())
    );
    server.won_by(["ada", "bo"], counting_for(&["b", "a", "c"])).await;
    server.won_by(["cy", "bo"], counting_for(&["d"])).await;
    let (leaderboards, user_id) = (vec!["a".to_owned()], "cy".to_owned());
    let snake = v1::CreateSnakeGameRequest { leaderboards, user_id, ..Default::default() };
    server.tick_snake(&server.create_snake_like(snake).await, 10_000).await;

    for (flags, listed, has_more) in [
        ("", "ladders a, ladders b, ladders c, ladders d, snake a", false),
        ("--limit 2", "ladders a, ladders b", true),
        // Pages of 2 lead up to these.
        ("--limit 1 --kind Snake", "snake a", false),
        ("--limit 1 --user cy", "ladders d", true),
        ("--user cy", "ladders d, snake a", false),
    ] {
        let (table, remark) = server.command(&format!("leaderboard {flags}")).remarks();
        let rows = Vec::from_iter(cells(&table).iter().map(|row| row.join(" ")));
        assert_eq!(rows.join(", "), format!("KIND NAME, {listed}"), "{flags}");
        assert_eq!(remark.contains("--all"), has_more, "{flags}");
    }
    assert_eq!(
        server.command("leaderboard --kind snake --json").succeeds(),
        "{\"kind\":\"LEADERBOARD_KIND_SNAKE_SCORE\",\"name\":\"a\"}\n"
    );
}

#[tokio::test]
async fn namesakes_and_the_nameless_are_told_apart() {
    let server = Server::start("");
    let mut game = v1::CreateGameRequest { cell_count: 6, ..ada_and_grace(false) };
    game.leaderboards = vec!["weekly".to_owned()];
    game.players =
        Vec::from_iter([("Ada", "u1"), ("Ada", "u2"), ("", "u3"), ("", "u4")].map(|(name, id)| {
            v1::NewPlayer { name: name.into(), user_id: id.into(), ..Default::default() }
        }));
    server.roll(&server.create(game).await, 1).await;
    assert_eq!(
        rows(&server.command("leaderboard weekly").succeeds())[1..],
        ["1 1 1 Ada u1", "2 0 1 Ada u2", "3 0 1 (no name) u3", "4 0 1 (no name) u4"]
    );
}

#[tokio::test]
async fn capitals_in_a_name_do_not_matter() {
    let server = Server::start("");
    server.won_by(["ada", "bo"], counting_for(&["2026-w53"])).await;
    assert_eq!(rows(&server.command("leaderboard 2026-W53").succeeds()).len(), 3);

    server.write("cup.json", r#"{"leaderboards": ["2026-W53"]}"#);
    server.command("analyze cup.json").succeeds();
    let quick =
        |flags| Terminal::run(server.command(&format!("play --quick --board cup.json {flags}")));
    let mut ada = quick("--name Ada --pool EU-West");
    ada.sees("Ada is here");
    let _grace = quick("--name Grace --pool eu-west");
    ada.sees("Grace is here");
    assert_eq!(server.game(&server.game_ids().await[0]).await.leaderboards, ["2026-w53"]);
}

#[tokio::test]
async fn snake_has_leaderboards_of_its_own() {
    let server = Server::start("");
    let request = v1::CreateSnakeGameRequest {
        leaderboards: vec!["weekly".to_owned()],
        user_id: "ada".to_owned(),
        player_name: "Ada".to_owned(),
        ..Default::default()
    };
    server.tick_snake(&server.create_snake_like(request).await, 10_000).await;
    assert_eq!(
        rows(&server.command("leaderboard weekly --kind snake").succeeds()),
        ["RANK SCORE GAMES NAME USER", "1 150 1 Ada ada"]
    );
    let (table, remark) = server.command("leaderboard weekly").remarks();
    assert!(table.is_empty() && remark.contains("--kind snake"), "{remark}");
}
