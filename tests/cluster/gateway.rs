//! `Multiplex` at a server that does not own the games.

use rustix::process::Signal;
use snakepit::{Config, Server, Storage};
use tonic::transport::Endpoint;

use crate::postgres::Postgres;
use crate::rig::{Cluster, game_at};
use crate::support::answer::Response;
use crate::support::call::Request;
use crate::support::calls::{
    brief, create_snake, crowded, end_snake, heard, hold, roll, snapshot, watch, with_token,
};
use crate::support::exchange::{self, Exchange};
use crate::support::*;
use crate::with;

fn endpoint(cluster: &Cluster, n: usize) -> Endpoint {
    Endpoint::from_shared(cluster.server(n).url.clone()).unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn one_stream_keeps_each_games_order_whoever_owns_it() {
    let database = Postgres::new().await;
    let (cluster, mut ids) = (Cluster::on(&database).await, Vec::new());
    for owner in 0..3 {
        ids.push(cluster.at(owner).create(endless(&[1])).await);
    }
    let mut gateway = cluster.at(0).gateway().await.unwrap();
    gateway.send((0..).zip(&ids).map(|(game, id)| (1_000 * game + 999, watch(id, 1))));
    gateway.send((2..202).flat_map(|sequence| {
        let call = if sequence % 2 == 0 { hold } else { roll };
        (0..).zip(&ids).map(move |(game, id)| (1_000 * game + sequence, call(id, 1)))
    }));
    gateway.close();
    let expected = [0, 1_000, 2_000].into_iter().flat_map(|game| {
        let made = (2..202).map(move |sequence| format!("{} made {sequence}", game + sequence));
        made.chain((2..202).map(move |sequence| format!("{} saw {sequence}", game + 999)))
    });
    assert_eq!(heard(&mut gateway, 1_200).await, Vec::from_iter(expected));

    for (owner, id) in ids.iter().enumerate() {
        assert_eq!(cluster.owner(&database, id).await, Some(owner));
        cluster.at(owner).cancel(id).await.unwrap();
        let tag = 1_000 * owner + 999;
        assert_eq!(heard(&mut gateway, 2).await, [format!("{tag} saw 202"), format!("{tag} done")]);
    }
    assert_eq!(gateway.try_next().await.unwrap(), None);
}

#[tokio::test]
async fn a_create_is_answered_at_any_server_and_an_end_at_the_games_owner() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let settings = Some(with!(SnakeSettings { manual_clock: true }));
    let request =
        with!(CreateSnakeGameRequest { settings, start: true, request_id: "once".into() });
    let (mut answers, mut gateways) = (Vec::new(), Vec::new());
    for server in 0..2 {
        let mut gateway = cluster.at(server).gateway().await.unwrap();
        gateway.send([(1, create_snake(request.clone()))]);
        answers.push(gateway.next().await.1);
        gateways.push(gateway);
    }
    assert_eq!(answers[0], answers[1]);
    let Response::CreateSnakeGame(created) = &answers[0] else { panic!("{answers:?}") };
    let id = &created.game_id;
    let tick = Request::TickSnakeGame(with!(TickSnakeGameRequest { game_id: id.clone() }));
    gateways[1].send([(1, tick), (2, end_snake(id)), (3, create_snake(request))]);
    assert_eq!(heard(&mut gateways[1], 3).await, ["1 Running at 1", "2 Over at 1", "3 created"]);
    assert_eq!(cluster.owner(&database, id).await, Some(0));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_forwarded_call_counts_the_same_in_the_metrics_either_way_in() {
    let database = Postgres::new().await;
    let mut config = Config::in_memory();
    config.storage = Storage::Postgres(database.url());
    let owner = Server::start(config.clone()).await.unwrap();
    let other = Server::start(config).await.unwrap();
    let id = Client::to(&owner.url()).create(endless(&[1])).await;
    let client = Client::to(&other.url());
    let _watcher = client.watch(&id, 0).await;
    client.turn(&id, 1).await;
    let mut gateway = client.gateway().await.unwrap();
    gateway.send([(1, watch(&id, 3)), (2, hold(&id, 1))]);
    assert_eq!(heard(&mut gateway, 2).await, ["1 saw 4", "2 made 4"]);

    let metrics = other.metrics().render().unwrap();
    for line in [
        // Both watches are still open.
        r#"snakepit_call_duration_seconds_count{method="WatchGame"} 2"#,
        r#"snakepit_call_duration_seconds_count{method="HoldDice"} 2"#,
        r#"snakepit_calls_total{method="HoldDice",code="OK"} 2"#,
    ] {
        assert!(metrics.lines().any(|have| have == line), "{line} is not in {metrics}");
    }
}

#[tokio::test]
async fn the_owner_judges_each_calls_token_or_the_streams_key() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &["--api-key", "key"]).await;
    let request = CreateGameRequest { require_tokens: true, ..seeded(&[1, 2]) };
    let created = cluster.at(0).bearing("key").games().create_game(request).await.ok_reply();
    let (id, tokens) = (&created.game_id, &created.player_tokens);
    let mut gateway = cluster.at(1).bearing("key").gateway().await.unwrap();
    let long = "x".repeat(10_000);
    let sent = [Some(""), Some(&*long), Some(&*tokens[&2]), Some(&*tokens[&1]), None];
    let call = |(tag, token): (u64, Option<&str>)| Call {
        tag,
        token: token.map(Into::into),
        request: Some(hold(id, 1)),
    };
    gateway.send_calls((1..).zip(sent).map(call).collect());
    assert_eq!(
        heard(&mut gateway, 5).await,
        [
            "1 Unauthenticated CredentialsNeeded",
            "2 Unauthenticated CredentialsNeeded",
            "3 PermissionDenied NotAllowed",
            "4 made 2",
            "5 DiceAlreadyHeld",
        ]
    );
    let mut stranger = cluster.at(1).gateway().await.unwrap();
    stranger.send([(1, roll(id, 1))]);
    assert_eq!(heard(&mut stranger, 1).await, ["1 Unauthenticated CredentialsNeeded"]);
}

#[tokio::test]
async fn a_watch_ends_when_either_server_withdraws_the_key_in_its_token() {
    let database = Postgres::new().await;
    let keys = [(); 2].map(|()| tempfile::NamedTempFile::new().unwrap());
    let mut servers = Vec::new();
    for file in &keys {
        std::fs::write(file, "first\nsecond\nkept").unwrap();
        let flags = ["--listen", "127.0.0.1:0", "--store", &database.url(), "--api-key-file"];
        servers.push(Process::start(|command| command.args(flags).arg(file.path())).await);
    }
    let owner = servers[0].client().bearing("kept");
    let (id, mut gateway) =
        (owner.create(seeded(&[1])).await, servers[1].client().gateway().await.unwrap());
    let watches = (1..).zip(["first", "second", "kept"]);
    gateway.send_calls(watches.map(|(tag, key)| with_token(tag, key, watch(&id, 0))).collect());
    assert_eq!(heard(&mut gateway, 3).await, ["1 saw 1", "2 saw 1", "3 saw 1"]);
    for (file, left, tag) in [(&keys[0], "second\nkept", 1), (&keys[1], "first\nkept", 2)] {
        std::fs::write(file, left).unwrap();
        let ended = format!("{tag} Unauthenticated CredentialsNeeded");
        assert_eq!(heard(&mut gateway, 1).await, [ended]);
    }
    owner.cancel(&id).await.unwrap();
    gateway.close();
    assert_eq!(heard(&mut gateway, 2).await, ["3 saw 2", "3 done"]);
    assert_eq!(gateway.try_next().await.unwrap(), None);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_call_messages_are_all_answered_however_many_wait() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    let socket = tokio::net::TcpStream::connect(&cluster.server(1).url["http://".len()..]).await;
    let mut connection = exchange::connect(socket.unwrap()).await;
    let (_requests, mut gateway) =
        Exchange::multiplex(&mut connection, (0..15_000).map(|_| hold(&id, 1))).await;
    let answers = gateway.answers(15_000).await;
    assert!(answers.iter().map(|(tag, _)| *tag).eq(0..15_000));
    assert!(answers.iter().all(|(_, answer)| matches!(answer, Response::HoldDice(_))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_guests_large_snapshots_wait_at_the_owner_within_its_share() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &["--guests"]).await;
    let id = cluster.at(0).create(crowded()).await;
    // 28 MB, of which a guest has room for 24.
    let mut read = cluster.at(1).gateway().await.unwrap();
    read.send((0..400).map(|tag| (tag, snapshot(&id))));
    let answers = read.take(400).await;
    assert!(answers.iter().all(|(_, answer)| matches!(answer, Response::WatchGame(_))));

    let narrow = endpoint(&cluster, 1).initial_stream_window_size(256);
    let (narrow, mut unread) = (Client::over(narrow.connect_lazy()), Vec::new());
    for _ in 0..16 {
        let gateway = narrow.gateway().await.unwrap();
        gateway.send((0..40).map(|tag| (tag, snapshot(&id))));
        unread.push(gateway);
    }
    let owner = cluster.at(0);
    let refusal = eventually("the share is taken", || async { owner.try_get(&id).await.err() });
    limited(Err::<(), _>(refusal.await), "large answers");
    drop(unread);
    eventually("it is given back", || async { owner.try_get(&id).await.ok() }).await;
}

#[tokio::test]
async fn presses_share_a_window_and_an_unwatched_tag_hears_no_more() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let judge = BuzzerJudge::FastestReaction.into();
    let rules = Some(with!(Rules { buzzer: Some(with!(Buzzer { judge, window: millis(2_000) })) }));
    let id = cluster.at(0).create(CreateGameRequest { rules, ..endless(&[1, 2]) }).await;
    let mut gateway = cluster.at(1).gateway().await.unwrap();
    gateway.send([(1, watch(&id, 0))]);
    assert_eq!(heard(&mut gateway, 1).await, ["1 saw 1"]);
    gateway.send([(2, Request::Unwatch(1)), (1, hold(&id, 2)), (3, hold(&id, 1))]);
    gateway.close();
    assert_eq!(heard(&mut gateway, 4).await, ["1 done", "1 made 2", "2 done", "3 DiceAlreadyHeld"]);
    assert_eq!(gateway.try_next().await.unwrap(), None);
    let held = cluster.at(0).history(&id).await.remove(1).kind;
    assert!(matches!(&held, Some(Kind::DiceHeld(held)) if held.contenders.len() == 2), "{held:?}");
}

#[tokio::test]
async fn a_stream_outlives_the_owners_of_its_games() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let mut gateway = cluster.at(2).gateway().await.unwrap();
    let endings = [(0, Signal::TERM, "ShuttingDown"), (1, Signal::KILL, "OwnerChanged")];
    for (owner, signal, reason) in endings {
        let id = cluster.at(owner).create(seeded(&[1])).await;
        gateway.send([(1, watch(&id, 1)), (2, hold(&id, 1))]);
        assert_eq!(heard(&mut gateway, 2).await, ["1 saw 2", "2 made 2"]);
        cluster.end(owner, signal).await;
        assert_eq!(heard(&mut gateway, 1).await, [format!("1 Unavailable {reason}")]);
        game_at(&cluster.at(2), &id).await;
        gateway.send([(3, roll(&id, 1))]);
        assert_eq!(heard(&mut gateway, 1).await, ["3 made 3"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_client_that_stops_reading_holds_up_no_other_and_misses_nothing() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(endless(&[1])).await;
    let narrow = endpoint(&cluster, 1).initial_stream_window_size(1_024);
    let mut stalled = Client::over(narrow.connect_lazy()).gateway().await.unwrap();
    // Far more than the buffers on the way hold.
    stalled.send((0..100).map(|tag| (tag, watch(&id, 1))));
    let mut gateway = cluster.at(1).gateway().await.unwrap();
    let mut watcher = cluster.at(1).watch(&id, 1).await;
    for _ in 0..100 {
        gateway.send([(1, hold(&id, 1)), (2, roll(&id, 1))]);
        tokio::join!(gateway.take(2), watcher.take(2));
    }
    let expected = (0..100).flat_map(|tag| (2..202).map(move |n| format!("{tag} saw {n}")));
    assert!(stalled.take(20_000).await.iter().map(brief).eq(expected));
}

#[tokio::test]
async fn watches_that_wait_to_reach_a_frozen_owner_keep_their_room_though_unwatched() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &["--guests"]).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    let mut gateway = cluster.at(1).gateway().await.unwrap();
    gateway.send([(1, hold(&id, 1))]);
    gateway.next().await;
    cluster.server(0).signal(Signal::STOP);
    let token = Some("x".repeat(16_000));
    // 32 MB, of which a guest has room for 24.
    for tag in (0..4_000).step_by(2) {
        let watch = Call { tag, token: token.clone(), request: Some(watch(&id, 1)) };
        let unwatch = with!(Call { tag: tag + 1, request: Some(Request::Unwatch(tag)) });
        gateway.send_calls(vec![watch, unwatch]);
    }
    let answers = gateway.take(4_000).await;
    assert!(answers.iter().any(|(_, answer)| {
        matches!(answer, Response::Error(error) if error.message.contains("other servers"))
    }));
}

#[tokio::test]
async fn an_owner_with_no_room_for_a_guests_answers_refuses_the_calls_that_it_has_not_made() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &["--guests"]).await;
    let cell_capacities = (7..10_000).map(|cell| (cell, 2)).collect();
    let large = CreateGameRequest { board_size: 100, cell_capacities, ..seeded(&[1]) };
    let large = cluster.at(0).create(large).await;
    let created = cluster.at(0).games().create_game(endless(&[1])).await.ok_reply();
    let (id, player) = (created.game_id, cluster.at(1).bearing(&created.player_tokens[&1]));
    let narrow = endpoint(&cluster, 0).initial_stream_window_size(256);
    let (narrow, mut unread) = (Client::over(narrow.connect_lazy()), Vec::new());
    // Each snapshot is 70 KB, and a guest has room for 24 MB.
    for _ in 0..380 {
        unread.push(narrow.try_watch(&large, None).await);
    }
    let mut gateway = player.gateway().await.unwrap();
    gateway.send((2..402).map(|n| (n, if n % 2 == 0 { hold(&id, 1) } else { roll(&id, 1) })));
    let answers = heard(&mut gateway, 400).await;
    let made = cluster.at(0).get(&id).await.sequence;
    let expected = (2..402).map(|n| match n <= made {
        true => format!("{n} made {n}"),
        false => format!("{n} ResourceExhausted LimitReached"),
    });
    assert_eq!(answers, Vec::from_iter(expected));
    assert!((65..401).contains(&made), "{made}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_guests_watches_count_against_its_own_share_at_the_owner() {
    let database = Postgres::new().await;
    let urls = [(); 3].map(|()| database.url());
    let cluster = Cluster::with(urls, &["--guests", "--max-streams", "16"]).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    let guest = |host: u8, at: usize| {
        let from = endpoint(&cluster, at).local_address(Some([127, 0, 0, host].into()));
        Client::over(from.connect_lazy())
    };
    let mut gateway = guest(2, 1).gateway().await.unwrap();
    // The stream itself is the eighth.
    gateway.send((1..8).map(|tag| (tag, watch(&id, 0))));
    assert!(heard(&mut gateway, 7).await.iter().all(|answer| answer.ends_with("saw 1")));
    gateway.send([(8, Request::Unwatch(1)), (9, watch(&id, 0))]);
    assert_eq!(heard(&mut gateway, 3).await, ["1 done", "8 done", "9 saw 1"]);
    limited(guest(2, 0).try_watch(&id, None).await, "streams");
    for (host, at, answer) in [(2, 2, "1 ResourceExhausted LimitReached"), (3, 1, "1 saw 1")] {
        let mut other = guest(host, at).gateway().await.unwrap();
        other.send([(1, watch(&id, 0))]);
        assert_eq!(heard(&mut other, 1).await, [answer]);
    }

    drop(gateway);
    eventually("the owner has let go", || async { guest(2, 0).try_watch(&id, None).await.ok() })
        .await;
}
