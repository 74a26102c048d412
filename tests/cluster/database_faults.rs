//! A database that is out of reach, crashes, or hands over to a standby.

use std::time::Duration;

use rustix::process::Signal;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};

use crate::postgres::{PASSWORD, Postgres, url_of};
use crate::rig::{Cable, Cluster, end_of, game_at, server};
use crate::support::*;

#[tokio::test(flavor = "multi_thread")]
async fn a_server_cut_off_from_the_database_steps_aside_and_comes_back() {
    let database = Postgres::new().await;
    let cable = Cable::to(database.port).await;
    let cluster = Cluster::with([url_of(&[cable.port]), database.url(), database.url()], &[]).await;
    let idle = cluster.at(0).create(seeded(&[1])).await;
    let mut load = cluster.load().await;
    assert_eq!(cluster.owner(&database, &load.games[0]).await, Some(0));

    // Once it has caught up, this watcher needs nothing from the database.
    let newest = cluster.at(0).get(&load.games[0]).await.sequence;
    let mut watcher = cluster.at(0).watch(&load.games[0], newest).await;
    watcher.take(20).await;
    cable.set_cut(true);
    cluster.until_serving(false, &[0]).await;
    end_of(watcher).await.failed(Code::Unavailable, "OWNER_CHANGED");
    load.advance(6).await;
    cluster.at(1).turn(&idle, 1).await;
    cluster.at(0).try_get(&idle).await.failed(Code::Unavailable, "STORE_UNAVAILABLE");

    cable.set_cut(false);
    assert_eq!(game_at(&cluster.at(0), &idle).await.sequence, 3);
    cluster.check(load).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_database_crashes_under_load_and_all_recovers_without_a_restart() {
    let mut database = Postgres::new().await;
    // The servers must not take this for an answer.
    database.set(&[("synchronous_commit", "off"), ("wal_writer_delay", "10s")]).await;
    let mut cluster = Cluster::on(&database).await;
    let mut load = cluster.load().await;
    for _ in 0..2 {
        database.crash();
        cluster.until_serving(false, &[0, 1, 2]).await;
        cluster
            .at(0)
            .games()
            .create_game(seeded(&[1]))
            .await
            .failed(Code::Unavailable, "STORE_UNAVAILABLE");
        database.start().await;
        load.advance(10).await;
    }
    cluster.check(load).await;
    let log = cluster.end(0, Signal::TERM).await;
    assert!(log.contains("the store is failing") && !log.contains(PASSWORD), "{log}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_synchronous_standby_is_promoted_under_load_and_nothing_is_lost() {
    let mut primary = Postgres::new().await;
    let standby = primary.standby().await;
    primary.set(&[("synchronous_standby_names", "*")]).await;
    eventually("the standby is synchronous", || async {
        (primary.sql("SELECT sync_state FROM pg_stat_replication").await == "sync").then_some(())
    })
    .await;
    // The standby is named first, and must be passed over while it is one.
    let cluster = Cluster::with([(); 3].map(|()| url_of(&[standby.port, primary.port])), &[]).await;
    let load = cluster.load().await;
    primary.crash();
    assert_eq!(standby.sql("SELECT pg_promote()").await, "t");
    cluster.check(load).await;
}

#[tokio::test]
async fn servers_pass_over_a_primary_that_has_gone_silent() {
    let primary = Postgres::new().await;
    let (standby, cable) = (primary.standby().await, Cable::to(primary.port).await);
    primary.set(&[("synchronous_standby_names", "*")]).await;
    let cluster = Cluster::with(
        [(); 3].map(|()| url_of(&[cable.port, standby.port]) + "?connect_timeout=4"),
        &[],
    )
    .await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    cluster.at(1).turn(&id, 1).await;
    cable.set_cut(true);
    standby.sql("SELECT pg_promote()").await;
    cluster.until_serving(false, &[2]).await;
    assert_eq!(game_at(&cluster.at(2), &id).await.sequence, 3);
}

#[tokio::test]
async fn a_store_that_is_behind_a_servers_memory_fails_its_streams() {
    let mut primary = Postgres::new().await;
    let mut standby = primary.standby().await;
    let cluster = Cluster::with([(); 3].map(|()| url_of(&[primary.port, standby.port])), &[]).await;
    let client = cluster.at(0);
    let id = client.create(seeded(&[1])).await;
    let written = primary.sql("SELECT pg_current_wal_lsn()").await;
    eventually("the standby has the game", || async {
        (standby.sql(&format!("SELECT pg_last_wal_replay_lsn() >= '{written}'")).await == "t")
            .then_some(())
    })
    .await;
    standby.crash();

    let watcher = client.watch(&id, 0).await;
    client.turn(&id, 1).await;
    primary.crash();
    standby.start().await;
    standby.sql("SELECT pg_promote()").await;
    assert_eq!(end_of(watcher).await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(game_at(&client, &id).await.sequence, 1);
    client.try_watch(&id, Some(3)).await.failed(Code::OutOfRange, "SEQUENCE_AHEAD");
}

#[tokio::test]
async fn while_no_standby_confirms_nothing_is_answered_and_connections_do_not_pile_up() {
    let database = Postgres::new().await;
    let server = server(&database.url(), &[]).await;
    let client = server.client();
    let id = client.create(seeded(&[1])).await;
    database.set(&[("synchronous_standby_names", "absent")]).await;
    let stuck = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    eventually("the lease's renewal is stuck", || async {
        (database.sql(stuck).await != "0").then_some(())
    })
    .await;
    client.try_hold(&id, 1, "hold").await.failed(Code::Unavailable, "STORE_UNAVAILABLE");
    let queued = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%INSERT INTO servers%'";
    eventually("a try at a new lease waits its turn", || async {
        (database.sql(queued).await != "0").then_some(())
    })
    .await;

    database.set(&[("synchronous_standby_names", "")]).await;
    game_at(&client, &id).await;
    assert_eq!(client.try_hold(&id, 1, "hold").await.unwrap().sequence, 2);
}

/// Relays a connection until it has been idle for a while, and then swallows all that `near` sends.
async fn forget_when_idle(mut near: TcpStream, target: u16) -> std::io::Result<u64> {
    let mut far = TcpStream::connect(("127.0.0.1", target)).await?;
    let (mut up, mut down) = ([0; 4096], [0; 4096]);
    loop {
        tokio::select! {
            Ok(read @ 1..) = near.read(&mut up) => far.write_all(&up[..read]).await?,
            Ok(read @ 1..) = far.read(&mut down) => near.write_all(&down[..read]).await?,
            () = tokio::time::sleep(Duration::from_secs(2)) => break,
        }
    }
    drop(far);
    copy(&mut near, &mut sink()).await
}

#[tokio::test]
async fn a_move_succeeds_after_the_network_has_dropped_an_idle_connection_unseen() {
    let (database, nat) = (Postgres::new().await, TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (url, target) = (url_of(&[nat.local_addr().unwrap().port()]), database.port);
    tokio::spawn(async move {
        while let Ok((near, _)) = nat.accept().await {
            tokio::spawn(forget_when_idle(near, target));
        }
    });
    let server = server(&url, &[]).await;
    let id = server.client().create(seeded(&[1])).await;
    server.client().hold(&id, 1).await;
    let for_turns = "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'WITH made AS%'";
    assert_eq!(database.sql(for_turns).await, "1");
    eventually("the connection is dropped", || async {
        (database.sql(for_turns).await == "0").then_some(())
    })
    .await;
    assert_eq!(server.client().try_roll(&id, 1, "").await.unwrap().sequence, 3);
}
