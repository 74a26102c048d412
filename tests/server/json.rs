//! The server's JSON, against `prost_reflect`'s for every RPC, and what it says of bad JSON.

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, Kind, MessageDescriptor, Value};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use snakepit::internals::transport::json;

use crate::support::exchange::{Exchange, GRPC, JSON, JSON_STREAM, begin, connect, framed, gzip};
use crate::support::{
    Code, Direction, FILE_DESCRIPTOR_SET, GetSnakeReplayResponse, GridCell, Harness, SnakeInput,
    SnakeReplay, SnakeSettings,
};
use crate::with;

const PLAY: &str = "ArcadeService/PlaySnakeReplay";

fn pick<T: Copy, const N: usize>(random: &mut StdRng, choices: [T; N]) -> T {
    choices[random.random_range(0..N)]
}

fn any_message(descriptor: &MessageDescriptor, random: &mut StdRng) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor.clone());
    if descriptor.package_name() == "google.protobuf" {
        message.set_field_by_number(1, Value::I64(pick(random, [0, 1, 1_800_000_000])));
        message.set_field_by_number(2, Value::I32(pick(random, [0, 1, 1_000, 500_000_000])));
        return message;
    }
    for field in descriptor.fields() {
        let (count, kind) = (0..random.random_range(0..3), field.kind());
        let value = match kind.as_message() {
            _ if count.is_empty() => continue,
            Some(entry) if field.is_map() => {
                let pair = |_| {
                    let key = any_value(&entry.map_entry_key_field().kind(), random);
                    let value = any_value(&entry.map_entry_value_field().kind(), random);
                    (key.into_map_key().unwrap(), value)
                };
                Value::Map(count.map(pair).collect())
            }
            _ if field.is_list() => Value::List(count.map(|_| any_value(&kind, random)).collect()),
            _ => any_value(&kind, random),
        };
        message.set_field(&field, value);
    }
    message
}

fn any_value(kind: &Kind, random: &mut StdRng) -> Value {
    match kind {
        Kind::Bool => Value::Bool(random.random()),
        Kind::Int32 => Value::I32(pick(random, [0, 7, -1, i32::MIN, i32::MAX])),
        Kind::Int64 => Value::I64(pick(random, [0, 7, i64::MIN, i64::MAX])),
        Kind::Uint32 => Value::U32(pick(random, [0, 7, u32::MAX])),
        Kind::Uint64 => Value::U64(pick(random, [0, 7, u64::MAX])),
        Kind::Double => Value::F64(pick(random, [0.0, 0.25, -3.0, 1e20, f64::INFINITY])),
        Kind::String => Value::String(pick(random, ["", "plain", "\"\\\n\0é🐍</b>"]).into()),
        Kind::Bytes => Value::Bytes(pick(random, [&b""[..], b"\0", b"\xfb\xff\xfe!"]).into()),
        Kind::Enum(_) => Value::EnumNumber(pick(random, [0, 1, 2, 99, -1])),
        Kind::Message(descriptor) => Value::Message(any_message(descriptor, random)),
        other => panic!("the contract has gained a field of type {other:?}"),
    }
}

#[test]
fn every_message_is_written_and_read_as_the_canonical_json_has_it() {
    let mut random = StdRng::seed_from_u64(1);
    for service in DescriptorPool::decode(FILE_DESCRIPTOR_SET).unwrap().services() {
        for method in service.methods() {
            let rpc = json::rpc(&format!("/{}/{}", service.full_name(), method.name())).unwrap();
            let both = [(method.input(), &rpc.request), (method.output(), &rpc.response)];
            for (descriptor, schema) in both.iter().cycle().take(40) {
                let message = any_message(descriptor, &mut random);
                let canonical = serde_json::to_value(&message).unwrap();

                let mut written = Vec::new();
                json::write(schema, &message.encode_to_vec(), &mut written).unwrap();
                let written: serde_json::Value = serde_json::from_slice(&written).unwrap();
                assert_eq!(written, canonical);

                let mut read = Vec::new();
                json::read(schema, canonical.to_string().as_bytes(), &mut read, usize::MAX)
                    .unwrap();
                let read = DynamicMessage::decode(descriptor.clone(), &read[..]).unwrap();
                assert_eq!(serde_json::to_value(&read).unwrap(), canonical);
            }
        }
    }
}

#[tokio::test]
async fn other_spellings_of_names_and_numbers_are_read_too() {
    let server = Harness::new().await;
    let request = r#"{"board_size": 1e1, "playerIds": ["1", 2.0], "seed": null, "snakes": null,
                      "rules": {"turn_order": 2}}"#;
    let made = server.post("GameService/CreateGame", &[JSON], request).await.json().await;
    let game = server.get(made["gameId"].as_str().unwrap()).await;
    assert_eq!((game.players.len(), game.board.unwrap().cell_count), (2, 100));
    assert_eq!(game.rules.unwrap().turn_order, 2);
}

#[tokio::test]
async fn a_byte_order_mark_and_an_enum_value_without_its_prefix_are_read() {
    let server = Harness::new().await;
    let request = r#"{"playerIds": [1], "rules": {"turnOrder": "ROTATION"}, "labels": {"5": "a", "05": "b"}}"#;
    let mut made =
        server.post("GameService/CreateGame", &[JSON], format!("\u{feff}{request}")).await;
    let game = &made.json().await["game"];
    assert_eq!(game["rules"]["turnOrder"], "TURN_ORDER_ROTATION");
    assert_eq!(game["labels"], serde_json::json!({"5": "a", "05": "b"}));
}

#[tokio::test]
async fn a_body_that_is_not_utf_8_is_told_so() {
    let server = Harness::new().await;
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bodies: [Vec<u8>; 3] = [b"{\"seed\": \"Zo\xeb\"}".into(), utf16("\u{feff}{}"), utf16("{}")];
    for body in bodies {
        let mut refusal = server.post("GameService/CreateGame", &[JSON], body).await;
        let error = refusal.json().await;
        assert_eq!(refusal.status, 400);
        assert_eq!(error["message"], "request: not UTF-8; send the JSON in UTF-8");
    }
}

#[tokio::test]
async fn bad_json_is_refused_with_the_path_of_its_field() {
    let server = Harness::new().await;
    let (long_key, deep) = (format!(r#"{{"{}": 1}}"#, "k".repeat(9_000)), "[".repeat(100_000));
    for (request, field, says) in [
        (r#"{"playerIds": [1, "two"]}"#, "player_ids[1]", "expected a whole number"),
        (r#"{"playerIds": [1, null]}"#, "player_ids[1]", "expected a whole number"),
        (r#"{"playerIds": 1}"#, "player_ids", "expected a list"),
        (r#"{"boardSize": 2147483648}"#, "board_size", "of 32 bits"),
        (r#"{"boardSize": 1.5}"#, "board_size", "expected a whole number"),
        (r#"{"players": [{}, {"nmae": "Ada"}]}"#, "players[1].nmae", "no such field among"),
        (r#"{"rules": {"turnOrder": "FAST"}}"#, "rules.turn_order", "TURN_ORDER_ROTATION"),
        (r#"{"rules": {"botDelay": 5}}"#, "rules.bot_delay", r#"such as "1.5s""#),
        (r#"{"snakes": {"head": 6}}"#, "snakes[head]", "as its key a whole number"),
        (r#"{"snakes": {"16": 6, "16": 2}}"#, "snakes[16]", "given twice"),
        (r#"{"snakes": {"5": 1, "05": 2}}"#, "snakes[5]", "given twice"),
        (r#"{"snakes": {"5": 1, "5e0": 2}}"#, "snakes[5]", "given twice"),
        (r#"{"snakes": [[5, 1]]}"#, "snakes", "expected an object"),
        (r#"{"rules": {"turnOrder": "BOUNCE"}}"#, "rules.turn_order", "expected one of"),
        (r#"{"boardSize": 8, "board_size": 9}"#, "board_size", "given twice"),
        (r#"{"requireTokens": "a secret"}"#, "require_tokens", "expected true or false"),
        (r#"{"seed": 'a secret'}"#, "seed", "not JSON: expected value at line 1 column 10"),
        ("{} {}", "request", "not JSON: trailing characters"),
        ("", "request", "not JSON"),
        (&deep, "request", "expected an object"),
        (&long_key, &"k".repeat(64), "no such field"),
    ] {
        let mut refusal = server.post("GameService/CreateGame", &[JSON], request).await;
        let error = refusal.json().await;
        let violation = &error["details"][1]["debug"]["fieldViolations"][0];
        assert_eq!((refusal.status, violation["field"].as_str()), (400, Some(field)), "{error}");
        let message = error["message"].as_str().unwrap();
        assert!(message.starts_with(field) && message.contains(says), "{message}");
        assert!(!message.contains("secret"), "{message}");
    }
    assert_eq!(server.list().await, []);

    let gateway = json::rpc("/snakepit.v1.GatewayService/Multiplex").unwrap();
    let both = br#"{"calls": [{"holdDice": {}, "watchGame": null, "unwatch": 1}]}"#;
    let refusal = json::read(&gateway.request, both, &mut Vec::new(), usize::MAX).unwrap_err();
    assert!(refusal.to_string().starts_with("calls[0].unwatch: cannot be given with hold_dice"));
}

/// As `GetSnakeReplay` would write it: the most inputs and obstacles, in their longest spellings.
fn longest_replay() -> Vec<u8> {
    let obstacles = (200..10_000).map(|n| GridCell { row: n / 100, column: n % 100 }).collect();
    let start = Some(GridCell::default());
    let settings = Some(with!(SnakeSettings { rows: 100, columns: 100, start, obstacles }));
    let input = |tick| SnakeInput { tick, direction: Direction::Right.into() };
    let inputs = (750_001..=1_000_000).map(input).collect();
    let replay = with!(SnakeReplay { settings, seed: "s".into(), inputs, ticks: 1_000_000 });
    let answer = GetSnakeReplayResponse { replay: Some(replay) }.encode_to_vec();
    let rpc = json::rpc("/snakepit.v1.ArcadeService/GetSnakeReplay").unwrap();
    let mut written = Vec::new();
    json::write(&rpc.response, &answer, &mut written).unwrap();
    written
}

#[tokio::test]
async fn a_guest_can_play_the_longest_replay_as_json() {
    // With a key, guests have less room.
    let server =
        Harness::with(|config| (config.guests, config.api_keys) = (true, vec!["key".into()])).await;
    let replay = longest_replay();
    assert!(replay.len() > 11 << 20);
    let headers = [JSON_STREAM, ("connect-content-encoding", "gzip")];
    for body in [framed(0, &replay), framed(1, gzip(&replay))] {
        let snapshot = server.post(PLAY, &headers, body).await.next_json().await;
        assert_eq!(snapshot["snapshot"]["settings"]["obstacles"].as_array().unwrap().len(), 9_800);
    }
}

#[tokio::test]
async fn only_a_replay_in_json_may_pass_4_mib_and_the_prefix_is_enough_for_a_refusal() {
    let server = Harness::new().await;
    let announcing = |length: u32| [&[0][..], &(length + 1).to_be_bytes()].concat();
    let proto_stream = ("content-type", "application/connect+proto");
    for (call, content_type, mib) in [
        (PLAY, JSON_STREAM, 12),
        (PLAY, proto_stream, 4),
        ("GameService/WatchGame", JSON_STREAM, 4),
    ] {
        let mut refusal = server.post(call, &[content_type], announcing(mib << 20)).await;
        let end = refusal.end_of_stream().await.to_string();
        assert!(end.contains("out_of_range") && end.contains(&format!(" {mib} MiB")), "{end}");
    }
    let mut refusal = server.post(PLAY, &[GRPC], announcing(4 << 20)).await;
    assert_eq!(refusal.grpc_code().await, Code::OutOfRange);

    let headers = [JSON_STREAM, ("connect-content-encoding", "gzip")];
    let long_seed = format!(r#"{{"replay": {{"seed": "{}"}}}}"#, "s".repeat(5 << 20));
    for (body, says) in [
        (framed(1, gzip(" ".repeat(1 << 20)).repeat(13)), "12 MiB, counted after decompression"),
        (framed(0, long_seed), "at most 4 MiB"),
    ] {
        let end = server.post(PLAY, &headers, body).await.end_of_stream().await.to_string();
        assert!(end.contains(says), "{end}");
    }
}

#[tokio::test]
async fn a_guest_who_is_slow_to_send_the_longest_replay_leaves_room_for_another() {
    let server =
        Harness::with(|config| (config.guests, config.api_keys) = (true, vec!["key".into()])).await;
    let from = |host| server.server.pipes_from([192, 0, 2, host].into())();
    let prefix = [&[0][..], &(12_u32 << 20).to_be_bytes()].concat();
    let answer_to = async |host| {
        let mut cut_short = Exchange::post(from(host), PLAY, &[JSON_STREAM], &prefix).await;
        cut_short.end_of_stream().await["error"]["message"].as_str().unwrap().to_owned()
    };
    let mut slow = connect(from(1)).await;
    // Once one of these two has been refused, the other holds its permit.
    let mut requests = Vec::new();
    for _ in 0..2 {
        let (response, mut request) = begin(&mut slow, PLAY, &[JSON_STREAM]).await;
        request.send_data(prefix.clone().into(), false).unwrap();
        requests.push((response, request));
    }
    server.until_metric("refusals_total{limit=\"large_requests\"}", 1).await;
    assert!(answer_to(1).await.contains("too many large requests"));
    assert!(answer_to(2).await.contains("ends before its message"));
}
