//! What a game keeps when its server changes, and what a reload must not be taken for.

use rustix::process::Signal;

use crate::postgres::Postgres;
use crate::rig::Cluster;
use crate::support::*;
use crate::with;

#[tokio::test]
async fn a_snake_whose_server_stops_cleanly_is_found_where_it_was() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let settings = with!(SnakeSettings { wrap: true, tick_interval: millis(10) });
    let id = cluster.at(0).running_snake(settings).await;
    eventually("it has moved", || async {
        (cluster.at(0).snake(&id).await.tick >= 20).then_some(())
    })
    .await;
    cluster.end(0, Signal::TERM).await;
    let back = cluster.at(1).snake(&id).await;
    assert!(back.status() == SnakeStatus::Paused && back.tick >= 20, "{back:?}");
}
