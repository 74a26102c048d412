//! `snakepit analyze`, and board files on their way to the server.

use std::io::Write;

use serde_json::Value;

use crate::support::{Outcome, snakepit};

fn analyze<T>(flags: &str, board: &[u8], run: fn(&mut std::process::Command) -> T) -> T {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(board).unwrap();
    run(snakepit(&format!("analyze {flags}")).arg(file.path()))
}

#[test]
fn the_classic_board_has_its_published_figures_and_a_chart() {
    let output = snakepit("analyze").succeeds();
    for figure in [" certain", " 7 rolls (", " 39.2251223 rolls", " 22 rolls", " 32 rolls"] {
        assert!(output.contains(figure), "{output}");
    }
    let tallest = output.lines().max_by_key(|line| line.matches('█').count()).unwrap();
    assert!(tallest.trim_start().starts_with("21-30"), "{output}");
}

#[test]
fn a_windows_file_gives_its_rules_to_the_analysis() {
    let file = "\u{feff}{\r\n\"rules\": {\"overshoot\": \"OVERSHOOT_BOUNCE\"}\r\n}\r\n";
    let utf16: Vec<u8> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let found: Value = analyze("--json", &utf16, Outcome::succeeds).parse().unwrap();
    assert!((found["expectedRolls"].as_f64().unwrap() - 43.324_597_44).abs() < 5e-9);
    assert_eq!(found["minRolls"], 7);
}

#[test]
fn traps_and_walls_are_put_in_words() {
    let board = br#"{"cellCount": 20, "ladders": {"1": 20},
        "snakes": {"7": 6, "8": 6, "9": 6, "10": 6, "11": 6, "12": 6}}"#;
    let output = analyze("", board, Outcome::succeeds);
    for words in ["16.6667%", "endless", "never"] {
        assert!(output.contains(words), "{output}");
    }
    assert!(analyze("--start 6", board, Outcome::succeeds).contains("cannot be won"));
}

#[test]
fn a_bad_file_or_board_gets_one_line_that_names_the_fault() {
    for (board, fault) in [
        (r#"{"board_size": 5, "snakes": {"9": 2, "9": 3}}"#, "snakes: cell 9 is given twice"),
        (r#"{"\u001b[2J": 5}"#, r#"unknown key "\u{1b}[2J""#),
        (r#"{"board_size": 5, "snakes": {"9": 12}}"#, "9 leads up to 12"),
    ] {
        let said = analyze("", board.as_bytes(), Outcome::fails);
        assert!(said.contains(fault), "{said}");
    }
    assert!(snakepit("analyze no-such.json").fails().contains("no-such.json: No such file"));
    assert!(snakepit("analyze /dev/zero").fails().contains("4 MiB"));
}
