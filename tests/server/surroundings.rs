//! What a supervisor, a secret store and a proxy need of a server.

use std::fs;
use std::net::SocketAddr;
use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::sleep;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::process::{assert_one_line, serve};
use crate::support::exchange::{Exchange, JSON, JSON_STREAM, framed};
use crate::support::*;
use crate::with;

/// The statuses of `/healthz` and `/readyz`, asked as a kubelet does, by the pod's address.
async fn probes(address: SocketAddr) -> [String; 2] {
    let probe = async |line| http(address, &[line, "host: 10.0.0.5"], b"").await[9..12].to_owned();
    [probe("GET /healthz").await, probe("GET /readyz").await]
}

#[tokio::test]
async fn a_failing_store_makes_a_server_unready_at_both_ports_but_never_unhealthy() {
    let server = Harness::with(|config| config.metrics = Some(config.listen)).await;
    let ports = [server.server.address(), server.server.metrics_address().unwrap()];
    let id = server.create(seeded(&[1])).await;
    server.store.plan(|| Fault::Refuse);
    server.try_hold(&id, 1, "").await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    for port in ports {
        assert_eq!(probes(port).await, ["200", "503"]);
    }
    server.store.plan(Fault::default);
    server.hold(&id, 1).await;
    for port in ports {
        assert_eq!(probes(port).await, ["200", "200"]);
    }
}

#[tokio::test]
async fn during_the_stop_delay_a_server_is_unready_and_answers_until_a_second_signal() {
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &["--stop-delay", "1h"]).await;
    let (client, address) = (server.client(), server.url["http://".len()..].parse().unwrap());
    let id = client.create(seeded(&[1])).await;
    let mut watcher = client.watch(&id, 1).await;
    let mut health = HealthClient::new(client.channel.clone());
    let mut health = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::Serving);

    server.signal(Signal::TERM);
    assert_eq!(health.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
    assert_eq!(probes(address).await, ["200", "503"]);
    server.client().turn(&id, 1).await;
    watcher.take(2).await;
    assert!(server.end(Signal::TERM).await.0.success());

    let server = Process::on(data.path(), &["--stop-delay", "50ms"]).await;
    assert!(server.end(Signal::TERM).await.0.success());
}

#[tokio::test(start_paused = true)]
async fn keys_follow_their_file_and_outlast_a_broken_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "\u{feff}old\r\n\r\n kept \r\n").unwrap();
    let server = Harness::paused_with(|config| {
        (config.api_keys, config.api_key_file) = (vec!["flag".into()], Some(file.path().into()));
    })
    .await;
    let accepted = async || {
        sleep(Duration::from_secs(3)).await;
        let mut accepted = Vec::new();
        for key in ["flag", "old", "kept", "new"] {
            let listed = server.bearing(key).listed(ListGamesRequest::default()).await;
            accepted.extend(listed.is_ok().then_some(key));
        }
        accepted
    };
    let (old, kept) = (server.bearing("old"), server.bearing("kept"));
    let (user, mut gateway) = (old.signed_in("ada").await, old.gateway().await.unwrap());
    let (mut ended, _) = old.open_feed(with!(WatchFeedRequest { from_now: true })).await.unwrap();
    let (mut lasting, _) =
        kept.open_feed(with!(WatchFeedRequest { from_now: true })).await.unwrap();
    for broken in [Some(""), Some("new\ntwo words"), None] {
        broken.map_or_else(|| fs::remove_file(&file), |text| fs::write(&file, text)).unwrap();
        assert_eq!(accepted().await, ["flag", "old", "kept"], "{broken:?}");
    }

    fs::write(&file, "kept\nnew").unwrap();
    assert_eq!(accepted().await, ["flag", "kept", "new"]);
    // The heartbeats that it was sent meanwhile come first.
    let end = loop {
        if let end @ Err(_) = ended.response().await {
            break end;
        }
    };
    end.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    gateway.try_next().await.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    user.listed(ListGamesRequest::default())
        .await
        .failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    let id = kept.create(seeded(&[1])).await;
    assert_eq!(lasting.next().await.0.game_id, id);
}

#[tokio::test]
async fn a_new_certificate_is_served_once_its_key_is_there_too() {
    let folder = tempfile::tempdir().unwrap();
    let (chain, key) = (folder.path().join("chain"), folder.path().join("key"));
    let [old, new] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["localhost".into()]).unwrap());
    fs::write(&chain, old.cert.pem())
        .and(fs::write(&key, old.signing_key.serialize_pem()))
        .unwrap();
    let flags = ["--tls-cert", chain.to_str().unwrap(), "--tls-key", key.to_str().unwrap()];
    let server = Process::on(&folder.path().join("data"), &flags).await;
    let trusting = async |certificate: &rcgen::Certificate| {
        let trust = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(certificate.pem()));
        let endpoint = Endpoint::from_shared(server.url.clone()).unwrap();
        endpoint
            .tls_config(trust.domain_name("localhost"))
            .unwrap()
            .connect()
            .await
            .ok()
            .map(Client::over)
    };
    let early = trusting(&old.cert).await.unwrap();
    let id = early.create(seeded(&[1])).await;
    let mut watcher = early.watch(&id, 1).await;

    fs::write(&chain, new.cert.pem()).unwrap();
    server.until_logged("it is not the key of the certificate").await;
    assert!(trusting(&old.cert).await.is_some());
    fs::write(&key, new.signing_key.serialize_pem()).unwrap();
    eventually("the new certificate is served", || trusting(&new.cert)).await.turn(&id, 1).await;
    assert!(trusting(&old.cert).await.is_none());
    watcher.take(2).await;
}

#[tokio::test]
async fn a_bad_file_network_or_lease_is_refused_at_the_start() {
    let folder = tempfile::tempdir().unwrap();
    let (path, data) = (folder.path().join("keys"), folder.path().join("data"));
    let flags = ["--api-key-file", path.to_str().unwrap()];
    assert_one_line(&serve(&data, &flags).await, "No such file");
    for (text, says) in [("\n", "holds no key"), ("one\n\ntwo words", "the key on line 3 has")] {
        fs::write(&path, text).unwrap();
        assert_one_line(&serve(&data, &flags).await, says);
    }
    assert_one_line(
        &serve(&data, &["--trusted-proxy", "proxy"]).await,
        "not an address or a network",
    );
    assert_one_line(&serve(&data, &["--lease", "1s"]).await, "from 2s to 10m");
}

async fn behind_a_proxy(configure: impl FnOnce(&mut snakepit::Config)) -> Harness {
    Harness::paused_with(|config| {
        (config.guests, config.trusted_proxies) = (true, vec!["192.0.2.0/29".into()]);
        configure(config);
    })
    .await
}

#[tokio::test(start_paused = true)]
async fn each_guest_behind_a_trusted_proxy_has_a_share_and_nobody_else_can_claim_one() {
    for (peer, shares) in [(1, [16, 0, 8]), (9, [16, 0, 0])] {
        let server = behind_a_proxy(|config| config.max_streams = 32).await;
        let watch = format!(r#"{{"gameId": "{}"}}"#, server.create(seeded(&[1])).await);
        let (pipes, mut open) = (server.server.pipes_from([192, 0, 2, peer].into()), Vec::new());
        let claims = ["198.51.100.1", "198.51.100.7, 198.51.100.1", "198.51.100.2"];
        for (claim, share) in claims.into_iter().zip(shares) {
            let (before, headers) =
                (server.metric("watchers"), [JSON_STREAM, ("x-forwarded-for", claim)]);
            for _ in 0..20 {
                let body = framed(0, watch.as_bytes());
                open.push(Exchange::post(pipes(), "GameService/WatchGame", &headers, body).await);
            }
            assert_eq!(server.metric("watchers") - before, f64::from(share), "{peer}: {claim}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_proxys_connections_count_against_whoever_is_using_them() {
    let server = behind_a_proxy(|config| config.max_connections = 32).await;
    let (pipes, mut open) = (server.server.pipes_from([192, 0, 2, 1].into()), Vec::new());
    for (guest, share) in [("198.51.100.1", 16), ("198.51.100.2", 8)] {
        let head = format!(
            "POST /snakepit.v1.GameService/AnalyzeBoard HTTP/1.1\r\nhost: a\r\nx-forwarded-for: {guest}\r\ncontent-type: {}\r\ncontent-length: 15\r\n\r\n{{\"boardSize\":1}}",
            JSON.1
        );
        let before = open.len();
        loop {
            let (mut pipe, mut status) = (pipes(), [0; 12]);
            pipe.write_all(head.as_bytes()).await.and(pipe.read_exact(&mut status).await).unwrap();
            if &status != b"HTTP/1.1 200" {
                break;
            }
            open.push(pipe);
        }
        assert_eq!(open.len() - before, share);
    }
}

#[tokio::test]
async fn a_browser_vouches_for_the_servers_own_page_where_a_proxy_has_changed_the_host() {
    let server = Harness::with(|config| config.guests = true).await;
    for (site, status) in [("same-origin", 200), ("same-site", 403), ("cross-site", 403)] {
        let headers = [JSON, ("origin", "https://games.example"), ("sec-fetch-site", site)];
        assert_eq!(server.post("GameService/AnalyzeBoard", &headers, "{}").await.status, status);
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_asks_for_as_many_open_files_as_it_needs() {
    let script = format!(
        "ulimit -Sn 100; exec '{}' --store memory --listen 127.0.0.1:0 --max-connections 500",
        env!("CARGO_BIN_EXE_snakepit")
    );
    let mut shell = tokio::process::Command::new("sh");
    let shell = shell.args(["-c", &script]).stdout(std::process::Stdio::piped()).kill_on_drop(true);
    let mut server = shell.stderr(std::process::Stdio::null()).spawn().unwrap();
    server.stdout.as_mut().unwrap().read_u8().await.unwrap();
    let limits = fs::read_to_string(format!("/proc/{}/limits", server.id().unwrap())).unwrap();
    let line = limits.lines().find_map(|line| line.strip_prefix("Max open files")).unwrap();
    let [soft, hard] =
        [0, 1].map(|n| line.split_whitespace().nth(n).unwrap().parse::<u64>().unwrap());
    assert_eq!(soft, hard.min(2_548));
}
