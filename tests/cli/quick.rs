//! `snakepit play --quick`.

use rustix::process::Signal;
use snakepit::v1::EndReason;

use crate::support::{Outcome, Server, snakepit};
use crate::terminal::Terminal;

#[test]
fn two_guests_of_one_pool_meet_and_play() {
    let server = Server::start("--guests");
    server.write("short.json", r#"{"cell_count": 1, "rules": {"overshoot": "WIN"}}"#);
    let quick = |flags: &str| {
        Terminal::run(server.command(&format!("play --quick --board short.json {flags}")))
    };
    let mut elsewhere = quick("--name Alan --pool north");
    elsewhere.sees("Waiting for 1 more player");
    let mut ada = quick("--name Ada");
    assert!(!ada.sees("Waiting for 1 more player").text().contains("--game"));
    let mut grace = quick("--name Grace");
    ada.sees("Grace joins");
    grace.sees("Buzz! Press Space").press(" ").sees("Space rolls for Grace").press(" ");
    assert_eq!(ada.sees("Grace wins").press("q").exits_with(0).trim(), "Grace wins");
}

#[tokio::test]
async fn whoever_stops_waiting_gives_up_every_seat() {
    let server = Server::start("");
    for signal in [None, Some(Signal::TERM), Some(Signal::HUP)] {
        let mut party = Terminal::run(server.command("play --quick --name Ada --name Grace"));
        party.sees("Waiting for 1 more player");
        let said = match signal {
            None => party.press("q").exits_with(0),
            Some(signal) => party.signal(signal).exits_with(128 + signal.as_raw()),
        };
        assert_eq!(said.trim(), "You are no longer waiting for a game.");
        let game = server.game(&server.game_ids().await[0]).await;
        assert_eq!(game.outcome.unwrap().reason(), EndReason::Cancelled);
    }
    for id in server.game_ids().await {
        server.command(&format!("verify {id}")).succeeds();
    }
}

#[tokio::test]
async fn a_wait_that_runs_out_is_explained() {
    let server = Server::start("");
    server.write("brief.json", r#"{"members_only": true, "rules": {"lobby_timeout": "2s"}}"#);
    let mut terminal = Terminal::run(server.command("play --quick --board brief.json"));
    terminal
        .sees("The game is cancelled")
        .sees("Nobody else came in time")
        .press("q")
        .exits_with(0);
    server.command(&format!("verify {}", server.game_ids().await[0])).succeeds();
}

#[test]
fn what_strangers_cannot_share_is_refused_by_its_flag() {
    for flags in ["--bots 1", "--seed x", "--open-seats 0"] {
        let said = snakepit(&format!("play --quick {flags}")).fails();
        assert!(said.contains(flags.split(' ').next().unwrap()), "{said}");
    }
    assert!(snakepit("play --quick --game ID").is_misused().contains("--quick"));
    assert!(snakepit("play --pool north").is_misused().contains("--quick"));
}
