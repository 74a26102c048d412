//! What a back end relies on, across servers and their failures: the feed, leaderboards, deletion
//! and user tokens.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::prelude::*;
use rustix::process::Signal;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::postgres::Postgres;
use crate::rig::*;
use crate::support::load::Dial;
use crate::support::*;
use crate::with;

const USERS: [&str; 4] = ["ann", "bob", "cy", "di"];

struct Played {
    id: String,
    winner_and_loser: [&'static str; 2],
    deleted: bool,
}

async fn roll_to_win(dial: &Dial, id: &str) {
    let roll = &with!(RollDiceAndMoveRequest {
        game_id: id.into(),
        player_id: 1,
        request_id: "roll".into()
    });
    let rolled =
        insist(dial, |at| async move { at.games().roll_dice_and_move(roll.clone()).await });
    assert_eq!(rolled.await.unwrap().success, Some(true));
}

/// Plays one duel after another, and deletes some of them.
async fn play(dial: Dial, seed: u64, stop: CancellationToken) -> Vec<Played> {
    let (mut rng, mut played) = (StdRng::seed_from_u64(seed), Vec::new());
    while !stop.is_cancelled() {
        let users: [&str; 2] = USERS.sample_array(&mut rng).unwrap();
        let mut leaderboards = vec!["wins".into(), "week".into()];
        leaderboards.shuffle(&mut rng);
        let request_id = format!("{seed} {}", played.len());
        let create = &CreateGameRequest { request_id, leaderboards, ..duel(users) };
        let made = insist(&dial, |at| async move { at.games().create_game(create.clone()).await });
        let id = made.await.unwrap().game_id;
        let hold = &with!(HoldDiceRequest { game_id: id.clone(), player_id: 1 });
        insist(&dial, |at| async move { at.games().hold_dice(hold.clone()).await }).await.unwrap();
        roll_to_win(&dial, &id).await;
        let (deleted, delete) =
            (rng.random_ratio(1, 4), &DeleteGameRequest { game_id: id.clone() });
        if deleted {
            let deleting = |at: Client| async move { at.games().delete_game(delete.clone()).await };
            insist(&dial, deleting).await.unwrap();
        }
        played.push(Played { id, winner_and_loser: users, deleted });
    }
    played
}

/// Follows the feed, and resumes at a random server after a few responses or any failure.
async fn follow(dial: Dial, read: watch::Sender<Vec<WatchFeedResponse>>) {
    let (mut rng, mut cursor) = (StdRng::seed_from_u64(0), String::new());
    loop {
        (0..rng.random_range(0..3)).for_each(|_| drop(dial()));
        let request = &with!(WatchFeedRequest { after_cursor: cursor.clone() });
        let opened = insist(&dial, |at| async move { at.feed().watch_feed(request.clone()).await });
        let mut stream = opened.await.unwrap();
        for _ in 0..rng.random_range(1..20) {
            let response = match stream.message().await {
                Ok(response) => response.expect("the feed ended with OK"),
                Err(status) if is_passing(&status) => break,
                Err(status) => panic!("{status}"),
            };
            cursor.clone_from(&response.cursor);
            read.send_modify(|read| read.extend(response.entry.is_some().then_some(response)));
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn each_result_is_read_once_and_counted_once_while_servers_and_the_database_are_killed() {
    let mut database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let (stop, (reading, read)) = (CancellationToken::new(), watch::channel(Vec::new()));
    let mut reader = tokio::spawn(follow(cluster.dial(), reading));
    let mut until = async |reached: &dyn Fn(&Vec<WatchFeedResponse>) -> bool| {
        let mut read = read.clone();
        tokio::select! {
            _ = read.wait_for(reached) => {}
            ended = &mut reader => panic!("the reader failed: {ended:?}"),
            () = tokio::time::sleep(Duration::from_mins(1)) => panic!("the feed stands still"),
        }
    };
    let mut players = JoinSet::new();
    for (round, server) in (0..).zip([Some(0), Some(1), None, Some(2), None]) {
        // The earlier players may all be waiting for a dead server's lease to end.
        for seed in 3 * round..3 * round + 3 {
            players.spawn(play(cluster.dial(), seed, stop.clone()));
        }
        let goal = read.borrow().len() + 40;
        until(&|read| read.len() >= goal).await;
        if let Some(server) = server {
            cluster.end(server, Signal::KILL).await;
            cluster.replace(server).await;
        } else {
            database.crash();
            database.start().await;
            cluster.until_reconnected().await;
        }
    }
    stop.cancel();
    let played = Vec::from_iter(players.join_all().await.into_iter().flatten());
    let later = whole_feed(&cluster.at(0)).await;
    until(&|read| read.last() == later.last()).await;
    assert_eq!(whole_feed(&cluster.at(1)).await, later);

    use FeedChange::{Created, Deleted, Ended, Started};
    let (mut read, mut expected) = (read.borrow().clone(), BTreeMap::new());
    for Played { id, winner_and_loser, deleted } in &played {
        let seen = changes(&read).into_iter().filter(|(_, game)| game == id);
        let seen = Vec::from_iter(seen.map(|(change, _)| change));
        if *deleted {
            // Its other entries may have gone before they were read.
            let (&last, before) = seen.split_last().unwrap();
            assert!(last == Deleted && [Created, Started, Ended].starts_with(before), "{seen:?}");
            let is_gone = |entry: &FeedEntry| entry.game_id == *id && entry.change() != Deleted;
            read.retain(|response| !response.entry.as_ref().is_some_and(is_gone));
        } else {
            assert_eq!(seen, [Created, Started, Ended]);
        }
        for (user, won) in winner_and_loser.iter().zip([1, 0]) {
            let (wins, games) = expected.entry((*user).to_owned()).or_default();
            (*wins, *games) = (*wins + won, *games + 1);
        }
    }
    assert_eq!(read, later);
    assert_eq!(
        later.len(),
        played.iter().map(|game| if game.deleted { 1 } else { 3 }).sum::<usize>()
    );
    for board in ["wins", "week"] {
        assert_eq!(wins(&cluster.at(2), board).await, expected);
    }
    assert!(!database.log().contains("deadlock"), "{}", database.log());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_counts_once_when_its_owner_or_the_database_is_killed_during_its_last_write() {
    let mut database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let mut ended = Vec::new();
    for (owner, kills_owner) in [(0, true), (1, false)] {
        let id = cluster.at(owner).create(duel(["ann", "bob"])).await;
        cluster.at(owner).hold(&id, 1).await;
        let stall = database.session().await;
        stall.batch_execute("BEGIN; LOCK snakepit.standings IN SHARE MODE").await.unwrap();
        let elsewhere = cluster.at(2);
        let killing = async {
            database.until_blocked(1).await;
            if kills_owner {
                // The write then commits, and nobody is told.
                cluster.end(owner, Signal::KILL).await;
                drop(stall);
            } else {
                database.crash();
                database.start().await;
            }
        };
        let (rolled, ()) = tokio::join!(elsewhere.try_roll(&id, 1, "roll"), killing);
        assert_eq!(rolled.unwrap_err().code(), Code::Unavailable);
        roll_to_win(&cluster.dial(), &id).await;
        ended.push(id);
        let count = ended.len() as i64;
        let expected = [("ann".into(), (count, count)), ("bob".into(), (0, count))];
        assert_eq!(wins(&cluster.at(2), "wins").await, expected.into());
    }
    // The restart has ended every lease, and a server needs a new one to read the feed.
    cluster.until_reconnected_at(2).await;
    let feed = whole_feed(&cluster.at(2)).await;
    let ends = changes(&feed).into_iter().filter(|&(change, _)| change == FeedChange::Ended);
    assert_eq!(Vec::from_iter(ends.map(|(_, id)| id)), ended);
}

#[tokio::test]
async fn a_game_that_is_deleted_at_another_server_is_gone_everywhere() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let create = CreateGameRequest { request_id: "once".into(), ..duel(["erased", "too"]) };
    let id = cluster.at(0).create(create.clone()).await;
    let snake = cluster.at(0).running_snake(with!(SnakeSettings { wrap: true })).await;
    let watchers = [cluster.at(0).watch(&id, 0).await, cluster.at(2).watch(&id, 0).await];
    let name = hex::encode("ERASED");
    assert!(database.run("pg_dump", &[&database.url()]).await.contains(&name));
    for (server, game_id) in [(1, &id), (2, &id), (1, &snake)] {
        cluster.at(server).delete(game_id).await.unwrap();
    }
    for watcher in watchers {
        end_of(watcher).await.failed(Code::NotFound, "GAME_NOT_FOUND");
    }
    for client in [0, 1, 2].map(|n| cluster.at(n)) {
        client.try_get(&id).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        client.try_snake(&snake).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        client.games().create_game(create.clone()).await.failed(Code::NotFound, "GAME_NOT_FOUND");
        assert_eq!(client.list().await, []);
        let deleted = [&*id, &*snake].map(|id| (FeedChange::Deleted, id));
        assert_eq!(changes(&whole_feed(&client).await), deleted);
    }
    assert!(!database.run("pg_dump", &[&database.url()]).await.contains(&name));
}

#[tokio::test]
async fn a_user_token_works_at_every_server_and_through_forwarding() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &["--api-key", "key"]).await;
    let back_end = cluster.at(0).bearing("key");
    let (ann, cy) = (back_end.user_token("ann").await, back_end.user_token("cy").await);
    let create = CreateGameRequest { members_only: true, ..duel(["ann", "bob"]) };
    let made = back_end.games().create_game(create).await.ok_reply();
    back_end.create(duel(["bob", "di"])).await;
    for server in [0, 1, 2].map(|n| cluster.at(n)) {
        let listed = server.bearing(&ann).list().await;
        assert_eq!(Vec::from_iter(listed.iter().map(|game| &game.game_id)), [&made.game_id]);
        let hers = server.bearing(&ann).seat(&made.game_id, "").await.unwrap();
        assert_eq!((hers.player_id, &hers.player_token), (Some(1), &made.player_tokens[&1]));
        let refused = server.bearing(&cy).seat(&made.game_id, "").await;
        refused.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
        let cut_short = server.bearing(&ann[..ann.len() - 2]).seat(&made.game_id, "").await;
        cut_short.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
    }
}
