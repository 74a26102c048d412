//! Starting, stopping and backing up the binary, as an operator would.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Output;
use std::sync::Arc;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::AsyncWriteExt;
use tokio::time::Instant;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::support::load::Load;
use crate::support::*;

#[track_caller]
pub fn assert_one_line(output: &Output, says: &str) {
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        (output.status.code(), stderr.lines().count(), output.stdout.len()),
        (Some(1), 1, 0),
        "{stderr}"
    );
    assert!(stderr.starts_with("snakepit: ") && stderr.contains(says), "{stderr}");
}

pub async fn serve(data: &Path, flags: &[&str]) -> Output {
    run([&["serve", "--listen", "127.0.0.1:0", "--data", data.to_str().unwrap()], flags].concat())
        .await
}

#[tokio::test]
async fn a_signal_ends_streams_with_shutting_down_and_exits_cleanly() {
    let data = tempfile::tempdir().unwrap();
    for signal in [Signal::TERM, Signal::INT] {
        let server = Process::on(data.path(), &[]).await;
        let client = server.client();
        let mut ladders = client.watch(&client.create(seeded(&[1])).await, 1).await;
        let mut snake =
            client.watch_snake(&client.create_snake(SnakeSettings::default()).await).await;
        snake.snapshot().await;
        let _health = HealthClient::new(client.channel.clone())
            .watch(HealthCheckRequest::default())
            .await
            .unwrap();

        let (status, log) = server.end(signal).await;
        assert_eq!(status.code(), Some(0), "{log}");
        ladders.try_next().await.failed(Code::Unavailable, "SHUTTING_DOWN");
        snake.0.message().await.failed(Code::Unavailable, "SHUTTING_DOWN");
        assert!(!data.path().join("snakepit.db-wal").exists(), "the store was not closed");
    }
}

#[tokio::test(start_paused = true)]
async fn neither_a_frozen_client_nor_a_hung_store_holds_up_stopping_for_five_seconds() {
    let server = Harness::paused().await;
    let id = server.create(seeded(&[1])).await;
    let mut frozen = server.server.pipes()();
    frozen.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").await.unwrap();
    let (_gate, arrived) = server.store.gate_next_write();
    let client = server.connect();
    tokio::spawn(async move { client.try_hold(&id, 1, "").await });
    arrived.await;

    let began = Instant::now();
    server.server.stop().await;
    assert!(began.elapsed() < Duration::from_secs(5));
}

#[tokio::test]
async fn a_server_that_cannot_start_says_why_in_one_line() {
    let root = tempfile::tempdir().unwrap();
    let data = root.path().join("data");
    let first = Process::on(&data, &[]).await;
    let busy = first.url.trim_start_matches("http://");
    assert_one_line(&run(["--store", "memory", "--listen", busy]).await, "already in use");
    assert_one_line(&serve(&data, &[]).await, "another server is using it");
    assert_one_line(
        &serve(&data.join("snakepit.lock/below a file"), &[]).await,
        "choose one that can be written",
    );
    first.end(Signal::TERM).await;

    let key = root.path().join("key.pem");
    std::fs::write(&key, "no PEM").unwrap();
    let key = key.to_str().unwrap();
    for (flags, says) in [
        (&["--store", "redis"][..], "--store takes"),
        (&["--api-key", ""], "--api-key is empty"),
        (&["--allow-origin", "example.com"], "is not an origin"),
        (&["--allow-origin", "*"], "is not an origin"),
        (&["--retain", "0s"], "--retain"),
        (&["--tls-cert", key, "--tls-key", key], "holds no certificate"),
    ] {
        assert_one_line(&serve(&data, flags).await, says);
    }
    assert_one_line(
        &run(["--store", "memory", "--listen", "0.0.0.0:0"]).await,
        "add --api-key or --guests",
    );
}

#[tokio::test]
async fn data_that_is_not_ours_to_read_is_refused_and_left_untouched() {
    let data = tempfile::tempdir().unwrap();
    let database = data.path().join("snakepit.db");
    Process::on(data.path(), &[]).await.end(Signal::TERM).await;
    let refused = async |says| {
        let before = std::fs::read(&database).unwrap();
        assert_one_line(&serve(data.path(), &[]).await, says);
        assert!(std::fs::read(&database).unwrap() == before);
    };
    rusqlite::Connection::open(&database).unwrap().pragma_update(None, "user_version", 99).unwrap();
    refused("a newer version of Snakepit wrote it, in format 99").await;
    rusqlite::Connection::open(&database)
        .unwrap()
        .pragma_update(None, "application_id", 7)
        .unwrap();
    refused("another program's database").await;
    std::fs::write(&database, "a letter, and no database, however long it goes on").unwrap();
    refused("not a database").await;
}

#[tokio::test]
async fn flags_come_from_variables_and_the_data_is_its_owners_alone() {
    let root = tempfile::tempdir().unwrap();
    let variables = [
        ("SNAKEPIT_LISTEN", "localhost:0"),
        ("SNAKEPIT_API_KEY", "old new"),
        ("SNAKEPIT_GUESTS", "0"),
    ];
    let server = Process::start(|command| command.current_dir(root.path()).envs(variables)).await;
    server
        .client()
        .games()
        .create_game(seeded(&[1]))
        .await
        .failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    for key in ["old", "new"] {
        server.client().bearing(key).create(seeded(&[1])).await;
    }
    for name in ["", "snakepit.db", "snakepit.db-wal"] {
        let mode =
            root.path().join("snakepit-data").join(name).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name}");
    }
    assert_eq!(
        run(["--version"]).await.stdout,
        concat!("snakepit ", env!("CARGO_PKG_VERSION"), "\n").as_bytes()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_backup_of_a_busy_store_opens_whole() {
    let root = tempfile::tempdir().unwrap();
    let [data, copy] =
        ["data", "copy"].map(|name| root.path().join(name).to_str().unwrap().to_owned());
    assert_one_line(&run(["backup", "--data", &data, &copy]).await, "it has no snakepit.db");
    let server = Process::on(data.as_ref(), &[]).await;
    let client = server.client();
    let mut load = Load::start(Arc::new(move || client.clone()), 3, Duration::ZERO).await;
    load.advance(20).await;

    let output = run(["backup", "--data", &data, &copy]).await;
    assert!(output.status.success() && output.stdout.starts_with(b"copied 3 games"), "{output:?}");
    assert_one_line(&run(["backup", "--data", &data, &copy]).await, "never replaces");
    let restored = Process::on(copy.as_ref(), &[]).await;
    for id in &load.games {
        let history = restored.client().history(id).await;
        assert!(history.len() > 20 && server.client().history(id).await.starts_with(&history));
    }
    load.check().await;
}

#[tokio::test(start_paused = true)]
async fn retain_deletes_finished_and_abandoned_games_but_none_in_use() {
    let server = Harness::paused_with(|config| config.retain = Some(Duration::from_mins(10))).await;
    let mut ids = Vec::new();
    for _ in 0..4 {
        ids.push(server.create(endless(&[1])).await);
    }
    let [finished, abandoned, watched, played] = ids.try_into().unwrap();
    server.cancel(&finished).await.unwrap();
    server.create_snake(SnakeSettings::default()).await;
    let _watcher = server.watch(&watched, 1).await;
    tokio::time::sleep(Duration::from_mins(9)).await;
    assert_eq!(server.list().await.len(), 4);
    server.turn(&played, 1).await;
    tokio::time::sleep(Duration::from_mins(3)).await;

    assert_eq!(
        server.list().await.into_iter().map(|game| game.game_id).collect::<Vec<_>>(),
        [played, watched]
    );
    assert_eq!(server.list_snakes(SnakeStatus::Unspecified).await, []);
    server.try_get(&abandoned).await.failed(Code::NotFound, "GAME_NOT_FOUND");
}

#[tokio::test(start_paused = true)]
async fn retain_spares_a_game_that_waits_on_a_deadline_even_through_an_outage() {
    let mut server =
        Harness::paused_with(|config| config.retain = Some(Duration::from_mins(1))).await;
    let rules = Some(Rules { turn_timeout: millis(10 * 60_000), ..rotation() });
    let id = server.create(CreateGameRequest { rules, ..endless(&[1, 2]) }).await;
    tokio::time::sleep(Duration::from_mins(9)).await;
    assert_eq!(server.metric("games_in_memory"), 0.0);
    assert!(server.roll(&id, 1).await.success());

    server.crash(Duration::from_mins(20)).await;
    tokio::time::sleep(Duration::from_mins(3)).await;
    assert!(server.roll(&id, 2).await.success());

    server.cancel(&id).await.unwrap();
    tokio::time::sleep(Duration::from_mins(3)).await;
    server.try_get(&id).await.failed(Code::NotFound, "GAME_NOT_FOUND");
}
