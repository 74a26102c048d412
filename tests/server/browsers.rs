//! The page and gRPC-Web, and which sites and host names may reach them.

use prost::Message;

use crate::support::*;

const CREATE: &str = "POST /snakepit.v1.GameService/CreateGame";
const WEB: &str = "content-type: application/grpc-web+proto";

async fn create_from(server: &Harness, host: &str, origin: &str) -> String {
    let message = seeded(&[1]).encode_to_vec();
    let body = [&[0, 0, 0, 0, message.len() as u8][..], &message].concat();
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
