//! The Connect protocol: its calls, streams and errors, under the same rules as gRPC's.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use prost::Message;
use serde_json::{Value, json};

use crate::support::exchange::*;
use crate::support::*;
use crate::with;

const CREATE: &str = "GameService/CreateGame";
const WATCH: &str = "GameService/WatchGame";

async fn call(server: &Harness, method: &str, request: Value) -> (u16, Value) {
    let mut exchange = server.post(method, &[JSON], request.to_string()).await;
    (exchange.status, exchange.json().await)
}

fn watching(id: &str) -> Vec<u8> {
    framed(0, json!({"gameId": id, "afterSequence": 0}).to_string())
}

#[tokio::test]
async fn a_turn_is_played_in_json_and_in_protobuf() {
    let server = Harness::new().await;
    let (status, made) =
        call(&server, CREATE, json!({"player_ids": [1], "seed": "snakepit"})).await;
    let id = made["gameId"].as_str().unwrap();
    assert_eq!((status, &made["game"]["board"]["ladders"]["4"]), (200, &json!(14)));
    let (_, held) =
        call(&server, "GameService/HoldDice", json!({"gameId": id, "playerId": 1})).await;
    assert_eq!(held, json!({"success": true, "holderId": 1, "sequence": 2}));

    let roll = with!(RollDiceAndMoveRequest { game_id: id.into(), player_id: 1 }).encode_to_vec();
    let proto = ("content-type", "application/proto");
    let mut exchange = server.post("GameService/RollDiceAndMove", &[proto], roll).await;
    assert_eq!(exchange.headers["content-type"], proto.1);
    let rolled = RollDiceAndMoveResponse::decode(&exchange.bytes().await[..]).unwrap();
    assert_eq!(rolled.r#move.unwrap().die, 6);
    assert_eq!(server.metric(r#"calls_total{method="HoldDice",code="OK"}"#), 1.0);

    let mut empty = server.post("GameService/ListGames", &[proto], b"").await;
    assert_eq!(ListGamesResponse::decode(&empty.bytes().await[..]).unwrap().games.len(), 1);
    let health = call(&server, "grpc.health.v1.Health/Check", json!({})).await;
    assert_eq!(health, (200, json!({"status": "SERVING"})));
}

#[tokio::test]
async fn a_stream_sends_each_event_as_it_happens_and_then_says_how_it_ended() {
    let server = Harness::new().await;
    let id = server.create(seeded(&[1])).await;
    let mut stream = server.post(WATCH, &[JSON_STREAM], watching(&id)).await;
    assert_eq!(stream.headers["content-type"], JSON_STREAM.1);
    assert_eq!(stream.next_json().await["event"]["sequence"], 1);
    server.hold(&id, 1).await;
    assert_eq!(stream.next_json().await["event"]["diceHeld"], json!({"playerId": 1}));
    server.cancel(&id).await.unwrap();
    assert_eq!(stream.next_json().await["event"]["status"], "GAME_STATUS_OVER");
    assert_eq!(stream.end_of_stream().await, json!({}));

    let request = with!(WatchGameRequest { game_id: id.clone(), after_sequence: Some(2) });
    let proto = ("content-type", "application/connect+proto");
    let mut stream = server.post(WATCH, &[proto], framed(0, request.encode_to_vec())).await;
    let (_, last) = stream.message().await.unwrap();
    let event = server.history(&id).await.pop().map(watch_game_response::Update::Event);
    assert_eq!(WatchGameResponse::decode(&last[..]).unwrap().update, event);
    assert_eq!(stream.end_of_stream().await, json!({}));

    let mut missing = server.post(WATCH, &[JSON_STREAM], watching("none")).await;
    assert_eq!(missing.end_of_stream().await["error"]["code"], "not_found");

    let id = server.create(seeded(&[1])).await;
    let mut cut = server.post(WATCH, &[JSON_STREAM], watching(&id)).await;
    cut.next_json().await;
    let ((), end) = tokio::join!(server.server.stop(), cut.end_of_stream());
    assert_eq!(end["error"]["details"][0]["debug"]["reason"], "SHUTTING_DOWN");
}

#[tokio::test]
async fn the_gateway_takes_a_stream_of_json() {
    let server = Harness::new().await;
    let press = json!({"gameId": server.create(seeded(&[1])).await, "playerId": 1});
    let requests =
        [json!({"tag": 1, "holdDice": press}), json!({"tag": 2, "rollDiceAndMove": press})]
            .map(|call| framed(0, json!({"calls": [call]}).to_string()));
    let mut stream =
        server.post("GatewayService/Multiplex", &[JSON_STREAM], requests.concat()).await;
    let mut answers = Vec::new();
    while answers.len() < 2 {
        answers.extend(stream.next_json().await["answers"].as_array().unwrap().clone());
    }
    assert_eq!(answers[1]["tag"], "2");
    assert_eq!(answers[1]["rollDiceAndMove"]["move"]["die"], 6);
    assert_eq!(stream.end_of_stream().await, json!({}));
}

#[tokio::test]
async fn an_error_has_its_http_status_and_keeps_its_details() {
    let server = Harness::new().await;
    let (status, error) = call(&server, CREATE, json!({"playerIds": [1], "boardSize": -1})).await;
    assert_eq!((status, &error["code"]), (400, &json!("invalid_argument")));
    let [info, fields] = &error["details"].as_array().unwrap()[..] else { panic!("{error}") };
    assert_eq!(info["type"], "google.rpc.ErrorInfo");
    assert_eq!(info["debug"], json!({"reason": "INVALID_FIELD", "domain": "snakepit"}));
    assert_eq!(fields["type"], "google.rpc.BadRequest");
    let bytes = STANDARD_NO_PAD.decode(fields["value"].as_str().unwrap()).unwrap();
    let fields = tonic_types::pb::BadRequest::decode(&bytes[..]).unwrap();
    assert_eq!(fields.field_violations[0].field, "board_size");

    let proto = ("content-type", "application/proto");
    for (method, headers, body, status, code) in [
        ("GameService/GetGame", &[JSON][..], "{}", 404, "not_found"),
        ("GameService/Resign", &[JSON], "{}", 501, "unimplemented"),
        (CREATE, &[proto], "not protobuf", 400, "invalid_argument"),
        (CREATE, &[JSON, ("connect-protocol-version", "2")], "{}", 400, "invalid_argument"),
        (
            "GameService/ListGames",
            &[JSON, ("connect-timeout-ms", "1s")],
            "{}",
            400,
            "invalid_argument",
        ),
    ] {
        let mut exchange = server.post(method, headers, body).await;
        assert_eq!((exchange.status, &exchange.json().await["code"]), (status, &json!(code)));
    }
    let unknown = server.post("GameService/Resign", &[JSON], "{}").await.json().await;
    assert_eq!(unknown["message"], "this server has no method /snakepit.v1.GameService/Resign");
    for (body, says) in [(&b"{\"gameId\": 1}"[..], "prefix"), (b"\0\0\0\0\x09{}", "ends before")] {
        let end = server.post(WATCH, &[JSON_STREAM], body).await.end_of_stream().await;
        assert_eq!(end["error"]["code"], "invalid_argument");
        assert!(end["error"]["message"].as_str().unwrap().contains(says), "{end}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_timeout_ends_a_stream() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let headers = [JSON_STREAM, ("connect-timeout-ms", "1500")];
    let began = tokio::time::Instant::now();
    let mut stream = server.post(WATCH, &headers, watching(&id)).await;
    stream.next_json().await;
    assert_eq!(stream.end_of_stream().await["error"]["code"], "deadline_exceeded");
    assert!((1_500..1_600).contains(&began.elapsed().as_millis()));
    server.until_metric("watchers", 0).await;
}

#[tokio::test]
async fn keys_and_limits_hold_as_they_do_for_grpc() {
    let server = Harness::with(|config| {
        config.api_keys = vec!["key".into()];
        config.max_streams = 1;
    })
    .await;
    let bearer = ("authorization", "Bearer key");
    let (status, error) = call(&server, CREATE, json!({"playerIds": [1]})).await;
    assert_eq!((status, &error["code"]), (401, &json!("unauthenticated")));
    let made = server.post(CREATE, &[JSON, bearer], r#"{"playerIds": [1]}"#).await.json().await;

    let request = watching(made["gameId"].as_str().unwrap());
    let mut first = server.post(WATCH, &[JSON_STREAM, bearer], &request).await;
    first.next_json().await;
    let end = server.post(WATCH, &[JSON_STREAM, bearer], &request).await.end_of_stream().await;
    assert_eq!(end["error"]["code"], "resource_exhausted");

    let crowd = json!({"players": vec![json!({}); 100_000]}).to_string();
    let error = server.post(CREATE, &[JSON, bearer], crowd).await.json().await;
    assert!(error["message"].as_str().unwrap().starts_with("players: too many"), "{error}");

    // With its length announced, and without.
    for (spare, status) in [(0, 200), (1, 400)] {
        let padded = format!("{{}}{}", " ".repeat((4 << 20) - 2 + spare));
        let length = padded.len().to_string();
        for headers in [&[JSON, bearer][..], &[JSON, bearer, ("content-length", &length)]] {
            assert_eq!(server.post("GameService/ListGames", headers, &padded).await.status, status);
        }
    }
}

#[tokio::test]
async fn other_content_types_are_told_which_are_served_and_other_sites_are_turned_away() {
    let server = Harness::new().await;
    let post = async |call: &str, content_type: &str, origin: &[&str]| {
        let (line, content_type) =
            (format!("POST /snakepit.v1.{call}"), format!("content-type: {content_type}"));
        let head = [&[&line, "host: localhost", &content_type], origin].concat();
        http(server.server.address(), &head, br#"{"playerIds": [1]}"#).await
    };
    let forms = ["text/plain", "application/x-www-form-urlencoded", "multipart/form-data", ""];
    for content_type in forms.iter().chain(&["application/grpc+json", JSON_STREAM.1, GRPC.1]) {
        let refusal = post(CREATE, content_type, &[]).await;
        assert!(refusal.starts_with("HTTP/1.1 415"), "{refusal}");
        assert!(refusal.contains("types: application/json, application/proto, application/grpc,"));
    }
    assert!(post(WATCH, JSON.1, &[]).await.contains("types: application/connect+json,"));
    for content_type in forms.iter().chain(&[JSON.1]) {
        let refusal = post(CREATE, content_type, &["origin: https://stranger.example"]).await;
        assert!(refusal.starts_with("HTTP/1.1 403"), "{refusal}");
    }
    let get =
        ["GET /snakepit.v1.GameService/ListGames?encoding=json&message={}", "host: localhost"];
    assert!(http(server.server.address(), &get, b"").await.starts_with("HTTP/1.1 405"));
    assert_eq!(server.list().await, []);

    let own = post(CREATE, "Application/JSON; charset=utf-8", &["origin: http://localhost"]).await;
    assert!(own.starts_with("HTTP/1.1 200"), "{own}");
    assert_eq!(server.list().await.len(), 1);
}
