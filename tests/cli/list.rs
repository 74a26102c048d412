//! `snakepit list` and `snakepit delete`.

use futures_util::future::join_all;
use serde_json::json;
use snakepit::v1;

use crate::support::{Outcome, Server, cells, json_lines, labelled, snakepit};

fn ids(server: &Server, flags: &str) -> Vec<String> {
    let games = json_lines(&server.command(&format!("list --json {flags}")).remarks().0);
    games.iter().map(|game| game["gameId"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn both_kinds_are_listed_newest_first_and_each_filter_narrows_them() {
    let server = Server::start("");
    assert_eq!(server.command("list").remarks(), (String::new(), "No games\n".to_owned()));
    let spring = labelled(&[("cup", "spring"), ("round", "a=1")]);
    let won = &server.won_by(["ada", "bo"], spring.clone()).await;
    let snake = v1::CreateSnakeGameRequest {
        labels: spring.labels,
        user_id: "ada".to_owned(),
        ..Default::default()
    };
    let snake = &server.create_snake_like(snake).await;
    let waiting = &server
        .create(v1::CreateGameRequest { open_seats: 1, ..labelled(&[("cup", "fall")]) })
        .await;

    let table = server.command("list").succeeds();
    let rows = cells(&table).into_iter().map(|row| [&row[..2], &row[3..]].concat().join("|"));
    assert_eq!(
        Vec::from_iter(rows),
        [
            "ID|GAME|STATUS|PLAYERS|LABELS".to_owned(),
            format!("{waiting}|ladders|waiting, 1 open seat|Ada, Grace|cup=fall"),
            format!("{snake}|snake|ready|(ada)|cup=spring, round=a=1"),
            format!("{won}|ladders|over, ADA won|ADA (ada), BO (bo)|cup=spring, round=a=1"),
        ]
    );
    assert!(table.lines().skip(1).all(|line| line.find("cup=") == table.find("LABELS")));
    let games = json_lines(&server.command("list --json").succeeds());
    assert_eq!(games[1]["snake"]["userId"], "ada");
    assert_eq!(games[2]["ladders"]["players"][1]["userId"], "bo");

    for (flags, wanted) in [
        ("--kind ladders", vec![waiting, won]),
        ("--kind snake", vec![snake]),
        ("--status over", vec![won]),
        ("--status WAITING", vec![waiting]),
        ("--status ready", vec![snake]),
        ("--label cup=spring --label round=a=1", vec![snake, won]),
        ("--label cup=fall --label round=a=1", vec![]),
        ("--user ada", vec![snake, won]),
        ("--user bo", vec![won]),
    ] {
        assert_eq!(Vec::from_iter(&ids(&server, flags)), wanted, "{flags}");
    }
}

#[tokio::test]
async fn a_list_of_several_pages_has_each_game_once_and_a_cut_one_says_so() {
    let server = Server::start("--store memory");
    let games = server.ladders().await;
    for _ in 0..11 {
        let create = async |_| games.clone().create_game(labelled(&[])).await.unwrap();
        join_all((0..100).map(create)).await;
        server.create_snake().await;
    }
    let mut all = ids(&server, "--all");
    assert_eq!(ids(&server, "--limit 1050"), all[..1_050]);
    assert_eq!(server.command("list --all").succeeds().lines().count(), 1_112);
    let (table, remark) = server.command("list").remarks();
    assert!(table.lines().count() == 51 && remark.contains("--all"), "{remark}");
    assert_eq!(server.command("list --kind snake --limit 11").succeeds().lines().count(), 12);
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 1_111);
}

#[tokio::test]
async fn names_labels_and_user_ids_stay_text_in_every_table() {
    let server = Server::start("");
    let text = "\u{202e}a\u{2028}\u{2069}";
    let request = v1::CreateGameRequest {
        leaderboards: vec!["weekly".to_owned()],
        ..labelled(&[("note", text)])
    };
    server.won_by([text, "bo"], request).await;
    for words in ["list", "feed --change ended --limit 1", "leaderboard weekly"] {
        for format in ["", "--json"] {
            let output = server.command(&format!("{words} {format}")).succeeds();
            assert!(output.is_ascii() && output.contains(r"\u202ea\u2028\u2069"), "{output}");
        }
    }
}

#[test]
fn a_filter_that_cannot_be_meant_is_refused_with_its_cause() {
    let server = Server::start("--guests");
    assert!(server.command("list").fails().contains("--token"));
    let server = Server::start("");
    assert!(server.command("list --label Cup=x").fails().contains("labels"));
    assert!(server.command("list --label a=1 --label a=2").fails().contains("given twice"));
    assert!(server.command("list --kind snake --status waiting").fails().contains("--status"));
    assert!(snakepit("list --label cup").is_misused().contains("cup=spring"));
    assert!(snakepit("list --user=").is_misused().contains("--user"));
    assert!(snakepit("list --limit 0").is_misused().contains("--limit"));
}

#[tokio::test]
async fn delete_erases_either_kind_and_names_an_id_that_it_did_not_find() {
    let server = Server::start("");
    let kept = server.create(labelled(&[])).await;
    let (game, snake) = (server.create(labelled(&[])).await, server.create_snake().await);
    let table = server.command(&format!("delete {game} typo")).succeeds();
    assert_eq!(cells(&table), [["RESULT", "ID"], ["deleted", &game], ["not found", "typo"]]);
    assert_eq!(
        json_lines(&server.command(&format!("delete --json {snake} {game}")).succeeds()),
        [json!({"gameId": snake, "deleted": true}), json!({"gameId": game, "deleted": false})]
    );
    assert_eq!(ids(&server, ""), [kept]);
}
