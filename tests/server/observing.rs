//! What an operator sees: metrics, logs and reflection, and no secret in any of them.

use prost::Message;
use rustix::process::Signal;
use serde_json::Value;

use crate::support::*;
use crate::with;

#[tokio::test]
async fn metrics_count_calls_commits_games_and_watchers() {
    let data = tempfile::tempdir().unwrap();
    let mut config = snakepit::Config::in_memory();
    (config.storage, config.metrics) =
        (snakepit::Storage::Sqlite(data.path().into()), Some(config.listen));
    let server = snakepit::Server::start(config).await.unwrap();
    let client = Client::to(&server.url());
    let id = client.create(seeded(&[1])).await;
    let _watcher = client.watch(&id, 0).await;
    client.turn(&id, 1).await;
    client.try_get("no such game").await.unwrap_err();
    assert_eq!(
        client.send("GameService/NoSuchMethod", b"").await.unwrap_err().code(),
        Code::Unimplemented
    );

    let page =
        http(server.metrics_address().unwrap(), &["GET /metrics", "host: localhost"], b"").await;
    for line in [
        r#"snakepit_calls_total{method="HoldDice",code="OK"} 1"#,
        r#"snakepit_calls_total{method="GetGame",code="NOT_FOUND"} 1"#,
        r#"snakepit_call_duration_seconds_count{method="RollDiceAndMove"} 1"#,
        "snakepit_commit_duration_seconds_count 2",
        "snakepit_commit_batch_size_count 3",
        r#"snakepit_games_in_memory{kind="ladders"} 1"#,
        "snakepit_watchers 1",
        "snakepit_store_up 1",
    ] {
        assert!(page.lines().any(|have| have == line), "{line} is not in {page}");
    }
    assert!(!page.contains("NoSuchMethod"));
    assert!(
        http(server.address(), &["GET /metrics", "host: localhost"], b"")
            .await
            .starts_with("HTTP/1.1 404")
    );
}

#[tokio::test]
async fn refusals_are_logged_by_limit_but_not_one_by_one() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &["--max-streams", "1", "--log-format", "json"]).await;
    let client = server.client();
    let id = client.create(seeded(&[1])).await;
    let _watcher = client.watch(&id, 0).await;
    for _ in 0..100 {
        limited(client.try_watch(&id, None).await, "streams");
    }
    let (_, log) = server.end(Signal::TERM).await;
    let lines = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let refusals: Vec<_> = lines.filter(|line| line["limit"] == "streams").collect();
    assert!((1..10).contains(&refusals.len()), "{log}");
    assert_eq!([&refusals[0]["level"], &refusals[0]["address"]], ["WARN", "127.0.0.1"]);
}

#[tokio::test]
async fn no_seed_key_token_or_request_id_reaches_a_log_an_event_or_an_error() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(
        data.path(),
        &["--api-key", "hush-key", "--log-level", "trace", "--log-format", "json"],
    )
    .await;
    let client = server.client().bearing("hush-key");
    let create = with!(CreateGameRequest {
        player_ids: vec![1],
        seed: "hush-seed".into(),
        request_id: "hush-id".into(),
        require_tokens: true
    });
    let created = client.games().create_game(create.clone()).await.ok_reply();
    let (id, token) = (&created.game_id, &created.player_tokens[&1]);
    let player = client.bearing(token);
    player.try_hold(id, 1, "hush-hold").await.unwrap();
    player.try_roll(id, 1, "hush-roll").await.unwrap();

    let user_token = client.user_token("ada").await;
    let ada = client.bearing(&user_token);
    let matched = ada
        .quick_match(with!(QuickMatchRequest { request_id: "hush-match".into() }))
        .await
        .unwrap();
    ada.seat(&matched.game_id, "").await.unwrap();

    let errors = [
        ada.quick_match(QuickMatchRequest::default()).await.unwrap_err(),
        ada.cancel(id).await.unwrap_err(),
        client.bearing(&format!("{user_token}0")).cancel(id).await.unwrap_err(),
        player.try_roll(id, 1, "hush-hold").await.unwrap_err(),
        player.try_roll(id, 1, &"hush".repeat(99)).await.unwrap_err(),
        player.cancel(id).await.unwrap_err(),
        client.bearing("hush-wrong").cancel(id).await.unwrap_err(),
        client
            .games()
            .create_game(CreateGameRequest { seed: "hush".repeat(99), ..create })
            .await
            .unwrap_err(),
    ];
    let mut public: Vec<u8> = errors
        .iter()
        .flat_map(|error| [error.message().as_bytes(), error.details()].concat())
        .collect();
    public.extend(client.history(id).await.iter().flat_map(Message::encode_to_vec));
    public.extend(client.get(id).await.encode_to_vec());
    public.extend(client.history(&matched.game_id).await.iter().flat_map(Message::encode_to_vec));
    let listed = client.games().list_games(with!(ListGamesRequest { with_players: true })).await;
    public.extend(listed.ok_reply().encode_to_vec());
    let mut feed = client.feed_after("").await.unwrap();
    for _ in 0..3 {
        public.extend(feed.next().await.0.encode_to_vec());
    }

    let (_, log) = server.end(Signal::TERM).await;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines
            .iter()
            .any(|line| line["method"] == "CancelGame" && line["code"] == "PERMISSION_DENIED"),
        "{log}"
    );
    let public = format!("{}{log}", String::from_utf8_lossy(&public));
    let tokens = [token, &created.host_token, &user_token, &matched.seats[0].player_token];
    for secret in tokens.map(|token| &token[token.len() - 32..]).into_iter().chain(["hush"]) {
        assert!(!public.contains(secret), "{secret} is in {public}");
    }
}

#[tokio::test]
async fn both_versions_of_reflection_describe_the_contract_with_its_comments() {
    let server = Harness::new().await;
    macro_rules! describe {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::*;
            let symbol = server_reflection_request::MessageRequest::FileContainingSymbol(
                "snakepit.v1.GameService".into(),
            );
            let asked = tokio_stream::once(with!(ServerReflectionRequest {
                message_request: Some(symbol)
            }));
            let mut client =
                server_reflection_client::ServerReflectionClient::new(server.channel.clone());
            client
                .server_reflection_info(asked)
                .await
                .ok_reply()
                .message()
                .await
                .unwrap()
                .unwrap()
                .encode_to_vec()
        }};
    }
    for described in [describe!(v1), describe!(v1alpha)] {
        assert!(String::from_utf8_lossy(&described).contains("Presses the buzzer"));
    }
}
