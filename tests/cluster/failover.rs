//! Servers that die, stop and freeze.

use rustix::process::Signal;

use crate::postgres::Postgres;
use crate::rig::{Cluster, end_of, game_at};
use crate::support::*;
use crate::with;

/// Asks the database, since a call on the game would have a server adopt it.
async fn last_record(database: &Postgres, id: &str) -> u32 {
    let last = format!("SELECT last_number FROM snakepit.games WHERE id = '{id}'");
    database.sql(&last).await.parse().unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn an_owner_is_killed_under_load_and_its_games_go_on_elsewhere() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let (mut load, gateway) = cluster.load_with_gateway().await;
    let owner = cluster.owner(&database, &load.games[0]).await.unwrap();
    // Nobody calls on this one, so only a sweep can find it.
    let bots = CreateGameRequest { players: vec![bot(), bot()], ..endless(&[]) };
    let mut orphans = vec![cluster.at(owner).create(bots).await];
    for game in &load.games {
        let is_owners = cluster.owner(&database, game).await == Some(owner);
        orphans.extend(is_owners.then(|| game.clone()));
    }
    cluster.end(owner, Signal::KILL).await;
    let outlasting = "SELECT count(*) FROM snakepit.servers WHERE expires > now() + '8 seconds'";
    assert_eq!(
        database.sql(outlasting).await,
        "0",
        "a lease leaves no time to adopt its games within 10 seconds"
    );
    load.advance(20).await;
    for game in &orphans {
        // The dead server is no longer among those that can be named.
        eventually("another server has adopted the game", || cluster.owner(&database, game)).await;
        let at_adoption = last_record(&database, game).await;
        eventually("the game goes on there", || async {
            (last_record(&database, game).await > at_adoption).then_some(())
        })
        .await;
    }
    cluster.replace(owner).await;
    cluster.check(load).await;
    gateway.assert_used();
}

#[tokio::test(flavor = "multi_thread")]
async fn all_three_are_restarted_in_turn_under_load_cleanly_and_not() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let (mut load, gateway) = cluster.load_with_gateway().await;
    for (signal, n) in
        [Signal::TERM, Signal::KILL].into_iter().flat_map(|signal| (0..3).map(move |n| (signal, n)))
    {
        cluster.end(n, signal).await;
        cluster.replace(n).await;
        load.advance(10).await;
    }
    cluster.check(load).await;
    gateway.assert_used();
}

#[tokio::test]
async fn after_a_clean_stop_the_very_next_call_elsewhere_is_answered() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    cluster.at(1).turn(&id, 1).await;
    let watcher = cluster.at(2).watch(&id, 0).await;
    cluster.end(0, Signal::TERM).await;
    assert_eq!(cluster.at(1).turn(&id, 1).await.sequence, 5);
    end_of(watcher).await.failed(Code::Unavailable, "SHUTTING_DOWN");
    assert_eq!(cluster.at(2).history(&id).await.len(), 5);
}

#[tokio::test]
async fn a_frozen_servers_bots_and_timers_resume_with_no_call_and_its_snake_is_paused() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let (owner, other) = (cluster.at(0), cluster.at(1));
    let bots = CreateGameRequest {
        players: vec![bot(), bot()],
        rules: Some(with!(Rules { bot_delay: millis(50) })),
        ..endless(&[])
    };
    let bots = owner.create(bots).await;
    let snake = owner.running_snake(with!(SnakeSettings { wrap: true })).await;
    // The deadline passes while the game has no server, and is found less than five seconds late.
    let timed = CreateGameRequest {
        rules: Some(Rules { turn_timeout: millis(4_000), ..rotation() }),
        ..endless(&[1, 2])
    };
    let timed = owner.create(timed).await;
    let watcher = other.watch(&timed, 0).await;
    cluster.server(0).signal(Signal::STOP);
    end_of(watcher).await.failed(Code::Unavailable, "OWNER_CHANGED");

    let stored = async |id: &str| last_record(&database, id).await;
    let at_death = stored(&bots).await;
    eventually("the bots, the timer and Snake have moved", || async {
        let paused = other.list_snakes(SnakeStatus::Paused).await.len() == 1;
        (paused && stored(&bots).await > at_death + 3 && stored(&timed).await > 1).then_some(())
    })
    .await;
    let restarted = other.history(&timed).await.remove(1);
    assert!(
        matches!(restarted.kind, Some(Kind::TurnRestarted(_))) && restarted.holder_id == Some(1),
        "{restarted:?}"
    );
    model::fold(&other.history(&bots).await);
    assert_eq!(cluster.at(2).start_snake(&snake).await.unwrap().status(), SnakeStatus::Running);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_owner_frozen_past_its_lease_under_load_loses_and_doubles_nothing() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let mut load = cluster.load().await;
    let owner = cluster.owner(&database, &load.games[0]).await.unwrap();
    cluster.server(owner).signal(Signal::STOP);
    load.advance(6).await;
    cluster.server(owner).signal(Signal::CONT);
    cluster.check(load).await;
}

#[tokio::test]
async fn a_frozen_owner_that_wakes_writes_nothing_and_serves_nothing_stale() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let (frozen, other) = (cluster.at(0), cluster.at(1));
    let id = frozen.create(endless(&[1, 2])).await;
    frozen.hold(&id, 1).await;
    let (near, far) = (frozen.watch(&id, 2).await, other.watch(&id, 2).await);
    let snake = frozen.running_snake(with!(SnakeSettings { wrap: true })).await;

    cluster.server(0).signal(Signal::STOP);
    end_of(far).await.failed(Code::Unavailable, "OWNER_CHANGED");
    assert_eq!(game_at(&other, &id).await.sequence, 2);
    other.roll(&id, 1).await;
    other.hold(&id, 2).await;
    let ended = other.end_snake(&snake).await.unwrap();

    // These wait in its socket, and are the first things that it sees.
    let asking = async {
        tokio::join!(frozen.try_get(&id), frozen.try_roll(&id, 1, ""), frozen.try_snake(&snake))
    };
    let waking = async {
        // On this one thread, enough turns for the client's tasks to write all three.
        for _ in 0..100 {
            tokio::task::yield_now().await;
        }
        cluster.server(0).signal(Signal::CONT);
    };
    let ((got, rolled, seen), ()) = tokio::join!(asking, waking);
    let current = [
        got.map(|game| game.sequence == 4),
        rolled.map(|rolled| rolled.refusal() == Refusal::NotTheHolder),
        seen.map(|seen| seen == ended),
    ];
    for answer in current {
        assert!(
            answer
                .as_ref()
                .map_or_else(|status| status.code() == Code::Unavailable, |current| *current),
            "{answer:?}"
        );
    }
    end_of(near).await.failed(Code::Unavailable, "OWNER_CHANGED");
    assert_eq!(game_at(&frozen, &id).await, model::fold(&other.history(&id).await));
    assert_eq!((other.get(&id).await.sequence, frozen.snake(&snake).await), (4, ended));
}
