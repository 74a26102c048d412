//! Any server takes any call, and answers as the game's owner would.

use std::sync::Arc;

use prost::Message;
use rustix::process::Signal;
use tokio::sync::Barrier;
use tokio::task::JoinSet;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic_types::StatusExt;

use crate::postgres::{Postgres, url_of};
use crate::rig::{Cable, Cluster, end_of, server};
use crate::support::exchange::{Exchange, JSON, JSON_STREAM, framed, gunzip, gzip};
use crate::support::*;
use crate::with;

#[tokio::test(flavor = "multi_thread")]
async fn the_buzzer_has_one_winner_however_many_servers_the_players_reach() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(endless(&[0, 1, 2, 3, 4, 5])).await;
    for round in 0..30 {
        let (start, mut buzzes) = (Arc::new(Barrier::new(6)), JoinSet::new());
        for player in 0..6 {
            let (client, id, start) = (cluster.at(player as usize % 3), id.clone(), start.clone());
            buzzes.spawn(async move {
                start.wait().await;
                (player, client.hold(&id, player).await)
            });
        }
        let answers = buzzes.join_all().await;
        let winners: Vec<i32> =
            answers.iter().filter(|(_, held)| held.success()).map(|won| won.0).collect();
        let [winner] = winners[..] else { panic!("{answers:?}") };
        assert!(answers.iter().all(|(_, held)| held.holder_id == Some(winner)), "{answers:?}");

        let request_id = format!("roll {round}");
        let first = cluster.at(round % 3).try_roll(&id, winner, &request_id).await.unwrap();
        let again = cluster.at((round + 1) % 3).try_roll(&id, winner, &request_id).await.unwrap();
        assert_eq!((first.sequence, &again), (2 * round as u32 + 3, &first));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_request_id_at_two_servers_at_once_creates_one_game() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let (mut one, mut two) = (cluster.at(0).games(), cluster.at(1).games());
    for n in 0..25 {
        let request = with!(CreateGameRequest {
            player_ids: vec![1],
            require_tokens: true,
            request_id: n.to_string()
        });
        let (first, second) =
            tokio::join!(one.create_game(request.clone()), two.create_game(request.clone()));
        assert_eq!(first.ok_reply(), second.ok_reply());
        let other = CreateGameRequest { player_ids: vec![2], ..request };
        cluster
            .at(2)
            .games()
            .create_game(other)
            .await
            .failed(Code::InvalidArgument, "REQUEST_ID_REUSED");
    }
    assert_eq!(cluster.at(2).list().await.len(), 25);
}

/// Every call on a game, with a request that holds nothing but the game's id.
fn calls_on_games() -> Vec<String> {
    let contract = prost_types::FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).unwrap();
    let mut calls = Vec::new();
    for file in &contract.file {
        for (service, method) in
            file.service.iter().flat_map(|s| s.method.iter().map(move |m| (s, m)))
        {
            let input = method.input_type().rsplit('.').next();
            let request =
                file.message_type.iter().find(|message| Some(message.name()) == input).unwrap();
            if let Some(id) = request.field.iter().find(|field| field.name() == "game_id") {
                assert_eq!(
                    id.number(),
                    1,
                    "forwarding reads {}'s game from field 1",
                    method.name()
                );
                calls.push(format!("{}/{}", service.name(), method.name()));
            }
        }
    }
    calls
}

#[tokio::test]
async fn every_call_with_every_credential_ends_as_it_does_at_the_owner() {
    let database = Postgres::new().await;
    let cluster = Cluster::with([(); 3].map(|()| database.url()), &["--api-key", "key"]).await;
    let (owner, calls) = (cluster.at(0).bearing("key"), calls_on_games());
    assert_eq!(calls.len(), 23);
    for (call, credential) in calls.iter().flat_map(|call| (0..5).map(move |n| (call, n))) {
        let mut endings = Vec::new();
        for at in [0, 1] {
            let (game_id, host, player) = if !call.starts_with("Arcade") {
                let request = CreateGameRequest { require_tokens: true, ..seeded(&[0, 1]) };
                let mut made = owner.games().create_game(request).await.ok_reply();
                (made.game_id, made.host_token, made.player_tokens.remove(&0).unwrap())
            } else {
                let request = with!(CreateSnakeGameRequest { require_tokens: true });
                let made = owner.arcade().create_snake_game(request).await.ok_reply();
                (made.game_id, made.player_token.clone(), made.player_token)
            };
            let secret = ["key", "wrong", &host, &player].get(credential).copied();
            let client = secret.map_or(cluster.at(at), |secret| cluster.at(at).bearing(secret));
            let ending = client.send(call, &GetGameRequest { game_id }.encode_to_vec()).await;
            endings.push(ending.map_err(|status| {
                (
                    status.code(),
                    status.message().to_owned(),
                    status.get_details_error_info().map(|info| info.reason),
                )
            }));
        }
        assert_eq!(endings[0], endings[1], "{call} with credential {credential}");
    }
    assert_eq!(database.sql("SELECT count(DISTINCT owner) FROM snakepit.games").await, "1");
}

#[tokio::test]
async fn connect_and_gzip_reach_the_owner_through_any_server() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    let post = async |n, call: &str, headers: &[(&str, &str)], body: Vec<u8>| {
        let address = cluster.server(n).url.trim_start_matches("http://");
        Exchange::post(tokio::net::TcpStream::connect(address).await.unwrap(), call, headers, body)
            .await
    };
    let watch = framed(0, format!(r#"{{"gameId": "{id}", "afterSequence": 1}}"#));
    let mut stream = post(2, "GameService/WatchGame", &[JSON_STREAM], watch).await;
    let hold = gzip(format!(r#"{{"gameId": "{id}", "playerId": 1}}"#));
    let mut held =
        post(1, "GameService/HoldDice", &[JSON, ("content-encoding", "gzip")], hold).await;
    assert_eq!(held.json().await["success"], true);
    assert_eq!(stream.next_json().await["event"]["holderId"], 1);

    let start = format!(r#"{{"gameId": "{id}"}}"#).into();
    let refusal = post(1, "GameService/StartGame", &[JSON], start).await.json().await;
    assert_eq!(refusal["details"][0]["debug"]["reason"], "WRONG_STATUS");
    cluster.at(0).cancel(&id).await.unwrap();
    stream.next_json().await;
    assert_eq!(stream.end_of_stream().await.to_string(), "{}");
    assert_eq!(cluster.owner(&database, &id).await, Some(0));

    let large = format!(r#"{{"gameId": "{}"}}"#, cluster.at(0).create(calls::crowded()).await);
    let plain = post(0, "GameService/GetGame", &[JSON], large.clone().into()).await.bytes().await;
    let asking = [JSON, ("accept-encoding", "gzip")];
    let mut forwarded = post(1, "GameService/GetGame", &asking, large.clone().into()).await;
    assert_eq!(gunzip(&forwarded.bytes().await), plain);
    let asking = [JSON_STREAM, ("connect-accept-encoding", "gzip")];
    let mut watch = post(2, "GameService/WatchGame", &asking, framed(0, large)).await;
    let (flag, snapshot) = watch.message().await.unwrap();
    assert!(flag == 1 && gunzip(&snapshot).starts_with(br#"{"snapshot""#));
}

#[tokio::test]
async fn streams_and_large_answers_of_both_games_pass_through_whole() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let [owner, two, three] = [0, 1, 2].map(|n| cluster.at(n));
    let cell_capacities = (7..9_000).map(|cell| (cell, 2)).collect();
    let id =
        owner.create(CreateGameRequest { board_size: 100, cell_capacities, ..seeded(&[1]) }).await;
    let watcher = three.watch(&id, 0).await;
    two.turn(&id, 1).await;
    two.cancel(&id).await.unwrap();
    assert_eq!(watcher.until_the_end().await, owner.history(&id).await);
    assert_eq!(three.get(&id).await, owner.get(&id).await);

    let snake = owner.running_snake(with!(SnakeSettings { manual_clock: true, wrap: true })).await;
    let mut watcher = three.watch_snake(&snake).await;
    assert_eq!(watcher.snapshot().await, owner.snake(&snake).await);
    assert_eq!(two.tick(&snake, 2, Direction::Up).await.unwrap().tick, 2);
    assert_eq!([watcher.step().await.tick, watcher.step().await.tick], [1, 2]);
    two.end_snake(&snake).await.unwrap();
    assert_eq!(three.replay(&snake).await.unwrap(), owner.replay(&snake).await.unwrap());
}

#[tokio::test]
async fn a_forwarded_watcher_that_stops_reading_holds_up_no_other() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(endless(&[1])).await;
    let narrow = Endpoint::from_shared(cluster.server(1).url.clone())
        .unwrap()
        .initial_stream_window_size(1_024);
    let stalled = Client::over(narrow.connect_lazy()).watch(&id, 1).await;
    let mut reading = cluster.at(1).watch(&id, 1).await;
    for _ in 0..400 {
        cluster.at(0).turn(&id, 1).await;
        reading.take(2).await;
    }
    cluster.at(0).cancel(&id).await.unwrap();
    assert_eq!(stalled.until_the_end().await, cluster.at(0).history(&id).await[1..]);
}

async fn web(server: &Process, method: &str, headers: &[&str], request: impl Message) -> String {
    let (line, message) =
        (format!("POST /snakepit.v1.GameService/{method}"), request.encode_to_vec());
    let head =
        [&[&line, "content-type: application/grpc-web+proto", "host: localhost"], headers].concat();
    let address = server.url.trim_start_matches("http://").parse().unwrap();
    http(address, &head, &[&[0, 0, 0, 0, message.len() as u8], &message[..]].concat()).await
}

#[tokio::test]
async fn a_browser_is_forwarded_too_and_a_marked_call_never_is() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let request = CreateGameRequest { require_tokens: true, ..seeded(&[1]) };
    let made = cluster.at(0).games().create_game(request).await.ok_reply();
    let (id, token) = (made.game_id, format!("authorization: Bearer {}", made.player_tokens[&1]));
    let hold = || with!(HoldDiceRequest { game_id: id.clone(), player_id: 1 });

    let mark = "snakepit-forwarded: 1";
    let twice = web(cluster.server(1), "HoldDice", &[&token, mark], hold()).await;
    assert!(twice.contains("grpc-status: 14") && twice.contains("another%20server"), "{twice}");
    assert!(!twice.contains(cluster.server(0).url.trim_start_matches("http://")), "{twice}");
    let marked = web(cluster.server(0), "HoldDice", &[mark], hold()).await;
    assert!(marked.contains("grpc-status: 16"), "{marked}");

    let long = [
        format!("authorization: {}", "a".repeat(16_500)),
        format!("grpc-timeout: {}", "~".repeat(12_000)),
    ];
    let refused = web(cluster.server(1), "HoldDice", &[&long[0], &long[1]], hold()).await;
    assert!(refused.contains("grpc-status: 16"), "{refused}");

    let held = web(cluster.server(1), "HoldDice", &[&token], hold()).await;
    assert!(held.contains("grpc-status:0"), "{held}");
    assert_eq!(cluster.at(2).get(&id).await.holder_id, Some(1));
    cluster.at(2).bearing(&made.host_token).cancel(&id).await.unwrap();
    let watch =
        WatchGameRequest { game_id: id.clone(), after_sequence: Some(0), ..Default::default() };
    let watched = web(cluster.server(2), "WatchGame", &[], watch).await;
    assert!(
        watched.contains(&id) && watched.contains("snakepit") && watched.contains("grpc-status:0"),
        "{watched}"
    );
}

#[tokio::test]
async fn heartbeats_come_from_the_owner_to_a_watch_alone_or_multiplexed() {
    let database = Postgres::new().await;
    let cluster = Cluster::on(&database).await;
    let game_id = cluster.at(0).create(seeded(&[1])).await;
    let watch = with!(WatchGameRequest { game_id, after_sequence: Some(1), heartbeats: true });
    let mut alone = cluster.at(1).games().watch_game(watch.clone()).await.ok_reply();
    assert_eq!(alone.message().await.unwrap(), Some(WatchGameResponse::default()));
    let mut gateway = cluster.at(2).gateway().await.unwrap();
    gateway.send([(7, call::Request::WatchGame(watch))]);
    assert_eq!(gateway.next().await, (7, answer::Response::WatchGame(Default::default())));
}

#[tokio::test]
async fn the_owner_keeps_to_a_forwarded_calls_deadline() {
    let database = Postgres::new().await;
    let cable = Cable::to(database.port).await;
    let cluster = Cluster::with([url_of(&[cable.port]), database.url(), database.url()], &[]).await;
    let game_id = cluster.at(0).create(seeded(&[1])).await;
    cable.set_cut(true);
    let hold = with!(HoldDiceRequest { game_id, player_id: 1 });
    let late = web(cluster.server(1), "HoldDice", &["grpc-timeout: 50m"], hold).await;
    assert!(late.contains("grpc-status: 4"), "{late}");
}

#[tokio::test]
async fn stopping_the_first_server_ends_its_forwarded_streams_with_shutting_down() {
    let database = Postgres::new().await;
    let mut cluster = Cluster::on(&database).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    let watcher = cluster.at(1).watch(&id, 0).await;
    let (ended, _) = tokio::join!(end_of(watcher), cluster.end(1, Signal::TERM));
    ended.failed(Code::Unavailable, "SHUTTING_DOWN");
}

#[tokio::test]
async fn servers_with_tls_reach_each_other_whatever_name_their_certificates_bear() {
    let (database, mut clients, mut servers) = (Postgres::new().await, Vec::new(), Vec::new());
    for n in 0..2 {
        let made = rcgen::generate_simple_self_signed(["games.example".to_owned()]).unwrap();
        let certificate = database.file(&format!("{n}.crt"), &made.cert.pem());
        let key = database.file(&format!("{n}.key"), &made.signing_key.serialize_pem());
        servers
            .push(server(&database.url(), &["--tls-cert", &certificate, "--tls-key", &key]).await);
        let trust = ClientTlsConfig::new().ca_certificate(Certificate::from_pem(made.cert.pem()));
        let endpoint = Endpoint::from_shared(servers[n].url.clone()).unwrap();
        clients.push(Client::over(
            endpoint.tls_config(trust.domain_name("games.example")).unwrap().connect_lazy(),
        ));
    }
    let id = clients[0].create(seeded(&[1])).await;
    assert_eq!(clients[1].turn(&id, 1).await.sequence, 3);

    // A server that shows another certificate than the one in its row is not the owner.
    let other = clients[1].create(seeded(&[1])).await;
    // Each renewal of a lease would put it back.
    let blank = "CREATE FUNCTION blank() RETURNS trigger LANGUAGE plpgsql
                     AS 'BEGIN NEW.certificate = NULL; RETURN NEW; END';
                 CREATE TRIGGER blank BEFORE UPDATE ON snakepit.servers
                     FOR EACH ROW EXECUTE FUNCTION blank()";
    database.sql(blank).await;
    database.sql("UPDATE snakepit.servers SET certificate = NULL").await;
    clients[0].try_get(&other).await.failed(Code::Unavailable, "OWNER_CHANGED");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_forwarded_guest_uses_its_own_share_at_the_owner_and_not_the_first_servers() {
    let database = Postgres::new().await;
    let urls = [database.url(), database.url(), database.url()];
    let cluster = Cluster::with(urls, &["--guests", "--max-streams", "16"]).await;
    let id = cluster.at(0).create(seeded(&[1])).await;
    let guest = |host: u8, at: usize| {
        let endpoint = Endpoint::from_shared(cluster.server(at).url.clone()).unwrap();
        Client::over(endpoint.local_address(Some([127, 0, 0, host].into())).connect_lazy())
    };
    let mut watchers = Vec::new();
    for _ in 0..8 {
        watchers.push(guest(2, 1).watch(&id, 1).await);
    }
    for at in 0..3 {
        limited(guest(2, at).try_watch(&id, None).await, "streams");
    }
    guest(3, 1).watch(&id, 1).await;
}
