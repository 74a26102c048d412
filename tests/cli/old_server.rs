//! The subcommands against a server that is older than they are.

use std::net::SocketAddr;

use tonic::Status;
use tonic_health::ServingStatus;
use tower::ServiceExt;

use crate::relay::relay;
use crate::support::{Outcome, Server, labelled, snakepit};
use crate::terminal::Terminal;

/// A relay to `server` that lacks some methods, and whose health check knows only `services`.
async fn older(server: &Server, services: &[&str]) -> SocketAddr {
    let (reporter, health) = tonic_health::server::health_reporter();
    for name in services {
        reporter.set_service_status(format!("snakepit.v1.{name}"), ServingStatus::Serving).await;
    }
    relay(server, move |method, request, channel| {
        let health = health.clone();
        async move {
            match method.as_str() {
                "Check" => Ok(health.oneshot(request).await.unwrap()),
                "DeleteGame" | "EndGame" | "AskQuestion" | "BanUser" | "UnbanUser"
                | "ForgetUser" | "ListLeaderboards" => Ok(Status::unimplemented("").into_http()),
                _ => channel.oneshot(request).await,
            }
        }
    })
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_would_ignore_filters_and_rules_is_refused_before_any_call() {
    let server = Server::start("");
    let id = server.create(labelled(&[("cup", "spring")])).await;
    let address = older(&server, &["GameService", "ArcadeService"]).await;
    let old = |words: &str| snakepit(&format!("{words} --server {address}"));
    for words in [
        "list --kind ladders --label cup=spring",
        "list --kind ladders --user ada",
        "analyze",
        "feed",
        "leaderboard weekly",
        &format!("verify {id}"),
        &format!("delete {id}"),
    ] {
        let said = old(words).fails();
        assert!(said.contains("too old"), "{words}: {said}");
    }
    for words in ["play --name Ada", "play --quick", "snake"] {
        assert!(Terminal::run(old(words)).exits_with(1).contains("too old"), "{words}");
    }
    assert_eq!(server.game_ids().await, [id]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_missing_method_fails_only_the_command_that_needs_it() {
    let server = Server::start("");
    let id = server.create(labelled(&[])).await;
    let address = older(&server, &["FeedService"]).await;
    let old = |words: &str| snakepit(&format!("{words} --server {address}"));
    for words in [
        &format!("delete {id}"),
        "user ban ada",
        "user unban ada",
        "user forget ada",
        "leaderboard",
    ] {
        assert!(old(words).fails().contains("too old"), "{words}");
    }
    assert!(old("list").succeeds().contains(&id));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_would_ignore_a_rule_or_a_random_board_is_refused_only_for_those() {
    let server = Server::start("");
    server.write("dice.json", r#"{"rules": {"dice": 2}}"#);
    server.write("away.json", r#"{"rules": {"presence": {}}}"#);
    let address = older(&server, &["FeedService"]).await;
    let old = |words: &str| server.command(&format!("{words} --server {address}"));
    assert!(old("analyze dice.json").fails().contains("too old"));
    for words in [
        "play --random",
        "play --board dice.json",
        "play --quick --random",
        "play --board away.json",
    ] {
        assert!(Terminal::run(old(words)).exits_with(1).contains("too old"), "{words}");
    }
    assert!(server.game_ids().await.is_empty());
    old("analyze").succeeds();
    for words in ["play", "play --open-seats 1", "play --quick"] {
        Terminal::run(old(words)).sees("q quit");
    }
}
