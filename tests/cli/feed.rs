//! `snakepit feed`.

use std::time::Instant;

use serde_json::Value;

use crate::support::{DEADLINE, Lines, Outcome, Server, cells, json_lines, labelled};

fn change(response: &Value) -> String {
    let [id, change] = ["gameId", "change"].map(|key| response["entry"][key].as_str().unwrap());
    format!("{id} {}", change.trim_start_matches("FEED_CHANGE_"))
}

#[tokio::test]
async fn every_entry_comes_once_though_the_server_is_killed() {
    let mut server = Server::start("");
    let mut feed = Lines::of(&mut server.command("feed --json --limit 9"));
    let mut id = server.won_by(["ada", "bo"], labelled(&[])).await;
    for crash in [true, true, false] {
        let seen = feed.by_ref().take(3).map(|line| change(&line.parse().unwrap()));
        assert_eq!(
            Vec::from_iter(seen),
            ["CREATED", "STARTED", "ENDED"].map(|it| format!("{id} {it}"))
        );
        if crash {
            server.kill();
            server.revive();
            id = server.won_by(["ada", "bo"], labelled(&[])).await;
        }
    }
    assert!(feed.process.status().success());
}

#[tokio::test]
async fn from_now_skips_the_past_once_and_not_again_after_a_crash() {
    let mut server = Server::start("");
    let past = server.create(labelled(&[])).await;
    let mut feed = Lines::of(&mut server.command("feed --json --from-now --change created"));
    // Nothing shows that the feed is open until it tells of a game.
    let mut newest = String::new();
    let give_up = Instant::now() + DEADLINE;
    while !feed.has_more() {
        assert!(Instant::now() < give_up, "the feed tells of no game");
        newest = server.create(labelled(&[])).await;
    }
    for line in feed.by_ref() {
        assert!(!line.contains(&past));
        if line.contains(&newest) {
            break;
        }
    }
    server.kill();
    server.revive();
    let id = server.create(labelled(&[])).await;
    assert!(feed.next().unwrap().contains(&id));
}

#[tokio::test]
async fn the_table_shows_cursors_to_go_on_from_and_the_filters_apply() {
    let server = Server::start("");
    let plain = server.won_by(["cy", "di"], labelled(&[])).await;
    let cup = server.won_by(["ada", "bo"], labelled(&[("cup", "spring")])).await;
    let snake = server.create_snake().await;
    server.command(&format!("delete {plain}")).succeeds();

    let table = server.command("feed --limit 5").succeeds();
    let rows = cells(&table);
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row[1..row.len() - 1].join("|"))),
        [
            "ID|GAME|CHANGE|STATUS|PLAYERS|LABELS".to_owned(),
            format!("{cup}|ladders|created|running|ADA (ada), BO (bo)|cup=spring"),
            format!("{cup}|ladders|started|running|ADA (ada), BO (bo)|cup=spring"),
            format!("{cup}|ladders|ended|over, ADA won|ADA (ada), BO (bo)|cup=spring"),
            format!("{snake}|snake|created|ready"),
            format!("{plain}|ladders|deleted"),
        ]
    );
    let changes = |flags: &str| {
        let output = server.command(&format!("feed --json --limit 2 {flags}")).succeeds();
        Vec::from_iter(json_lines(&output).iter().map(change))
    };
    assert_eq!(
        changes(&format!("--after {}", rows[2][7])),
        [format!("{cup} ENDED"), format!("{snake} CREATED")]
    );
    assert_eq!(
        changes("--change started,deleted"),
        [format!("{cup} STARTED"), format!("{plain} DELETED")]
    );
    assert_eq!(
        changes("--label cup=spring --change created,deleted"),
        [format!("{cup} CREATED"), format!("{plain} DELETED")]
    );
}

#[tokio::test]
async fn a_cursor_that_a_restore_has_undone_is_explained() {
    let (server, folder) = (Server::start(""), tempfile::tempdir().unwrap());
    let mut backup = server.command("backup");
    backup.arg(folder.path().join("snakepit-data")).remarks();
    server.create(labelled(&[])).await;
    let newest = json_lines(&server.command("feed --json --limit 1").succeeds()).remove(0);

    let restored = Server::start_in(folder, "");
    let said = restored.command("feed --after").arg(newest["cursor"].as_str().unwrap()).fails();
    assert!(said.contains("has expired") && said.contains("without --after"), "{said}");
    assert!(restored.command("feed --after nonsense").fails().contains("not a cursor"));
}
