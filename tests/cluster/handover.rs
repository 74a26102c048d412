//! What a game keeps when its server changes, and what a reload must not be taken for.

use rustix::process::Signal;
use snakepit::{Config, Server, Storage};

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

fn timed(seconds: u64) -> CreateGameRequest {
    let rules = Rules { turn_timeout: millis(seconds * 1_000), ..rotation() };
    CreateGameRequest { rules: Some(rules), ..endless(&[1, 2]) }
}

/// What ends the first turn. It asks the database, since a call would load the game.
async fn first_turn_end(database: &Postgres, client: &Client, id: &str) -> Kind {
    let records = format!("SELECT last_number FROM snakepit.games WHERE id = '{id}'");
    eventually("the turn has ended", || async {
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        (database.sql(&records).await != "1").then_some(())
    })
    .await;
    client.history(id).await.remove(1).kind.unwrap()
}

#[tokio::test]
async fn a_change_of_owner_restarts_a_turn_only_if_it_leaves_little_time() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    // A frozen server's lease lasts 6 seconds more, and a stopped one's ends at once.
    let late = cluster.at(0).create(timed(9)).await;
    cluster.server(0).signal(Signal::STOP);
    let early = cluster.at(1).create(timed(16)).await;
    cluster.end(1, Signal::TERM).await;
    let heir = cluster.at(2);
    assert!(matches!(first_turn_end(&database, &heir, &late).await, Kind::TurnRestarted(_)));
    assert!(matches!(first_turn_end(&database, &heir, &early).await, Kind::TimedOut(_)));
}

#[tokio::test]
async fn a_game_that_is_evicted_and_loaded_just_before_its_deadline_times_out() {
    let database = Postgres::new().await;
    let mut config = Config::in_memory();
    config.storage = Storage::Postgres(database.url());
    let server = Server::start(config).await.unwrap();
    let client = Client::to(&server.url());
    let id = client.create(timed(20)).await;
    eventually("the game is evicted", || async {
        server.engine().evict();
        let metrics = server.metrics().render().unwrap();
        metrics.contains("games_in_memory{kind=\"ladders\"} 0").then_some(())
    })
    .await;
    assert!(matches!(first_turn_end(&database, &client, &id).await, Kind::TimedOut(_)));
}
