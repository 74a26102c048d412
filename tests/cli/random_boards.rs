//! `snakepit play --random`, and `random_board` in a file.

use serde_json::Value;

use crate::history::true_history;
use crate::support::{Outcome, Server, snakepit, three_bots};
use crate::terminal::Terminal;

#[tokio::test]
async fn a_random_board_has_the_cells_asked_for_and_a_files_rules() {
    let server = Server::start("");
    server.write("rules.json", r#"{"board_size": 6, "rules": {"dice": 2}}"#);
    server.write("few.json", r#"{"random_board": {"snakes": 1}}"#);
    for (flags, cells, snakes, dice) in [
        ("", 100, 10, 0),
        ("--cells 50", 50, 5, 0),
        ("--quick --cells 40", 40, 4, 0),
        ("--board rules.json", 36, 3, 2),
        ("--board rules.json --cells 70", 70, 7, 2),
        ("--board few.json", 100, 1, 0),
    ] {
        let mut terminal = Terminal::run(server.command(&format!("play --random --turns {flags}")));
        terminal.sees("q quit");
        let game = server.game(&server.game_ids().await[0]).await;
        let (board, rules) = (game.board.unwrap(), game.rules.unwrap());
        let found = (board.cell_count, board.snakes.len(), board.ladders.len(), rules.dice);
        assert_eq!(found, (cells, snakes, cells as usize / 10, dice), "{flags}");
    }
}

#[tokio::test]
async fn a_game_on_a_random_board_is_verified() {
    let server = Server::start("");
    let mut request = three_bots(|rules| (rules.dice, rules.places) = (3, 2));
    request.random_board = Some(Default::default());
    let events = true_history(&server, &server.create(request).await);
    assert_eq!(events[0]["created"]["board"]["snakes"].as_object().unwrap().len(), 10);
}

#[test]
fn a_files_own_jumps_are_not_replaced() {
    let server = Server::start("");
    server.write("mine.csv", "30,7\n");
    let said = server.command("play --random --board mine.csv").fails();
    assert!(said.contains("mine.csv: has snakes or ladders of its own"), "{said}");
    assert!(snakepit("play --cells 30").is_misused().contains("--random"));
}

#[test]
fn the_analysis_shows_the_drawn_board_as_a_file_takes_it() {
    let server = Server::start("");
    let analyze = |flags: &str, jumps: &str| {
        let file = format!(r#"{{"board_size": 8, "rules": {{"dice": 2}}, {jumps}}}"#);
        server.write("board.json", file);
        server.command(&format!("analyze board.json {flags}")).succeeds()
    };
    let random = r#""random_board": {"snakes": 4, "expected_rolls": 15}"#;
    let drawn = analyze("", random);
    let (board, figures) = drawn.split_once("\n\n").unwrap();
    assert!(
        board.starts_with("Drew a random board of 64 cells, 4 snakes and 6 ladders."),
        "{drawn}"
    );
    assert!(figures.contains(", each the sum of its dice)"), "{drawn}");
    let kept = analyze("", board.split_once("random_board:").unwrap().1);
    assert_eq!(kept.split_once("\n\n").unwrap().1, figures);

    let found: Value = analyze("--json", random).parse().unwrap();
    assert!((found["expectedRolls"].as_f64().unwrap() - 15.0).abs() <= 0.75, "{found}");
    assert_eq!(found["board"]["cellCount"], 64);
}

#[test]
fn a_random_boards_size_gets_the_hint_only_if_it_seems_to_count_cells() {
    let server = Server::start("");
    server.write("side.json", r#"{"board_size": 10, "random_board": {}}"#);
    assert!(!server.command("analyze side.json").succeeds().contains("cell_count"));
    server.write("cells.json", r#"{"board_size": 100, "random_board": {"expected_rolls": 30}}"#);
    let said = server.command("analyze cells.json").fails();
    assert!(said.contains(r#"For 100 cells, write "cell_count": 100"#), "{said}");
}
