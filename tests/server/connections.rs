//! What keeps a connection open and what closes it: bursts of small frames, idling and slow headers.

use std::time::Duration;

use prost::Message;
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::{sleep, timeout};

use crate::support::calls::hold;
use crate::support::exchange::{self, Exchange, GRPC, framed};
use crate::support::frames::{self, Frames};
use crate::support::*;
use crate::with;

const SECOND: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn one_call_messages_wait_in_their_window_while_the_connections_other_streams_go_on() {
    let server = Harness::paused_with(|config| config.max_calls = 4_097).await;
    let (id, other) = (server.create(seeded(&[1])).await, server.create(seeded(&[1])).await);
    let mut connection = exchange::connect(server.server.pipes()()).await;
    let (gate, _) = server.store.gate_next_write();
    let (mut requests, mut gateway) =
        Exchange::multiplex(&mut connection, (0..15_000).map(|_| hold(&id, 1))).await;
    sleep(SECOND).await;
    requests.reserve_capacity(1);
    assert_eq!(requests.capacity(), 0, "the server has taken them all");

    let get = framed(0, GetGameRequest { game_id: other }.encode_to_vec());
    let mut beside = Exchange::post_on(&mut connection, "GameService/GetGame", &[GRPC], get).await;
    assert_eq!(beside.grpc_code().await, Code::Ok);
    gate.add_permits(1);
    let answers = gateway.answers(15_000).await;
    assert!(answers.iter().map(|(tag, _)| *tag).eq(0..15_000));
    assert!(answers.iter().all(|(_, answer)| matches!(answer, answer::Response::HoldDice(_))));
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_ends_with_calls_unread_gives_the_connection_its_window_back() {
    let server = Harness::paused_with(|config| config.max_calls = 4_097).await;
    let id = server.create(seeded(&[1])).await;
    let mut connection = exchange::connect(server.server.pipes()()).await;
    // Each leaves a quarter of the connection's window unread.
    for _ in 0..6 {
        let (gate, _) = server.store.gate_next_write();
        let calls = [calls::roll(&id, 1), hold(&id, 1)].into_iter().cycle().take(10_000);
        let cancelled = Exchange::multiplex(&mut connection, calls).await;
        sleep(SECOND).await;
        drop(cancelled);
        sleep(SECOND).await;
        gate.add_permits(1);
    }
    let list = Exchange::post_on(&mut connection, "GameService/ListGames", &[GRPC], framed(0, ""));
    assert_eq!(timeout(SECOND, list).await.unwrap().grpc_code().await, Code::Ok);
}

#[tokio::test]
async fn a_full_servers_worth_of_calls_may_come_at_once() {
    let server = Harness::new().await;
    let game_id = server.create(seeded(&[1])).await;
    let hold = framed(0, with!(HoldDiceRequest { game_id, player_id: 1 }).encode_to_vec());
    // As many clients do, it ends each request in a frame of its own.
    let call = |stream| {
        let head = frames::head(stream, "GameService/HoldDice");
        [head, frames::data(stream, &hold), frames::end(stream)]
    };
    let mut connection = Frames::to(&server);
    connection.send((1..2 * 4_096).step_by(2).flat_map(call)).await;
    connection.until_streams_end(4_096).await;
    assert_eq!(server.metric("calls_total{method=\"HoldDice\",code=\"OK\"}"), 4_096.0);
}

#[tokio::test]
async fn frames_that_come_after_their_call_was_refused_spare_the_connection() {
    let server = Harness::new().await;
    let mut connection = Frames::to(&server);
    connection.send([frames::head(1, "GameService/Unknown")]).await;
    connection.until_streams_end(1).await;
    connection.send(vec![frames::data(1, &framed(0, "")); 10_000]).await;
    assert!(connection.answers_a_ping().await);
}

#[tokio::test]
async fn a_short_request_that_is_refused_before_it_has_come_is_not_reset_but_a_long_one_is() {
    let server = Harness::new().await;
    let mut connection = Frames::to(&server);
    for (stream, length, resets) in [(1, 5, 0), (3, 1 << 20, 1)] {
        connection.send([frames::head_announcing(stream, "GameService/Unknown", length)]).await;
        connection.until_streams_end(1).await;
        assert!(connection.answers_a_ping().await);
        assert_eq!(connection.resets, resets);
    }
}

#[tokio::test]
async fn a_request_may_come_a_byte_to_a_frame() {
    let server = Harness::new().await;
    let players = vec![with!(NewPlayer { name: "🐍".repeat(64) }); 200];
    let create = framed(0, with!(CreateGameRequest { players }).encode_to_vec());
    let mut connection = Frames::to(&server);
    let bytes = create.chunks(1).map(|byte| frames::data(1, byte));
    let head = frames::head(1, "GameService/CreateGame");
    connection.send([head].into_iter().chain(bytes).chain([frames::end(1)])).await;
    connection.until_streams_end(1).await;
    let players = server.get(&server.list().await[0].game_id).await.players;
    assert_eq!(players.iter().filter(|player| player.name == "🐍".repeat(64)).count(), 200);
}

const PROBE: &[u8] = b"GET /healthz HTTP/1.1\r\nhost: localhost\r\n\r\n";

/// A connection over HTTP/1.1.
struct Http1(DuplexStream);

impl Http1 {
    /// From 192.0.2.`host`, after one request.
    async fn used(server: &Harness, host: u8) -> Self {
        let mut connection = Self(server.server.pipes_from([192, 0, 2, host].into())());
        assert!(connection.is_served().await);
        connection
    }

    /// All that comes until it is quiet, or `None` if it is closed.
    async fn heard(&mut self) -> Option<String> {
        let mut heard = Vec::new();
        let closed = timeout(SECOND / 100, self.0.read_to_end(&mut heard)).await.is_ok();
        (!closed).then(|| String::from_utf8_lossy(&heard).into())
    }

    async fn is_served(&mut self) -> bool {
        self.0.write_all(PROBE).await.ok();
        self.heard().await.is_some_and(|response| response.starts_with("HTTP/1.1 200"))
    }
}

async fn still_open(connections: &mut [Http1]) -> Vec<bool> {
    let mut open = Vec::new();
    for connection in connections {
        open.push(connection.heard().await.is_some());
    }
    open
}

#[tokio::test(start_paused = true)]
async fn an_idle_connection_outlasts_a_balancers_ten_minutes_but_not_for_ever() {
    let server = Harness::paused().await;
    let mut connection = Http1::used(&server, 1).await;
    for idle in [5, 61, 620, 620] {
        sleep(idle * SECOND).await;
        assert!(connection.is_served().await, "after {idle} s");
    }
    sleep(661 * SECOND).await;
    assert_eq!(connection.heard().await, None);
}

#[tokio::test(start_paused = true)]
async fn slow_headers_close_a_connection_soon_however_long_it_was_idle() {
    let server = Harness::paused().await;
    for idle in [0, 13, 300] {
        let mut connection = Http1::used(&server, 1).await;
        sleep(idle * SECOND).await;
        for (second, byte) in PROBE.chunks(1).take(14).enumerate() {
            assert!(connection.0.write_all(byte).await.is_ok() || second >= 10, "{idle} s");
            sleep(SECOND).await;
        }
        assert_eq!(connection.heard().await, None, "after {idle} s");
    }
}

#[tokio::test(start_paused = true)]
async fn a_quiet_stream_is_not_idle() {
    let server = Harness::paused_with(|config| config.max_connections = 2).await;
    let id = server.create(seeded(&[1])).await;
    let mut connection = Http1::used(&server, 1).await;
    sleep(30 * SECOND).await;
    let watch = framed(0, format!(r#"{{"gameId": "{id}", "afterSequence": 1}}"#));
    let head = format!(
        "POST /snakepit.v1.GameService/WatchGame HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/connect+json\r\ncontent-length: {}\r\n\r\n",
        watch.len()
    );
    connection.0.write_all(&[head.as_bytes(), &watch].concat()).await.unwrap();
    for wait in [1, 900] {
        sleep(wait * SECOND).await;
        limited(server.connect().try_get(&id).await, "connections");
    }
    server.hold(&id, 1).await;
    assert!(connection.heard().await.unwrap().contains("diceHeld"));
}

#[tokio::test(start_paused = true)]
async fn idle_connections_give_way_to_newcomers_and_a_guests_own_go_first() {
    const PROXY: u8 = 9;
    let server = Harness::paused_with(|config| {
        (config.guests, config.api_keys, config.max_connections) = (true, vec!["key".into()], 8);
        config.trusted_proxies = vec![format!("192.0.2.{PROXY}")];
    })
    .await;
    // All that there is: the reserve, and the shares of three guests.
    let mut idle = Vec::new();
    for host in [PROXY, PROXY, 1, 1, 1, 2, 2, 3] {
        idle.push(Http1::used(&server, host).await);
    }
    let mut newcomers = Vec::new();
    let mut arrive = async |client: Client| {
        let created = client.games().create_game(seeded(&[1])).await;
        newcomers.push(client);
        created
    };
    limited(arrive(server.connect_from(4)).await, "connections");

    sleep(30 * SECOND).await;
    let (open, closed) = (true, false);
    arrive(server.connect_from(3)).await.unwrap();
    assert_eq!(still_open(&mut idle).await, [open, open, open, open, open, open, open, closed]);
    arrive(server.connect_from(4)).await.unwrap();
    assert_eq!(still_open(&mut idle).await, [open, open, closed, open, open, open, open, closed]);
    for host in 20..24 {
        arrive(server.connect_from(host)).await.unwrap();
    }
    limited(arrive(server.connect_from(5)).await, "connections");
    assert_eq!(still_open(&mut idle[..3]).await, [open, open, closed]);
    arrive(server.connect_from(5).bearing("key")).await.unwrap();
    assert_eq!(still_open(&mut idle[..3]).await, [closed, open, closed]);
}
