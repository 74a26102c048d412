//! Board files as people save them, as they get them wrong, and at random.

use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use super::{BoardFile, MAX_BYTES, read_board_file};
use crate::v1;

const FULL: &str = r#"{
  "board_size": 10, "cell_count": 100,
  "snakes": {"16": 6, "47": 26}, "ladders": {"4": 14},
  "players": [{"player_id": 0, "name": "Zoë", "piece": "🐍"}, {"bot": true}], "player_ids": [7],
  "open_seats": 1, "cell_capacities": {"5": 0}, "seed": "s", "require_tokens": true, "request_id": "r",
  "rules": {"turn_order": "TURN_ORDER_ROTATION", "overshoot": 2, "chain_jumps": true, "bot_delay": "0.5s",
    "dice": 2, "enter_on": [1, 6], "roll_again_on": ["BONUS_DOUBLES", 2], "third_six": "THIRD_SIX_TO_START",
    "places": 3, "round_limit": 20, "time_limit": "600s", "draw_first_turn": true,
    "buzzer": {"judge": "BUZZER_JUDGE_LOTTERY", "rest": "1s"}, "after_lobby_timeout": "AFTER_LOBBY_TIMEOUT_CANCEL"},
  "labels": {"cup": "spring", "07": "1.0"}, "leaderboards": ["2026"], "members_only": true,
  "random_board": {"snakes": 0, "expected_rolls": 30}
}"#;

fn descriptor() -> MessageDescriptor {
    let pool = DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).unwrap();
    pool.get_message_by_name("snakepit.v1.CreateGameRequest").unwrap()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn protobuf_reads(json: &str) -> v1::CreateGameRequest {
    let json: Value = json.parse().unwrap();
    DynamicMessage::deserialize(descriptor(), json).unwrap().transcode_to().unwrap()
}

fn protobuf_writes(request: &v1::CreateGameRequest) -> Value {
    let mut message = DynamicMessage::new(descriptor());
    message.transcode_from(request).unwrap();
    json!(message)
}

#[test]
fn every_way_of_saving_a_board_reads_as_protobuf_reads_it() {
    let wanted: v1::CreateGameRequest = protobuf_reads(FULL);
    assert_eq!((wanted.snakes[&47], wanted.players[0].player_id), (26, Some(0)));
    let marked = format!("\u{feff}{FULL}");
    let files: [Vec<u8>; 10] = [
        FULL.into(),
        protobuf_writes(&wanted).to_string().into(),
        FULL.replace(": 10,", r#": "10","#).replace(": 6", r#": " 6""#).into(),
        FULL.replace(": 10,", ": 1e1,").replace(r#""16": 6"#, r#""16.0": 6.0"#).into(),
        FULL.replace("{\"bot\": true", "{\"name\": null, \"bot\": \"true\"").into(),
        FULL.replace("BONUS_DOUBLES", "doubles").replace("THIRD_SIX_TO_START", "To start").into(),
        FULL.replace('\n', "\r\n").into(),
        marked.clone().into(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
    ];
    for (i, file) in files.iter().enumerate() {
        assert_eq!(read_board_file(file).as_ref(), Ok(&wanted), "file {i}");
    }
}

#[test]
fn utf_16_with_no_mark_is_refused() {
    for text in [FULL, "30 7\n3 22", "Échelles 蛇\n3 22"] {
        for file in [utf16(text, u16::to_le_bytes), utf16(text, u16::to_be_bytes)] {
            let said = read_board_file(&file).unwrap_err().to_string();
            assert!(said.contains("UTF-16 with no byte-order mark"), "{said}");
        }
    }
}

#[test]
fn a_mistake_is_named_and_never_settled_silently() {
    let cases: [(&[u8], &str); 9] = [
        (br#"{"labels": {"a": "x", "a": "y"}}"#, r#"labels["a"]: given twice"#),
        (br#"{"snakes": {"16": 6, "16": 6}}"#, r#"snakes: cell 16 is given twice"#),
        (br#"{"snakes": null, "snakes": {}}"#, r#"snakes: given twice"#),
        (b"{\n\"board_size\": 5,\n}", "not JSON: trailing comma at line 3"),
        (b"// mine\n{}", r#"not JSON: expected value at line 1 column 1, at "// mine""#),
        (b"{} {}", "not JSON: trailing characters"),
        (b" \r\n", "the file is empty"),
        (b"{\n\"seed\": \"Zo\xeb\"}", "line 2 is not UTF-8"),
        (b"\xff\xfe{\0}", "the file starts as UTF-16 but is not"),
    ];
    for (file, start) in cases {
        let said = read_board_file(file).unwrap_err().to_string();
        assert!(said.starts_with(start), "{said}");
    }
}

/// The page's tests send the same cases to a server. Each good file has one snake and one ladder.
/// An illegal one is well formed, and for the server to refuse.
#[test]
fn tables_and_lists_of_pairs_are_read_or_refused_with_the_cause_and_an_example() {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../../../../tests/data/board-files.json")).unwrap();
    for case in cases {
        let text = case["file"].as_str().unwrap();
        let read = BoardFile::parse(text.as_bytes(), None);
        if let Some(cause) = case["error"].as_str() {
            let said = read.unwrap_err().to_string();
            assert!(said.contains(cause), "{text:?}: {said}");
            assert!(said.contains(r#"such as "27 1""#) || said.contains("--cells"), "{said}");
            continue;
        }
        let BoardFile { request, skipped_lines, .. } = read.expect(text);
        if case["illegal"].is_string() {
            continue;
        }
        assert_eq!(request.snakes, [(30, 7)].into(), "{text:?}");
        assert_eq!(request.ladders, [(3, 22)].into(), "{text:?}");
        let cells = request.cell_count.max(request.board_size.pow(2));
        assert_eq!(cells, case.get("cells").map_or(100, |it| it.as_i64().unwrap() as i32));
        assert_eq!(&json!(skipped_lines), case.get("skipped").unwrap_or(&json!([])), "{text:?}");
        assert_eq!(protobuf_writes(&request)["rules"], case["rules"], "{text:?}");
    }
}

#[test]
fn a_title_in_another_encoding_does_not_spoil_a_table() {
    assert_eq!(read_board_file(b"\xc9chelles\n3 22").unwrap().ladders, [(3, 22)].into());
    assert!(read_board_file(b"30 7\n3\xa022").unwrap_err().to_string().starts_with("line 2"));
}

#[test]
fn a_file_too_large_or_too_deep_is_refused() {
    let said = |file: Vec<u8>| read_board_file(&file).unwrap_err().to_string();
    assert!(said(vec![b' '; MAX_BYTES + 1]).contains("4 MiB"));
    assert!(said(vec![b'['; MAX_BYTES]).starts_with("[0]: expected a whole number"));
    let filled =
        |start: &str, piece: &str, times| said((start.to_owned() + &piece.repeat(times)).into());
    assert!(filled("[[1, 2, ", "[", 1 << 20).starts_with("not JSON: EOF"));
    assert!(filled("30 7\n", "a\n", 10_000).contains("more than 10000 lines"));
    assert!(filled("30 7\n", "1,", 1 << 17).contains("or 256 KiB"));
    assert!(filled(r#"{"players": ["#, "{},", 1 << 20).starts_with("players: far too long"));
    let crowd = format!(r#"{{"players": [{}{{}}]}}"#, "{},".repeat(256));
    assert!(said(crowd.into()).starts_with("players: too many; use at most 256"));
}

#[test]
fn no_mangled_file_panics_or_puts_control_codes_in_its_error() {
    let scraps: Vec<&str> = r#"null { } [ ] " , : - 0 9999999999 1e999 .0 \u001b \ud800 s "-1.5s" é"#
        .split(' ')
        .chain(["\0", "\x1b", "\u{9b}", "\u{feff}"])
        .collect();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(5);
    let (mut read, mut refused) = (0, 0);
    let table = "Snakes\n2\n30,7\n41;20 # long\nLadders\n3 22\nladder 5 -> 9\nZoë\n";
    for sound in [[FULL; 20_000].as_slice(), &[table; 5_000]].concat() {
        let mut file = sound.as_bytes().to_vec();
        for _ in 0..random.random_range(1..4) {
            let at = random.random_range(0..file.len());
            let end = file.len().min(at + random.random_range(0..4));
            let scrap = scraps.choose(&mut random).unwrap().as_bytes().to_vec();
            file.splice(
                at..end,
                if random.random_bool(0.8) { scrap } else { vec![random.random()] },
            );
        }
        match read_board_file(&file) {
            Ok(_) => read += 1,
            Err(error) => {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                refused += 1;
            }
        }
    }
    assert!(read > 100 && refused > 100, "{read} read, {refused} refused");
}
