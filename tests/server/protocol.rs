//! What gRPC and HTTP/2 themselves ask of a server: deadlines, cancellation and health.

use std::time::Duration;

use prost::Message;
use tokio::time::{Instant, timeout};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::exchange::{GRPC, framed};
use crate::support::frames::{self, Frames};
use crate::support::*;
use crate::with;

/// Sends a call that allows 100 ms, from a client that keeps no deadline of its own. Gives its code.
async fn with_deadline(server: &Harness, method: &str, message: impl Message) -> Code {
    let (call, headers) = (format!("GameService/{method}"), [GRPC, ("grpc-timeout", "100m")]);
    server.post(&call, &headers, framed(0, message.encode_to_vec())).await.grpc_code().await
}

#[tokio::test(start_paused = true)]
async fn a_deadline_ends_a_call_or_a_stream_and_one_that_was_still_waiting_has_no_effect() {
    let server = Harness::paused().await;
    let game_id = server.create(seeded(&[1])).await;
    let (gate, arrived) = server.store.gate_next_write();
    tokio::join!(server.hold(&game_id, 1), async {
        arrived.await;
        let roll = with!(RollDiceAndMoveRequest { game_id: game_id.clone(), player_id: 1 });
        let late = timeout(Duration::from_secs(1), with_deadline(&server, "RollDiceAndMove", roll));
        assert_eq!(late.await, Ok(Code::DeadlineExceeded));
        gate.add_permits(1);
    });
    assert_eq!(server.get(&game_id).await.rolls, 0);

    let began = Instant::now();
    let watching = with_deadline(&server, "WatchGame", with!(WatchGameRequest { game_id }));
    assert_eq!(timeout(Duration::from_secs(1), watching).await, Ok(Code::DeadlineExceeded));
    assert!(began.elapsed() >= Duration::from_millis(100));
    server.until_metric("watchers", 0).await;
}

/// Sends calls and their cancellations all at once, as a server finds them after a stall, and
/// then a ping. Gives whether the ping was answered before any GOAWAY.
async fn survives_cancelled_calls(server: &Harness, count: u32) -> bool {
    let cancelled = |stream| [frames::head(stream, "GameService/GetGame"), frames::cancel(stream)];
    let mut connection = Frames::to(server);
    connection.send((1..2 * count).step_by(2).flat_map(cancelled)).await;
    connection.answers_a_ping().await
}

#[tokio::test]
async fn calls_cancelled_during_a_stall_spare_their_connection_but_a_flood_of_them_ends_it() {
    let server = Harness::new().await;
    assert!(survives_cancelled_calls(&server, 2_000).await);
    assert!(!survives_cancelled_calls(&server, 20_000).await);
    server.create(seeded(&[1])).await;
}

#[tokio::test]
async fn a_watcher_outlasts_the_calls_that_time_out_beside_it_while_the_server_is_frozen() {
    use rustix::process::Signal;
    let data = tempfile::tempdir().unwrap();
    let server = Process::on(data.path(), &[]).await;
    let client = server.client();
    let id = client.create(seeded(&[1])).await;
    let mut watcher = client.watch(&id, 1).await;
    server.signal(Signal::STOP);
    let calls = (0..200).map(|_| timeout(Duration::from_millis(300), client.try_get(&id)));
    let ended = futures_util::future::join_all(calls).await;
    // Its own time running out shows that the connection has sent the cancellations.
    timeout(Duration::from_millis(100), client.try_get(&id)).await.unwrap_err();
    server.signal(Signal::CONT);
    assert!(ended.iter().filter(|call| call.is_err()).count() > 100);
    client.turn(&id, 1).await;
    assert_eq!(watcher.next().await.sequence, 2);
}

#[tokio::test(start_paused = true)]
async fn health_knows_no_unknown_name_and_keeps_its_watcher_until_the_server_stops() {
    let server = Harness::paused().await;
    let mut health = HealthClient::new(server.channel.clone());
    let named = |service: &str| HealthCheckRequest { service: service.into() };
    assert_eq!(health.check(named("chess")).await.unwrap_err().code(), Code::NotFound);
    let mut unknown = health.watch(named("chess")).await.ok_reply();
    let mut known = health.watch(named("snakepit.v1.ArcadeService")).await.ok_reply();
    let next = async |stream: &mut tonic::Streaming<tonic_health::pb::HealthCheckResponse>| {
        stream.message().await.unwrap().map(|response| response.status())
    };
    assert_eq!(next(&mut unknown).await, Some(ServingStatus::ServiceUnknown));
    assert_eq!(next(&mut known).await, Some(ServingStatus::Serving));
    timeout(Duration::from_mins(5), next(&mut unknown)).await.unwrap_err();

    server.server.stop().await;
    assert_eq!(next(&mut known).await, Some(ServingStatus::NotServing));
    assert_eq!([next(&mut known).await, next(&mut unknown).await], [None, None]);
}
