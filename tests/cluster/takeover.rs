//! When another server takes a game before its owner's lease is over, and when none does.
//! The leases here outlast the tests, so no takeover is owed to one that ran out.

use rustix::process::Signal;
use tokio::net::TcpSocket;

use crate::postgres::{Postgres, url_of};
use crate::rig::{Cable, Cluster, game_at, server};
use crate::support::*;
use crate::with;

const LONG_LEASE: [&str; 2] = ["--lease", "10m"];

/// Returns when a server has renewed its lease for two seconds, in which it would have buried another.
async fn after_many_beats(database: &Postgres) {
    let then = database.sql("SELECT now() + '2 seconds'").await;
    let renewed = format!("SELECT max(renewed) > '{then}' FROM snakepit.servers");
    eventually("it has renewed", || async { (database.sql(&renewed).await == "t").then_some(()) })
        .await;
}

async fn leases(database: &Postgres) -> String {
    database.sql("SELECT count(*) FROM snakepit.servers WHERE expires > now() + '9 minutes'").await
}

/// An address that refuses connections for as long as the socket is kept.
fn refusing() -> (TcpSocket, String) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    (socket, address)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_dead_servers_games_go_on_at_once_under_load() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::with([(); 3].map(|()| database.url()), &LONG_LEASE).await;
    let mut load = cluster.load().await;
    for n in 0..3 {
        let id = cluster.at(n).create(seeded(&[1])).await;
        cluster.at(n).turn(&id, 1).await;
        cluster.end(n, Signal::KILL).await;
        assert_eq!(game_at(&cluster.at((n + 1) % 3), &id).await.sequence, 3);
        load.advance(3).await;
        cluster.replace(n).await;
    }
    cluster.check(load).await;
}

#[tokio::test]
async fn a_server_that_is_restarted_on_its_port_does_not_wait_for_its_old_lease() {
    let (database, port) = (Postgres::new().await, Cable::to(1).await);
    let address = format!("127.0.0.1:{}", port.port);
    let flags = [&LONG_LEASE[..], &["--advertise", &address]].concat();
    let first = server(&database.url(), &flags).await;
    let id = first.client().create(seeded(&[1])).await;
    first.kill().await;
    game_at(&server(&database.url(), &flags).await.client(), &id).await;
}

#[tokio::test]
async fn an_owner_that_is_frozen_or_only_unreachable_keeps_its_games() {
    let (database, (_socket, nowhere)) = (Postgres::new().await, refusing());
    let hidden =
        server(&database.url(), &[&LONG_LEASE[..], &["--advertise", &nowhere]].concat()).await;
    let other = server(&database.url(), &LONG_LEASE).await;
    let id = hidden.client().create(seeded(&[1])).await;
    for signal in [Signal::CONT, Signal::STOP] {
        hidden.signal(signal);
        after_many_beats(&database).await;
        other.client().try_get(&id).await.failed(Code::Unavailable, "OWNER_CHANGED");
        assert_eq!(leases(&database).await, "2");
    }
    hidden.signal(Signal::CONT);
    game_at(&hidden.client(), &id).await;
}

/// Ends the sessions of the servers with that name, and does not tell them.
async fn cut_off(database: &Postgres, cable: &Cable, name: &str) {
    cable.set_cut(true);
    let sessions = format!("FROM pg_stat_activity WHERE application_name = '{name}'");
    let end = format!("SELECT count(pg_terminate_backend(pid)) {sessions}");
    eventually("they have ended", || async { (database.sql(&end).await == "0").then_some(()) })
        .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn an_owner_that_loses_only_the_database_keeps_its_games_and_answers_nothing_meanwhile() {
    let database = Postgres::new().await;
    let cable = Cable::to(database.port).await;
    let owner =
        server(&format!("{}?application_name=owner", url_of(&[cable.port])), &LONG_LEASE).await;
    let other = server(&database.url(), &LONG_LEASE).await;
    let id = owner.client().create(seeded(&[1])).await;
    let mut watcher = owner.client().watch(&id, 1).await;
    cut_off(&database, &cable, "owner").await;
    after_many_beats(&database).await;
    assert_eq!(leases(&database).await, "2");
    other.client().try_get(&id).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");

    cable.set_cut(false);
    game_at(&other.client(), &id).await;
    eventually("it writes again", || async { other.client().try_hold(&id, 1, "a").await.ok() })
        .await;
    assert_eq!(watcher.next().await.sequence, 2);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_owner_that_is_taken_for_dead_while_it_lives_gives_no_stale_answer() {
    let (database, (_socket, nowhere)) = (Postgres::new().await, refusing());
    let cable = Cable::to(database.port).await;
    let url = format!("{}?application_name=owner", url_of(&[cable.port]));
    let owner = server(&url, &[&LONG_LEASE[..], &["--advertise", &nowhere]].concat()).await;
    let (near, far) = (owner.client(), server(&database.url(), &LONG_LEASE).await);
    let id = near.create(seeded(&[1, 2])).await;
    cut_off(&database, &cable, "owner").await;
    game_at(&far.client(), &id).await;
    far.client().hold(&id, 1).await;
    near.try_get(&id).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    near.try_roll(&id, 1, "").await.failed(Code::Unavailable, "STORE_UNAVAILABLE");

    cable.set_cut(false);
    assert_eq!(game_at(&near, &id).await.holder_id, Some(1));
}

#[tokio::test(flavor = "multi_thread")]
async fn loads_even_out_with_no_event_lost_and_no_snake_paused() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &LONG_LEASE).await;
    let (first, mut snakes) = (cluster.at(0), Vec::new());
    for _ in 0..3 {
        snakes.push(first.running_snake(with!(SnakeSettings { wrap: true, rows: 100 })).await);
    }
    let mut load = cluster.load().await;
    for _ in 0..36 {
        first.create(CreateGameRequest { players: vec![bot(), bot()], ..endless(&[]) }).await;
    }
    let spread = "SELECT max(games) - min(games) <= 4 AND min(games) >= 10 FROM snakepit.servers";
    eventually("the loads are near even", || async {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        (database.sql(spread).await == "t").then_some(())
    })
    .await;
    for id in &snakes {
        assert_eq!(cluster.owner(&database, id).await, Some(0));
        assert_eq!(first.snake(id).await.status(), SnakeStatus::Running);
    }
    load.advance(3).await;
    cluster.check(load).await;
}

#[tokio::test]
async fn the_others_follow_a_server_to_its_new_certificate() {
    let database = Postgres::new().await;
    let renew = || {
        let made = rcgen::generate_simple_self_signed(["games.example".to_owned()]).unwrap();
        let key = database.file("key", &made.signing_key.serialize_pem());
        (database.file("chain", &made.cert.pem()), key, hex::encode(made.cert.der()))
    };
    let (chain, key, _) = renew();
    let other = server(&database.url(), &[]).await;
    let id = other.client().create(seeded(&[1])).await;
    let owner = server(&database.url(), &["--tls-cert", &chain, "--tls-key", &key]).await;
    other.end(Signal::TERM).await;
    let give = "UPDATE snakepit.games SET owner = (SELECT id FROM snakepit.servers)";
    database.sql(give).await;
    let other = server(&database.url(), &[]).await;
    // Calls and streams have a connection each, so the first stream makes a new one.
    other.client().turn(&id, 1).await;

    let published =
        format!("SELECT count(*) FROM snakepit.servers WHERE certificate = '\\x{}'", renew().2);
    eventually("it is published", || async {
        (database.sql(&published).await == "1").then_some(())
    })
    .await;
    let client = other.client();
    eventually("a stream opens", || async { client.try_watch(&id, Some(0)).await.ok() })
        .await
        .take(3)
        .await;
    assert!(!owner.end(Signal::TERM).await.1.contains("ERROR"));
}

#[tokio::test]
async fn a_games_next_owner_knows_the_ids_from_before_its_checkpoint() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::with([(); 3].map(|()| database.url()), &LONG_LEASE).await;
    let (owner, other) = (cluster.at(0), cluster.at(1));
    let id = owner.create(CreateGameRequest { rules: Some(rotation()), ..endless(&[1]) }).await;
    let late = owner.try_roll(&id, 1, "late").await.unwrap();
    for number in 0..1_005 {
        owner.try_roll(&id, 1, &number.to_string()).await.unwrap();
    }
    cluster.end(0, Signal::KILL).await;
    game_at(&other, &id).await;
    assert_eq!(other.try_roll(&id, 1, "late").await.unwrap(), late);
    assert_eq!(other.get(&id).await.rolls, 1_006);
}
