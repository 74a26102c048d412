//! The page and gRPC-Web, which sites and host names may reach them, and what proxies need.

use std::time::{Duration, SystemTime};

use prost::Message;

use crate::support::exchange::{GRPC, framed};
use crate::support::*;

const CREATE: &str = "POST /snakepit.v1.GameService/CreateGame";
const WEB: &str = "content-type: application/grpc-web+proto";

async fn create_from(server: &Harness, host: &str, origin: &str) -> String {
    let body = framed(0, seeded(&[1]).encode_to_vec());
    http(
        server.server.address(),
        &[CREATE, WEB, &format!("host: {host}"), &format!("origin: {origin}")],
        &body,
    )
    .await
}

#[tokio::test]
async fn the_page_is_served_with_a_strict_policy_and_nothing_else_is() {
    let server = Harness::new().await;
    let get =
        async |line: &str| http(server.server.address(), &[line, "host: localhost"], b"").await;
    let page = get("GET /").await;
    for expected in [
        "HTTP/1.1 200",
        "content-security-policy: default-src 'none'; script-src 'self';",
        "text/html; charset=utf-8",
        "\"loopback\"",
    ] {
        assert!(page.contains(expected), "{expected} is not in {page}");
    }
    for (line, status) in [
        ("GET /nothing", "404"),
        ("GET /../Cargo.toml", "404"),
        ("GET /assets/", "404"),
        ("DELETE /", "405"),
    ] {
        assert!(get(line).await.starts_with(&format!("HTTP/1.1 {status}")), "{line}");
    }
}

#[tokio::test]
async fn only_the_servers_own_page_and_listed_origins_may_call() {
    let server =
        Harness::with(|config| config.allow_origins = vec!["HTTPS://Friend.example:443/".into()])
            .await;
    assert!(
        create_from(&server, "localhost:1", "http://localhost:1").await.contains("grpc-status:0")
    );
    let friend = create_from(&server, "localhost:1", "https://friend.example").await;
    assert!(
        friend.contains("grpc-status:0")
            && friend.contains("access-control-allow-origin: https://friend.example"),
        "{friend}"
    );
    assert!(friend.contains("grpc-status-details-bin"), "{friend}");

    let preflight = [
        "OPTIONS /snakepit.v1.GameService/CreateGame",
        "host: localhost",
        "origin: https://friend.example",
        "access-control-request-method: POST",
        "access-control-request-headers: authorization",
    ];
    assert!(
        http(server.server.address(), &preflight, b"")
            .await
            .contains("access-control-allow-headers: authorization")
    );

    for origin in
        ["https://stranger.example", "http://localhost:2", "null", "http://friend.example"]
    {
        assert!(
            create_from(&server, "localhost:1", origin).await.starts_with("HTTP/1.1 403"),
            "{origin}"
        );
    }
    assert_eq!(server.list().await.len(), 2);
}

#[tokio::test]
async fn an_open_server_turns_away_a_host_name_that_is_not_local() {
    let (open, for_guests) =
        (Harness::new().await, Harness::with(|config| config.guests = true).await);
    for (server, host, status) in [
        (&open, "127.0.0.1:5", "200"),
        (&open, "[::1]:5", "200"),
        (&open, "rebound.example", "403"),
        (&open, "localhost.example", "403"),
        (&for_guests, "rebound.example", "200"),
    ] {
        assert!(
            create_from(server, host, &format!("http://{host}"))
                .await
                .starts_with(&format!("HTTP/1.1 {status}")),
            "{host}"
        );
    }
}

#[tokio::test]
async fn grpc_from_a_proxy_that_keeps_the_pages_origin_meets_the_same_rules() {
    let server =
        Harness::with(|config| config.allow_origins = vec!["https://friend.example".into()]).await;
    let request = framed(0, seeded(&[1]).encode_to_vec());
    let create_from = async |origin| {
        server.post("GameService/CreateGame", &[GRPC, ("origin", origin)], &request).await
    };
    for origin in ["http://localhost", "https://friend.example"] {
        assert_eq!(create_from(origin).await.grpc_code().await, Code::Ok);
    }
    assert_eq!(create_from("https://stranger.example").await.status, 403);
    assert_eq!(server.list().await.len(), 2);
}

#[tokio::test]
async fn a_stream_tells_proxies_not_to_buffer_it() {
    let server = Harness::new().await;
    let game_id = server.create(seeded(&[1])).await;
    let request = framed(0, WatchGameRequest { game_id, ..Default::default() }.encode_to_vec());
    for content_type in ["application/grpc-web+proto", "application/connect+proto", GRPC.1] {
        let headers = [("content-type", content_type)];
        let stream = server.post("GameService/WatchGame", &headers, &request).await;
        assert_eq!(stream.headers["x-accel-buffering"], "no", "{content_type}");
    }
}

/// Browsers speak HTTP/2 whenever there is TLS.
#[tokio::test]
async fn a_page_learns_the_servers_time_over_http2_too() {
    let server = Harness::new().await;
    let before = SystemTime::now() - Duration::from_secs(1);
    for content_type in ["application/grpc-web+proto", "application/proto"] {
        let answer =
            server.post("GameService/GetGame", &[("content-type", content_type)], "").await;
        let date = httpdate::parse_http_date(answer.headers["date"].to_str().unwrap()).unwrap();
        assert!((before..=SystemTime::now()).contains(&date));
    }
}

#[tokio::test]
async fn the_headers_of_the_wordiest_refusals_pass_a_proxy_that_takes_4_kb() {
    let server = Harness::new().await;
    let piece = NewPlayer { piece: "\u{10fffd}".repeat(16), ..Default::default() };
    let label = |n| (format!("{n}{}", "é".repeat(100)), "\n".into());
    for request in [
        CreateGameRequest { players: vec![piece; 30], ..Default::default() },
        CreateGameRequest { labels: (0..8).map(label).collect(), ..seeded(&[1]) },
        CreateGameRequest { labels: [("é".repeat(9_000), "".into())].into(), ..seeded(&[1]) },
        CreateGameRequest {
            board_size: 10,
            snakes: (1..=60).map(|cell| (cell, 99)).collect(),
            ..seeded(&[1])
        },
    ] {
        let head = [CREATE, WEB, "host: localhost", "origin: http://localhost"];
        let refusal =
            http(server.server.address(), &head, &framed(0, request.encode_to_vec())).await;
        assert!(refusal.contains("grpc-status: 3") && refusal.contains("details-bin: "));
        assert!(refusal.len() < 4_000, "{refusal}");
    }
}

/// Over plain HTTP a browser sends no `Sec-Fetch-Site`, and a bare proxy replaces the host.
#[tokio::test]
async fn where_nothing_shows_whose_page_calls_only_what_needs_a_preflight_is_served() {
    let server = Harness::with(|config| config.guests = true).await;
    let origin = "origin: http://games.test";
    let created = create_from(&server, "127.0.0.1:1", "http://games.test").await;
    assert!(created.contains("grpc-status:0") && !created.contains("allow-origin"), "{created}");

    let preflight = CREATE.replace("POST", "OPTIONS");
    for (line, header) in [
        (&*preflight, "access-control-request-method: POST"),
        (&*preflight, WEB),
        (CREATE, "accept: */*"),
        (CREATE, "content-type: text/plain"),
        (CREATE, "content-type: text/plain; application/json"),
        (CREATE, "content-type: application/json, text/plain"),
        (CREATE, "content-type: application/x-www-form-urlencoded"),
        (CREATE, "content-type: multipart/form-data"),
        (CREATE, "content-type: application/grpc"),
    ] {
        let head = [line, "host: 127.0.0.1:1", origin, header];
        let refusal = http(server.server.address(), &head, b"{}").await;
        assert!(refusal.starts_with("HTTP/1.1 403"), "{header}: {refusal}");
        assert!(refusal.contains("grpc-message: pages of other sites"), "{header}: {refusal}");
    }
    for origin in ["null", "https://games.test"] {
        assert!(create_from(&server, "127.0.0.1:1", origin).await.starts_with("HTTP/1.1 403"));
    }
}
