//! Very many users who look for a table of four in one pool.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use futures_util::stream::{self, StreamExt};
use serde_json::json;
use snakepit::v1::*;
use tokio::time::{Instant, sleep_until};

use crate::common::client::Connection;
use crate::common::percentile;
use crate::common::process::{Process, data_folder};
use crate::common::table::request_id;
use crate::common::targets::target;
use crate::size;

const SEATS: usize = 4;
const CALLS_AT_ONCE: usize = 256;

/// The second rate is more than a pool can take, and shows the most that it does.
pub async fn pool() {
    for (rate, users) in [(1_000, size(5_000, 40)), (10_000, size(20_000, 40))] {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let (connections, began) = (Connection::pool(server.address, 8).await, Instant::now());
        let seat = async |(number, connection): (u32, &Connection)| {
            let due = began + Duration::from_secs(number.into()) / rate;
            sleep_until(due).await;
            let player = NewPlayer { user_id: format!("user-{number}"), ..Default::default() };
            let request = QuickMatchRequest {
                game: Some(CreateGameRequest { open_seats: SEATS as i32, ..Default::default() }),
                players: vec![player],
                request_id: request_id(),
                ..Default::default()
            };
            let answer: QuickMatchResponse =
                connection.call("MatchService/QuickMatch", &request).await;
            let player = answer.seats[0].player.clone().expect("a player");
            assert_eq!(player.user_id, request.players[0].user_id);
            (answer.game_id, player.player_id, due.elapsed())
        };
        let calls = stream::iter((0..users as u32).zip(connections.iter().cycle())).map(seat);
        let seats: Vec<_> = calls.buffer_unordered(CALLS_AT_ONCE).collect().await;
        let seated_per_s = (users as f64 / began.elapsed().as_secs_f64()).round();

        let (mut tables, mut waits) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (game_id, player_id, wait) in seats {
            tables.entry(game_id).or_default().push(player_id);
            waits.push(wait);
        }
        for table in tables.values_mut() {
            table.sort_unstable();
            assert_eq!(*table, [1, 2, 3, 4], "a table is not full, or a seat was given twice");
        }
        let report = json!({
            "case": "pool",
            "offered_per_s": rate,
            "users": users,
            "seated_per_s": seated_per_s,
            "wait_ms": [percentile(&mut waits, 50), percentile(&mut waits, 99)],
        });
        println!("{report}");
        target("1,000 players a second", seated_per_s >= 990.0);
    }
}

/// Each party of three opens a table of four, which no later party fits.
pub async fn lobbies() {
    let data = data_folder();
    let server = Process::snakepit("sqlite", data.path());
    let (connection, mut games) = (Connection::to(server.address).await, HashSet::new());
    let rules = Some(Rules {
        lobby_timeout: Duration::from_hours(1).try_into().ok(),
        ..Default::default()
    });
    let request = QuickMatchRequest {
        game: Some(CreateGameRequest { open_seats: SEATS as i32, rules, ..Default::default() }),
        players: vec![NewPlayer::default(); SEATS - 1],
        ..Default::default()
    };
    for lobbies in [size(100, 5), size(1_000, 10), size(10_000, 15)] {
        let mut calls = Vec::new();
        while games.len() < lobbies {
            let began = Instant::now();
            let answer: QuickMatchResponse =
                connection.call("MatchService/QuickMatch", &request).await;
            calls.push(began.elapsed());
            assert!(games.insert(answer.game_id), "two parties share a table");
        }
        let last = &mut calls.split_off(calls.len() - size(50, 5));
        println!(
            "{}",
            json!({"case": "lobbies", "lobbies": lobbies, "call_ms": percentile(last, 50)})
        );
    }
}
