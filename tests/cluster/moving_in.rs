//! `snakepit backup` from a single machine into a cluster, and `--retain` there.

use rustix::process::Signal;

use crate::postgres::{PASSWORD, Postgres};
use crate::rig::{Cluster, duel, server, whole_feed, wins};
use crate::starting::refused;
use crate::support::*;
use crate::with;

#[tokio::test(flavor = "multi_thread")]
async fn games_tokens_and_retry_memory_move_into_an_empty_cluster() {
    let (data, database) = (tempfile::tempdir().unwrap(), Postgres::new().await);
    let single = Process::on(data.path(), &[]).await;
    let before = single.client();
    let create =
        CreateGameRequest { require_tokens: true, request_id: "create".into(), ..seeded(&[1]) };
    let made = before.games().create_game(create.clone()).await.ok_reply();
    let (id, token) = (&made.game_id, &made.player_tokens[&1]);
    before.bearing(token).hold(id, 1).await;
    let rolled = before.bearing(token).try_roll(id, 1, "roll").await.unwrap();

    let bots = CreateGameRequest {
        players: vec![bot(), bot()],
        rules: Some(with!(Rules { bot_delay: millis(0) })),
        ..endless(&[])
    };
    let long = before.create(bots).await;
    before.watch(&long, 0).await.take(1_100).await;
    before.cancel(&long).await.unwrap();
    let snake = before.running_snake(with!(SnakeSettings { manual_clock: true })).await;
    let ticked = before.tick(&snake, 2, Direction::Up).await.unwrap();

    let url = database.url();
    let backup = ["backup", "--data", data.path().to_str().unwrap(), &url];
    let early = server(&url, &[]).await;
    refused(&backup, "servers are using it").await;
    early.end(Signal::TERM).await;
    // A deletion was cut short here once.
    database.sql("INSERT INTO snakepit.records VALUES (1, 4, '')").await;
    let copied = String::from_utf8(confined(&[], run(backup)).stdout).unwrap();
    assert!(copied == "copied 3 games to PostgreSQL\n" && !copied.contains(PASSWORD), "{copied}");
    refused(&backup, "already holds games").await;
    assert_eq!(database.sql("SELECT count(*) FROM snakepit.checkpoints").await, "1");

    let cluster = Cluster::on(&database).await;
    assert_eq!(cluster.at(0).list().await, before.list().await);
    assert_eq!(cluster.at(0).history(&long).await, before.history(&long).await);
    assert_eq!(cluster.at(1).snake(&snake).await, ticked);
    assert_eq!(cluster.at(2).games().create_game(create).await.ok_reply(), made);
    assert_eq!(cluster.at(1).bearing(token).try_roll(id, 1, "roll").await.unwrap(), rolled);
    cluster.at(2).try_hold(id, 1, "").await.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    assert_eq!(cluster.at(2).bearing(token).turn(id, 1).await.sequence, 5);
    let newest = cluster.at(0).create(seeded(&[1])).await;
    assert_eq!(cluster.at(1).list().await[0].game_id, newest);
}

#[tokio::test]
async fn the_feed_labels_users_deletions_and_leaderboards_move_in() {
    let (data, database) = (tempfile::tempdir().unwrap(), Postgres::new().await);
    let single = Process::on(data.path(), &[]).await;
    let before = single.client();
    let won = before.create(duel(["ann", "zoë"])).await;
    before.turn(&won, 2).await;
    let open = before.create(duel(["bob", "zoë"])).await;
    let erased = CreateGameRequest { request_id: "erased".into(), ..duel(["ann", "cy"]) };
    before.delete(&before.create(erased.clone()).await).await.unwrap();
    let ann = before.user_token("ann").await;
    let feed = whole_feed(&before).await;
    assert_eq!(feed.len(), 6);

    let url = database.url();
    let backup = ["backup", "--data", data.path().to_str().unwrap(), &url];
    assert!(run(backup).await.status.success());
    let moved = server(&url, &[]).await;
    let after = moved.client();
    assert_eq!(whole_feed(&after).await, feed);
    assert_eq!(wins(&after, "wins").await, wins(&before, "wins").await);
    after.games().create_game(erased).await.failed(Code::NotFound, "GAME_NOT_FOUND");
    assert_eq!(after.bearing(&ann).listed(with!(ListGamesRequest {})).await.unwrap(), [&*won]);
    let filtered =
        with!(ListGamesRequest { labels: labels(&[("season", "one")]), user_id: "zoë".into() });
    assert_eq!(after.listed(filtered).await.unwrap(), [&*open, &*won]);

    let mut resumed = after.feed_after(&feed[5].cursor).await.unwrap();
    after.turn(&open, 2).await;
    let (next, _) = resumed.next().await;
    assert_eq!((next.change(), &next.game_id), (FeedChange::Ended, &open));
    assert_eq!(wins(&after, "wins").await["zoë"], (2, 2));

    // Results outlive their games, and are not replaced either.
    for game_id in [won, open] {
        after.delete(&game_id).await.unwrap();
    }
    moved.end(Signal::TERM).await;
    refused(&backup, "already holds games, their results or bans").await;
}

#[tokio::test]
async fn a_backup_replaces_no_database_that_holds_only_a_ban() {
    let (data, database) = (transcript::a_copy("2"), Postgres::new().await);
    let url = database.url();
    let server = server(&url, &[]).await;
    server.client().ban("eve").await.unwrap();
    server.end(Signal::TERM).await;
    refused(&["backup", "--data", data.path().to_str().unwrap(), &url], "or bans").await;
}

#[tokio::test]
async fn retain_deletes_a_stopped_servers_game_and_not_one_that_another_has_loaded() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::with([(); 3].map(|()| database.url()), &["--retain", "1s"]).await;
    // A deletion was cut short here once.
    database.sql("INSERT INTO snakepit.records VALUES (1000, 20001, '')").await;
    let watched = cluster.at(0).create(seeded(&[1])).await;
    let _watcher = cluster.at(0).watch(&watched, 0).await;
    let left = cluster.at(1).create(seeded(&[1])).await;
    cluster.at(2).get(&left).await;
    cluster.end(1, Signal::TERM).await;
    eventually("one is deleted", || async { (cluster.at(2).list().await.len() < 2).then_some(()) })
        .await;
    cluster.at(2).try_get(&left).await.failed(Code::NotFound, "GAME_NOT_FOUND");
    cluster.at(2).turn(&watched, 1).await;
    eventually("the rest of that game is deleted", || async {
        (database.sql("SELECT max(game) FROM snakepit.records").await == "1").then_some(())
    })
    .await;
    assert_eq!(database.sql("SELECT count(*) FROM snakepit.records").await, "3");
}
