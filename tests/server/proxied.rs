//! A server with neither a key nor guests trusts its own machine, and so nobody behind a proxy.

use prost::Message;
use rustix::process::Signal;

use crate::process::{assert_one_line, serve};
use crate::support::exchange::{GRPC, JSON, JSON_STREAM, framed};
use crate::support::*;
use crate::with;

const FORWARDED_FOR: (&str, &str) = ("x-forwarded-for", "198.51.100.1");

#[track_caller]
fn assert_names_the_flags(said: &str) {
    let flags = ["--api-key", "--guests", "--insecure"];
    assert!(flags.iter().all(|flag| said.contains(flag)), "{said}");
}

#[tokio::test]
async fn any_header_of_a_proxy_bars_a_call_whatever_it_says() {
    let server = Harness::new().await;
    let body = format!(r#"{{"gameId": "{}"}}"#, server.create(seeded(&[1])).await);
    for mark in [
        FORWARDED_FOR,
        ("x-forwarded-for", "127.0.0.1"),
        ("x-forwarded-for", ""),
        ("x-forwarded-proto", "https"),
        ("x-forwarded-host", "games.example"),
        ("forwarded", "for=198.51.100.1"),
        ("x-real-ip", "198.51.100.1"),
        ("cf-connecting-ip", "198.51.100.1"),
        ("via", "1.1 proxy"),
    ] {
        let mut refusal = server.post("GameService/DeleteGame", &[JSON, mark], &body).await;
        let error = refusal.json().await;
        assert!(refusal.status == 403 && error["code"] == "permission_denied", "{mark:?}");
        assert_names_the_flags(error["message"].as_str().unwrap());
    }
    assert_eq!(server.list().await.len(), 1);
}

#[tokio::test]
async fn each_protocol_is_refused_in_its_own_words_even_with_a_token() {
    let server = Harness::new().await;
    let game_id = server.create(seeded(&[1])).await;
    let delete = with!(DeleteGameRequest { game_id: game_id.clone() });
    let hold = with!(HoldDiceRequest { game_id: game_id.clone(), player_id: 1 });
    let calls = vec![with!(Call { tag: 1, request: Some(call::Request::HoldDice(hold.clone())) })];
    let user = format!("Bearer {}", server.user_token("ada").await);
    for content_type in [GRPC, ("content-type", "application/grpc-web+proto")] {
        for (call, message) in [
            ("GameService/DeleteGame", delete.encode_to_vec()),
            ("GameService/HoldDice", hold.encode_to_vec()),
            ("GameService/WatchGame", delete.encode_to_vec()),
            (
                "GatewayService/Multiplex",
                with!(MultiplexRequest { calls: calls.clone() }).encode_to_vec(),
            ),
        ] {
            for more in [("te", "trailers"), ("authorization", &*user)] {
                let headers = [content_type, FORWARDED_FOR, more];
                let answer = server.post(call, &headers, framed(0, &message)).await;
                let status = Status::from_header_map(&answer.headers).expect(call);
                let status = Err::<(), _>(status).failed(Code::PermissionDenied, "NOT_ALLOWED");
                assert_names_the_flags(status.message());
            }
        }
    }
    let watch = framed(0, format!(r#"{{"gameId": "{game_id}"}}"#));
    let mut stream =
        server.post("GameService/WatchGame", &[JSON_STREAM, FORWARDED_FOR], watch).await;
    assert_names_the_flags(stream.end_of_stream().await["error"]["message"].as_str().unwrap());
    assert_eq!(server.get(&game_id).await.sequence, 1);
}

#[tokio::test]
async fn the_page_and_the_log_say_why_and_a_balancers_probes_are_answered() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let address = server.url["http://".len()..].parse().unwrap();
    for host in ["host: localhost", "host: games.example"] {
        let ask = async |line| {
            let head = [line, host, "via: 1.1 proxy", "content-type: application/json"];
            http(address, &head, b"{}").await
        };
        for line in ["GET /", "POST /snakepit.v1.GameService/ListGames"] {
            let refusal = ask(line).await;
            assert!(refusal.starts_with("HTTP/1.1 403"), "{refusal}");
            assert_names_the_flags(refusal.split_once("\r\n\r\n").unwrap().1);
        }
        for line in ["GET /healthz", "GET /readyz", "POST /grpc.health.v1.Health/Check"] {
            assert!(ask(line).await.starts_with("HTTP/1.1 200"), "{line}");
        }
    }
    let (_, log) = server.end(Signal::TERM).await;
    assert_eq!(log.matches("serves nobody through a proxy").count(), 1, "{log}");
}

#[tokio::test]
async fn a_page_under_another_name_shows_a_proxy_that_adds_no_header() {
    let server = Harness::new().await;
    let list_from = async |origin| {
        let headers = [JSON, ("origin", origin), ("sec-fetch-site", "same-origin")];
        server.post("GameService/ListGames", &headers, "{}").await
    };
    assert_eq!(list_from("http://localhost:5173").await.status, 200);
    let refusal = list_from("https://games.example").await;
    assert_eq!(refusal.status, 403);
    assert_names_the_flags(refusal.headers["grpc-message"].to_str().unwrap());
}

#[tokio::test]
async fn each_flag_that_is_named_lets_a_proxy_through_and_trusted_proxy_is_not_one() {
    let data = tempfile::tempdir().unwrap();
    let proxy = ["--trusted-proxy", "127.0.0.1"];
    assert_one_line(&serve(data.path(), &proxy).await, "--api-key or --guests, or with --insecure");
    let head = [
        "POST /snakepit.v1.GameService/CreateGame",
        "host: games.example",
        "x-forwarded-for: 198.51.100.1",
        "authorization: Bearer key",
        "content-type: application/json",
    ];
    for flag in ["--api-key=key", "--guests", "--insecure"] {
        for flags in [vec![flag], [&[flag], &proxy[..]].concat()] {
            let server = Process::on(data.path(), &flags).await;
            let address = server.url["http://".len()..].parse().unwrap();
            let answer = http(address, &head, br#"{"playerIds": [1]}"#).await;
            assert!(answer.starts_with("HTTP/1.1 200"), "{flags:?}: {answer}");
            server.kill().await;
        }
    }
}
