//! `snakepit user`.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

use serde_json::json;
use snakepit::v1;
use tokio::sync::Notify;
use tonic::Status;
use tower::ServiceExt;

use super::token_of;
use crate::relay::relay;
use crate::support::{DEADLINE, KEY, Lines, Outcome, Process, Server, json_lines, snakepit};

/// A server on which Ada has beaten Bo, in a game that counts.
async fn after_a_win() -> (Server, String) {
    let server = Server::start("");
    let weekly =
        v1::CreateGameRequest { leaderboards: vec!["weekly".into()], ..Default::default() };
    let id = server.won_by(["ada", "bo"], weekly).await;
    (server, id)
}

#[tokio::test]
async fn a_ban_stops_a_token_until_it_is_lifted_and_keeps_the_entries() {
    let (server, _) = after_a_win().await;
    let mut list = server.command(&format!("list --token {}", token_of(&server, "Ada").await));
    assert_eq!(
        server.command("user ban ada").remarks().0,
        "The user ada is banned for ever, and is out of every unfinished game.\n"
    );
    assert_eq!(list.fails(), "snakepit: the user \"ada\" is banned\n");
    assert!(server.command("leaderboard weekly").succeeds().contains("ADA"));
    assert_eq!(server.command("user unban ada").succeeds(), "The user ada is not banned now.\n");
    list.succeeds();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ban_for_a_time_says_when_it_ends_and_ends_by_itself() {
    let (server, _) = after_a_win().await;
    let mut list = server.command(&format!("list --token {}", token_of(&server, "Ada").await));
    let (week, before) = (Duration::from_hours(7 * 24), SystemTime::now());
    let said = json_lines(&server.command("user ban ada --for 7d --json").remarks().0).remove(0);
    let end: prost_types::Timestamp = said["endTime"].as_str().unwrap().parse().unwrap();
    let began = SystemTime::try_from(end).unwrap() - week;
    assert!(before < began + Duration::from_secs(1) && began <= SystemTime::now(), "{said}");
    assert!(list.fails().contains("banned"));

    assert!(server.command("user ban ada --for 2s").remarks().0.contains("is banned until 20"));
    let give_up = SystemTime::now() + DEADLINE;
    while !list.output().unwrap().status.success() {
        assert!(SystemTime::now() < give_up, "the ban does not end");
    }
}

#[tokio::test]
async fn forgetting_takes_the_user_out_of_all_output_and_keeps_the_game() {
    let (server, id) = after_a_win().await;
    let token = token_of(&server, "Ada").await;
    let (said, _) = server.command("user forget ada").remarks();
    assert!(said.starts_with("The user ada is forgotten"), "{said}");
    for words in ["list", "feed --limit 2", "leaderboard weekly", &format!("watch {id}")] {
        let shown = server.command(&format!("{words} --json")).succeeds();
        assert!(shown.contains("\"BO\"") && !shown.to_lowercase().contains("\"ada\""), "{shown}");
    }
    assert!(server.command("list").succeeds().contains("Player 1, BO (bo)"));
    let said = server.command(&format!("list --token {token}")).fails();
    assert!(said.contains("forgotten"), "{said}");
}

#[tokio::test]
async fn an_id_that_no_game_has_is_pointed_out() {
    let (server, _) = after_a_win().await;
    let snake = v1::CreateSnakeGameRequest { user_id: "cy".into(), ..Default::default() };
    server.create_snake_like(snake).await;
    for how in ["ban", "unban", "forget"] {
        for (id, is_known) in [("ada", true), ("cy", true), ("Bo", false)] {
            let (_, remarks) = server.command(&format!("user {how} {id}")).remarks();
            assert_eq!(remarks.contains("check the id"), !is_known, "{how} {id}: {remarks}");
        }
    }
    assert_eq!(
        json_lines(&server.command("user forget ada --json").remarks().0),
        [json!({"userId": "ada", "forgotten": true, "hadGames": false})]
    );
}

#[test]
fn bad_input_and_a_missing_key_are_refused_by_their_cause() {
    for (time, advice) in [("7", "unit"), ("0s", "above 0"), ("9999years", "leave out --for")] {
        let said = snakepit(&format!("user ban ada --for {time}")).is_misused();
        assert!(said.contains(advice), "{said}");
    }
    let server = Server::start(&format!("--api-key {KEY}"));
    for how in ["ban", "unban", "forget"] {
        assert!(server.command(&format!("user {how}")).arg("").is_misused().contains("<ID>"));
        assert!(server.command(&format!("user {how} ada")).fails().contains("--token"));
        let said = server.command(&format!("user {how} --token {KEY}")).arg("a\x1b[2J").fails();
        assert!(said.contains("user_id") && !said.contains('\x1b'), "{said}");
    }
    assert!(snakepit("delete --help").succeeds().contains("snakepit user forget"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_passing_failure_is_retried_and_a_lasting_one_asks_for_a_repeat() {
    let (server, _) = after_a_win().await;
    let failures = Arc::new(AtomicU32::new(0));
    let left = Arc::clone(&failures);
    let address = relay(&server, move |method, request, channel| {
        let take = || left.fetch_update(Ordering::SeqCst, Ordering::SeqCst, |it| it.checked_sub(1));
        let fails = method.ends_with("User") && take().is_ok();
        async move {
            match fails {
                true => Ok(Status::unavailable("the store is away").into_http()),
                false => channel.oneshot(request).await,
            }
        }
    });
    let relayed = |words: &str| snakepit(&format!("user {words} ada --server {address}"));
    failures.store(u32::MAX, Ordering::SeqCst);
    for how in ["ban", "forget"] {
        let said = relayed(how).args(["--retry-for", "1s"]).output().unwrap();
        let (code, said) = (said.status.code(), String::from_utf8(said.stderr).unwrap());
        assert!(code == Some(1) && said.contains("the store is away; part may be done"), "{said}");
    }
    for how in ["ban", "unban", "forget"] {
        failures.store(2, Ordering::SeqCst);
        relayed(how).remarks();
        assert_eq!(failures.load(Ordering::SeqCst), 0);
    }
    assert!(!server.command("list").succeeds().contains("ADA"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_forget_may_take_longer_than_calls_are_retried_for() {
    let (server, _) = after_a_win().await;
    let gate = Arc::new(Notify::new());
    let opened = Arc::clone(&gate);
    let address = relay(&server, move |method, request, channel| {
        let opened = Arc::clone(&opened);
        async move {
            if method == "ForgetUser" {
                opened.notified().await;
            }
            channel.oneshot(request).await
        }
    });
    // The remark comes only after 2 seconds.
    let mut forget = snakepit(&format!("user forget ada --server {address} --retry-for 1500ms"));
    let mut process = Process(forget.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut remarks = Lines::read(process.0.stderr.take().unwrap(), process);
    assert!(remarks.next().unwrap().starts_with("Still waiting"));
    gate.notify_one();
    assert!(remarks.process.status().success());
    assert!(!server.command("list").succeeds().contains("ADA"));
}
