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
    let walled = br#"{"cell_count": 9, "cell_capacities": [[1,0],[2,0],[3,0],[4,0],[5,0],[6,0]]}"#;
    let output = analyze("", walled, Outcome::succeeds);
    assert!(output.contains("6 cells closed") && output.contains("cannot be won"), "{output}");
}

#[test]
fn a_bad_file_or_board_gets_one_line_that_names_the_fault() {
    for (board, fault) in [
        (r#"{"board_size": 5, "snakes": {"9": 2, "9": 3}}"#, "snakes: cell 9 is given twice"),
        (r#"{"\u001b[2J": 5}"#, r#"unknown key "\u{1b}[2J""#),
        (r#"{"board_size": 5, "snakes": {"9": 12}}"#, "9 leads up to 12"),
        (r#"{"board_size": 6, "ladders": {"2": 40}}"#, "end it on a cell from 3 to 36"),
        (r#"{"board_size": 6, "snakes": {"9": -1}}"#, "end it on a cell from 0 to 8"),
    ] {
        let said = analyze("", board.as_bytes(), Outcome::fails);
        assert!(said.contains(fault), "{said}");
    }
    assert!(snakepit("analyze no-such.json").fails().contains("no-such.json: No such file"));
    assert!(snakepit("analyze /dev/zero").fails().contains("4 MiB"));
}

#[test]
fn what_was_read_comes_first() {
    let start = |flags, board: &str| {
        let output = analyze(flags, board.as_bytes(), Outcome::succeeds);
        output.split_once("\n\n").unwrap().0.to_owned()
    };
    assert_eq!(
        start("", "1\n30 7\n1\n3 22"),
        "Read 100 cells (the default of --cells), 1 snake and 1 ladder.\nSkipped 2 lines with no jump: 1, 3."
    );
    assert_eq!(start("--cells 144", "3,120\n4,9"), "Read 144 cells, 0 snakes and 2 ladders.");
    assert_eq!(
        start("--cells 30", r#"{"board_size": 30}"#),
        "Read 30 cells, 0 snakes and 0 ladders."
    );
    assert_eq!(start("", "{}"), "The classic board has 100 cells, 10 snakes and 9 ladders.");
    assert!(snakepit("analyze --cells 30").is_misused().contains("<FILE>"));
}

#[test]
fn a_size_that_seems_to_count_cells_points_to_cell_count() {
    let hint = r#"For 100 cells, write "cell_count": 100"#;
    let meant = br#"{"board_size": 100, "snakes": {"99": 2}, "ladders": {"80": 100}}"#;
    assert!(analyze("", meant, Outcome::succeeds).contains(hint));
    let output = analyze("--json", meant, |command| command.output().unwrap());
    assert!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["minRolls"].is_number());
    assert!(String::from_utf8(output.stderr).unwrap().contains(hint));

    let large = br#"{"board_size": 100, "ladders": {"80": 101}}"#;
    assert!(!analyze("", large, Outcome::succeeds).contains("cell_count"));
    let said = analyze("", br#"{"board_size": 144, "snakes": [[143, 2]]}"#, Outcome::fails);
    assert!(said.contains(r#"write "cell_count": 144"#), "{said}");
}

#[test]
fn published_boards_written_as_tables_give_their_published_figures() {
    let boards: Vec<Value> = serde_json::from_str(include_str!("../data/published.json")).unwrap();
    let plain = boards.iter().filter(|board| board["overshoot"] == "stay");
    for (board, separator) in plain.zip([",", ";", "\t", " "].iter().cycle()) {
        let jumps = ["snakes", "ladders"].iter().flat_map(|kind| board[kind].as_object().unwrap());
        let table = String::from_iter(jumps.map(|(from, to)| format!("{from}{separator}{to}\n")));
        let flags = format!("--json --cells {} --start {}", board["cells"], board["start"]);
        let found: Value = analyze(&flags, table.as_bytes(), Outcome::succeeds).parse().unwrap();
        if let Some(rolls) = board["published"].get("min_rolls") {
            assert_eq!(&found["minRolls"], rolls, "{table}");
        }
        if let Some(rolls) = board["published"]["expected_rolls"].as_f64() {
            let error = (found["expectedRolls"].as_f64().unwrap() - rolls).abs();
            assert!(error <= board["tolerance"].as_f64().unwrap(), "{table}");
        }
    }
}
