//! The real nginx in front of the servers, and the real PgBouncer behind them.

use std::fs;
use std::net::SocketAddr;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio_postgres::{NoTls, SimpleQueryMessage};

use crate::postgres::{NOBODY, PASSWORD, Postgres, url_of};
use crate::rig::{Cluster, insist, server};
use crate::starting::refused;
use crate::support::exchange::framed;
use crate::support::*;

/// A program on ports that were kept for it, stopped when dropped.
struct Proxy {
    child: Child,
    _reserved: Vec<TcpSocket>,
}

fn reserve() -> (TcpSocket, u16) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).and(socket.bind(([127, 0, 0, 1], 0).into())).unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

impl Proxy {
    async fn start(program: &str, arguments: &[&str], reserved: Vec<TcpSocket>) -> Self {
        let mut command = Command::new(program);
        command
            .env("PATH", "/usr/local/bin:/usr/sbin:/usr/bin")
            .args(arguments)
            .stderr(Stdio::null());
        if geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        let child = command.spawn().unwrap_or_else(|error| panic!("install {program}: {error}"));
        let addresses = Vec::from_iter(reserved.iter().map(|socket| socket.local_addr().unwrap()));
        let proxy = Self { child, _reserved: reserved };
        for address in addresses {
            eventually("it listens", || async { TcpStream::connect(address).await.ok() }).await;
        }
        proxy
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        kill_process(Pid::from_child(&self.child), Signal::KILL).ok();
        self.child.wait().ok();
    }
}

/// `site` is what would stand in conf.d. The database only lends its folder.
async fn nginx(database: &Postgres, site: &str, ports: Vec<TcpSocket>) -> Proxy {
    let folder = database.socket_folder();
    let paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|it| format!("{it}_temp_path {folder}/{it};"));
    let whole = format!(
        "daemon off; master_process off; pid {folder}/nginx.pid; events {{}} http {{ access_log off; {} {site} }}",
        paths.join(" ")
    );
    Proxy::start("nginx", &["-e", "stderr", "-c", &database.file("nginx.conf", &whole)], ports)
        .await
}

/// Opens a stream as a browser does from a loopback address of its own, and gives what it has
/// read when that holds a snapshot or a refusal.
async fn watch_from(host: u8, port: u16, id: &str) -> (TcpStream, bool) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, host], 0).into()).unwrap();
    let mut stream = socket.connect(([127, 0, 0, 1], port).into()).await.unwrap();
    let body = framed(0, format!(r#"{{"gameId": "{id}"}}"#).as_bytes());
    let head = format!(
        "POST /snakepit.v1.GameService/WatchGame HTTP/1.1\r\nhost: games.test:81\r\norigin: http://games.test:81\r\nx-forwarded-for: 192.0.2.{}\r\ncontent-type: application/connect+json\r\ncontent-length: {}\r\n\r\n",
        rand::random::<u8>(),
        body.len()
    );
    stream.write_all(&[head.as_bytes(), &body].concat()).await.unwrap();
    let mut read = Vec::new();
    loop {
        let reading =
            tokio::time::timeout(std::time::Duration::from_mins(1), stream.read_buf(&mut read));
        assert_ne!(reading.await.expect("nothing came").unwrap(), 0);
        let text = String::from_utf8_lossy(&read);
        assert!(text.starts_with("HTTP/1.1 200"), "{text}");
        if text.contains("snapshot") || text.contains("resource_exhausted") {
            return (stream, text.contains("snapshot"));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_shipped_nginx_site_carries_every_protocol_past_a_dead_server() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let ((web_socket, web), (grpc_socket, grpc)) = (reserve(), reserve());
    let mut site =
        fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/nginx.conf")).unwrap();
    for n in 0..3 {
        site = site.replace(
            &format!("snakepit-{}:50051", n + 1),
            &cluster.server(n).url["http://".len()..],
        );
    }
    let site = site.replace("listen 8080", &format!("listen 127.0.0.1:{web}"));
    let site = site.replace("listen 50051", &format!("listen 127.0.0.1:{grpc}"));
    let _nginx = nginx(&database, &site, vec![web_socket, grpc_socket]).await;

    let client = Client::to(&format!("http://127.0.0.1:{grpc}"));
    let id = client.create(seeded(&[1])).await;
    let (mut watcher, mut gateway) = (client.watch(&id, 1).await, client.gateway().await.unwrap());
    let hold = HoldDiceRequest { game_id: id.clone(), player_id: 1, ..Default::default() };
    gateway.send([(1, call::Request::HoldDice(hold))]);
    assert!(
        matches!(gateway.next().await, (1, answer::Response::HoldDice(held)) if held.success())
    );
    assert_eq!(watcher.next().await.holder_id, Some(1));
    let faulty = CreateGameRequest {
        board_size: 10,
        snakes: (1..60).map(|it| (it, 99)).collect(),
        ..seeded(&[1])
    };
    client.games().create_game(faulty).await.failed(Code::InvalidArgument, "INVALID_FIELD");

    let address = SocketAddr::from(([127, 0, 0, 1], web));
    let page = http(address, &["GET /", "host: localhost"], b"").await;
    assert!(page.starts_with("HTTP/1.1 200") && page.contains("<title>Snakepit"), "{page}");

    cluster.end(cluster.owner(&database, &id).await.unwrap(), Signal::KILL).await;
    let dial: load::Dial = std::sync::Arc::new(move || client.clone());
    let get = |client: Client| {
        let game_id = id.clone();
        async move { client.games().get_game(GetGameRequest { game_id }).await }
    };
    assert_eq!(insist(&dial, get).await.unwrap().game.unwrap().holder_id, Some(1));
}

#[tokio::test]
async fn behind_either_kind_of_nginx_site_streams_flow_and_each_guest_has_a_share() {
    let database = Postgres::new().await;
    for way in ["proxy", "grpc"] {
        let flags = ["--guests", "--trusted-proxy", "127.0.0.1", "--max-streams", "8"];
        let (server, (socket, port)) = (server(&database.url(), &flags).await, reserve());
        let target =
            if way == "grpc" { server.url.replace("http", way) } else { server.url.clone() };
        let site = format!(
            "server {{ listen 127.0.0.1:{port}; location / {{ {way}_pass {target};
            {way}_set_header Host $http_host; {way}_set_header X-Forwarded-For $proxy_add_x_forwarded_for; }} }}"
        );
        let _nginx = nginx(&database, &site, vec![socket]).await;
        let (id, mut streams) = (server.client().create(seeded(&[1])).await, Vec::new());
        for host in [2, 2, 2, 2, 2, 3] {
            streams.push(watch_from(host, port, &id).await);
        }
        let flowing = Vec::from_iter(streams.iter().map(|(_, flows)| *flows));
        assert_eq!(flowing, [true, true, true, true, false, true], "{way}");
    }
}

async fn pgbouncer(database: &Postgres, settings: &str) -> (Proxy, String) {
    let (socket, port) = reserve();
    let users = database.file("users", &format!(r#""snakepit" "{PASSWORD}""#));
    let whole = format!(
        "[databases]\npostgres = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = scram-sha-256\nauth_file = {users}\n{settings}\n",
        database.port
    );
    (
        Proxy::start("pgbouncer", &[&database.file("pgbouncer.ini", &whole)], vec![socket]).await,
        url_of(&[port]),
    )
}

/// The settings that somebody has changed in each of three sessions of the pool.
async fn changed_settings(url: &str) -> Vec<String> {
    let changed = "BEGIN; SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
        AND name NOT IN ('client_encoding', 'DateStyle', 'TimeZone', 'standard_conforming_strings')";
    let (mut open, mut names) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        let (client, connection) = tokio_postgres::connect(url, NoTls).await.unwrap();
        tokio::spawn(connection);
        for message in client.simple_query(changed).await.unwrap() {
            if let SimpleQueryMessage::Row(row) = message {
                names.extend(row.get(0).map(str::to_owned));
            }
        }
        open.push(client);
    }
    for client in open {
        client.batch_execute("COMMIT").await.unwrap();
    }
    names
}

#[tokio::test]
async fn a_pool_of_transactions_is_refused_and_one_of_sessions_works_and_neither_keeps_a_setting() {
    let database = Postgres::new().await;
    for settings in ["pool_mode = transaction", "pool_mode = transaction\nserver_round_robin = 1"] {
        let (_pooler, url) = pgbouncer(&database, settings).await;
        // The second time, the pool has several sessions to choose from.
        for _ in 0..2 {
            refused(&["--listen", "127.0.0.1:0", "--store", &url], "transaction mode").await;
            assert_eq!(changed_settings(&url).await, [""; 0]);
        }
    }
    let (_pooler, url) = pgbouncer(&database, "pool_mode = session").await;
    let server = server(&url, &[]).await;
    server.client().turn(&server.client().create(seeded(&[1])).await, 1).await;
    server.kill().await;
    assert_eq!(changed_settings(&url).await, [""; 0]);
}
