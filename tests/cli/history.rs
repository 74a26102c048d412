//! Games' histories, and what `snakepit verify` makes of them.

use serde_json::Value;

use crate::support::{Outcome, Server, snakepit};

/// What `verify` says of these events, if it finds fault with them.
pub fn fault_in(events: &[Value]) -> Option<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, String::from_iter(events.iter().map(|it| format!("{it}\n")))).unwrap();
    let output = snakepit("verify --history").arg(file.path()).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{output:?}");
    (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
}

/// The history of a finished game, which must pass both from the server and from a file.
pub fn true_history(server: &Server, id: &str) -> Vec<Value> {
    let history = server.command(&format!("watch --json {id}")).succeeds();
    let events: Vec<Value> = history.lines().map(|line| line.parse().unwrap()).collect();
    server.command(&format!("verify {id}")).succeeds();
    assert_eq!(fault_in(&events), None);
    events
}

pub fn index_of(events: &[Value], kind: &str) -> usize {
    events.iter().position(|event| event.get(kind).is_some()).unwrap()
}
