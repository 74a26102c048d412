//! `snakepit verify`, on true histories and on doctored ones.

use serde_json::Value;

use crate::support::{Outcome, Server, ada_and_grace};

#[tokio::test]
async fn a_true_history_passes_and_each_doctored_one_fails() {
    let server = Server::start("");
    let id = server.create(ada_and_grace(true)).await;
    let history = server.command(&format!("watch --json {id}")).succeeds();
    let rolls = history.matches("\"moved\"").count();
    let verdict = server.command(&format!("verify {id}")).succeeds();
    assert!(
        verdict.contains(&format!("gives {rolls} rolls")) && verdict.contains("chose the seed")
    );
    server.write("true.jsonl", &history);
    assert_eq!(server.command("verify --history true.jsonl").succeeds(), verdict);

    fn other_die(event: &mut Value) {
        event["moved"]["die"] = (event["moved"]["die"].as_i64().unwrap() % 6 + 1).into();
    }
    type Doctor = fn(&mut Vec<Value>);
    let doctors: [(Doctor, &str); 8] = [
        (|events| other_die(&mut events[5]), "roll 5 (event 6) shows"),
        (|events| other_die(events.last_mut().unwrap()), &format!("roll {rolls} ")),
        (|events| events.last_mut().unwrap()["outcome"]["seed"] = "x".into(), "the seed hashes to"),
        (|events| events[0]["created"]["randomness"]["commitment"] = "00".into(), "commitment 00"),
        (|events| drop(events.remove(3)), "event 5 stands where 4 should"),
        (|events| drop(events.pop()), "stops before the game's end"),
        (|events| events.push(events[1].clone()), "after the game's end"),
        (|events| events[2] = "text".into(), "line 3 is not an event"),
    ];
    for (doctor, fault) in doctors {
        let mut events = history.lines().map(|line| line.parse().unwrap()).collect();
        doctor(&mut events);
        server
            .write("doctored.jsonl", String::from_iter(events.iter().map(|it| format!("{it}\n"))));
        let said = server.command("verify --history doctored.jsonl").fails();
        assert!(said.contains(fault), "{said}");
    }

    let noted = "a047a33d970b2bb388e3cf48f814843c6aef1b53e24e7850fe92542158b051dd";
    server.command(&format!("verify {id} --commitment {noted}")).succeeds();
    let other = noted.replace('a', "b");
    assert!(
        server.command(&format!("verify {id} --commitment {other}")).fails().contains("mismatch")
    );
}

#[tokio::test]
async fn a_game_in_play_cannot_be_verified() {
    let server = Server::start("");
    let id = server.create(ada_and_grace(false)).await;
    assert!(server.command(&format!("verify {id}")).fails().contains("not over"));
}

#[tokio::test]
async fn snake_is_verified_by_playing_it_again() {
    let server = Server::start("");
    let id = server.create_snake().await;
    assert!(server.command(&format!("verify {id}")).fails().contains("not over"));
    server.tick_snake(&id, 10_000).await;
    assert!(server.command(&format!("verify {id}")).succeeds().contains("a score of 150"));
    assert!(server.command(&format!("verify {id} --commitment 00")).fails().contains("mismatch"));
}
