//! `snakepit leaderboard`.

use snakepit::v1;

use crate::support::{Outcome, Server, cells, json_lines};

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
    assert!(server.command("leaderboard Weekly").fails().contains("name"));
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
