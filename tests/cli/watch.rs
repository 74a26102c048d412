//! `snakepit watch`.

use std::process::Stdio;

use serde_json::Value;
use snakepit::v1;

use crate::support::{Lines, Outcome, Process, Server, ada_and_grace};

#[tokio::test]
async fn a_game_is_told_from_its_start_to_its_winner() {
    let server = Server::start("");
    let id = server.create(ada_and_grace(true)).await;
    let output = server.command(&format!("watch {id}")).succeeds();
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(Vec::from_iter(lines[..3].iter().map(|line| &line[22..])), OPENING);

    let request = v1::GetGameRequest { game_id: id };
    let game = server.ladders().await.get_game(request).await.unwrap().into_inner().game.unwrap();
    let winner = game.players.iter().find(|player| player.position == 100).unwrap();
    assert_eq!(lines.len(), game.rolls as usize + 2);
    let ended = prost_types::Timestamp { nanos: 0, ..game.update_time.unwrap() };
    assert_eq!(lines.last().unwrap(), &format!("{ended}           {} (bot) wins", winner.name));
}

#[tokio::test]
async fn a_closed_cell_is_not_said_to_stop_its_snake_or_ladder() {
    let server = Server::start("");
    let game_id = server.create(ada_and_grace(false)).await;
    let mut games = server.ladders().await;
    for cell in [4, 5, 16] {
        let (game_id, capacity) = (game_id.clone(), Some(0));
        let request = v1::SetCellCapacityRequest { game_id, cell, capacity, ..Default::default() };
        games.set_cell_capacity(request).await.unwrap();
    }
    let request = v1::CancelGameRequest { game_id: game_id.clone(), ..Default::default() };
    games.cancel_game(request).await.unwrap();
    let output = server.command(&format!("watch {game_id}")).succeeds();
    for words in ["4 is closed, but its ladder", "5 is closed  [", "16 is closed, but its snake"] {
        assert!(output.contains(words), "{output}");
    }
}

const OPENING: [&str; 3] = [
    "trusted  A game of 100 cells, in turns: Ada (bot), Grace (bot)  [waiting for Ada (bot)]",
    "server   Ada (bot) rolls 6: 0 to 6  [waiting for Grace (bot)]",
    "server   Grace (bot) rolls 1: 0 to 1, up a ladder to 38  [waiting for Ada (bot)]",
];

#[tokio::test]
async fn json_has_every_event_once_though_the_server_is_killed() {
    let mut server = Server::start("");
    let id = server.create(ada_and_grace(false)).await;
    let mut watcher = Lines::of(&mut server.command(&format!("watch --json {id}")));
    let mut events = vec![watcher.next().unwrap()];
    for (roll, player) in [1, 2].into_iter().cycle().enumerate() {
        if roll == 3 {
            events.extend(watcher.by_ref().take(3));
            server.kill();
            server.revive();
        }
        if server.roll(&id, player).await.outcome.is_some() {
            break;
        }
    }
    events.extend(watcher.by_ref());
    assert!(watcher.process.status().success());

    let events: Vec<Value> = events.iter().map(|line| line.parse().unwrap()).collect();
    assert!(events.iter().zip(1..).all(|(event, sequence)| event["sequence"] == sequence));
    assert_eq!(events[0]["created"]["board"]["ladders"]["80"], 100);
    assert_eq!(events[0]["created"]["rules"]["botDelay"], "0s");
    assert!(events[0]["time"].as_str().unwrap().ends_with('Z'));
    assert_eq!(events.last().unwrap()["outcome"]["reason"], "END_REASON_FINISHED");
}

#[tokio::test]
async fn text_from_the_server_never_commands_the_terminal() {
    let server = Server::start("");
    let mut request = ada_and_grace(true);
    request.seed = "\x1b]0;x\x07\u{9b}2J".to_owned();
    request.players[0].name = "\u{202e}Ada".to_owned();
    let id = server.create(request.clone()).await;
    for words in ["watch", "verify", "watch --json"] {
        let output = server.command(&format!("{words} {id}")).succeeds();
        assert!(!output.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{output:?}");
        if words.ends_with("json") {
            let last: Value = output.lines().last().unwrap().parse().unwrap();
            assert_eq!(last["outcome"]["seed"], request.seed);
        }
    }
}

#[tokio::test]
async fn snake_is_followed_live_across_a_restart_and_replayed_afterwards() {
    let mut server = Server::start("");
    let id = server.create_snake().await;
    let mut watcher = Lines::of(&mut server.command(&format!("watch {id}")));
    assert_eq!(watcher.next().unwrap(), "Ready at tick 0: score 0, length 1");
    server.kill();
    server.revive();
    server.tick_snake(&id, 10_000).await;
    let ending = watcher.by_ref().last().unwrap();
    assert!(ending.starts_with("The snake fills the board and wins"), "{ending}");
    assert!(watcher.process.status().success());

    let replay = server.command(&format!("watch {id}")).succeeds();
    // The fifteenth meal fills the board, and is told as the ending.
    assert_eq!(replay.matches("Eats apple").count(), 14, "{replay}");
    assert_eq!(replay.lines().last().unwrap(), ending);
    let replay = server.command(&format!("watch --json {id}")).succeeds();
    let updates: Vec<Value> = replay.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(updates[0]["snapshot"]["gameId"], id);
    assert_eq!(updates[1]["step"]["tick"], 1);
    assert_eq!(updates.last().unwrap()["snapshot"]["end"], "SNAKE_END_BOARD_FULL");
}

#[tokio::test]
async fn a_stream_that_stays_silent_is_reported_as_lost_and_is_opened_again() {
    let server = Server::start("");
    let id = server.create(ada_and_grace(false)).await;
    // The server's heartbeats are 5 seconds apart.
    let mut watch = server.command(&format!("watch {id} --max-silence 500ms"));
    let mut watcher = Process(watch.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let remarks = Lines::read(watcher.0.stderr.take().unwrap(), watcher);
    assert_eq!(
        Vec::from_iter(remarks.take(2)),
        ["Lost the server; trying again", "Connected again"]
    );
}

#[test]
fn a_missing_game_or_server_gets_one_line() {
    let mut server = Server::start("");
    assert!(server.command("watch nope").fails().contains("no game with the id nope"));
    server.kill();
    assert!(server.command("watch nope").fails().contains("start one with `snakepit serve`"));
}
