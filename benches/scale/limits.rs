//! Each limit is passed on a server of its own: how soon it refuses, and how much memory it takes.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde_json::json;
use snakepit::v1::*;
use tokio::task::JoinSet;

use crate::common::client::{Connection, frame};
use crate::common::process::{Process, data_folder};
use crate::common::workload::Table;
use crate::size;

const CREATE: &str = "GameService/CreateGame";
const WATCH: &str = "GameService/WatchGame";

struct Flood {
    name: &'static str,
    method: &'static str,
    request: Bytes,
    connections: usize,
    /// On each connection, one after another. No answer is read, and none is dropped.
    calls: usize,
}

fn largest_game() -> CreateGameRequest {
    CreateGameRequest {
        board_size: 100,
        snakes: (1..=1_000).map(|n| (5 * n, 0)).collect(),
        players: vec![NewPlayer { name: "🐍".repeat(64), bot: true, ..Default::default() }; 256],
        cell_capacities: (1..10_000).map(|cell| (cell, 0)).collect(),
        ..Default::default()
    }
}

async fn flood(case: usize, address: SocketAddr) -> Option<Flood> {
    let connection = Connection::to(address).await;
    let watch = |game_id, after_sequence| frame(&WatchGameRequest { game_id, after_sequence });
    let (name, method, request, connections, calls) = match case {
        0 => {
            let players = vec![NewPlayer::default(); size(2_000_000, 5_000)];
            (
                "4 MB of empty players",
                CREATE,
                frame(&CreateGameRequest { players, ..Default::default() }),
                200,
                3,
            )
        }
        1 => (
            "5 MB",
            CREATE,
            frame(&CreateGameRequest { seed: "x".repeat(5 << 20), ..Default::default() }),
            200,
            3,
        ),
        2 => (
            "connections, each watching",
            WATCH,
            watch(Table::lay(&connection, &[]).await.game_id, None),
            4_150,
            1,
        ),
        3 => {
            let mut table = Table::lay(&connection, &[]).await;
            for _ in 0..size(2_000, 5) {
                let request = SetCellCapacityRequest {
                    game_id: table.game_id.clone(),
                    cell: 5,
                    ..Default::default()
                };
                connection.call::<()>("GameService/SetCellCapacity", &request).await;
            }
            (
                "streams that are never read",
                WATCH,
                watch(std::mem::take(&mut table.game_id), Some(0)),
                100,
                130,
            )
        }
        4 => {
            let created: CreateGameResponse = connection.call(CREATE, &largest_game()).await;
            ("unread watchers of the largest game", WATCH, watch(created.game_id, None), 100, 130)
        }
        5 => ("the largest games, kept in memory by bots", CREATE, frame(&largest_game()), 10, 100),
        6 => {
            let small = CreateGameRequest {
                players: vec![NewPlayer { bot: true, ..Default::default() }],
                ..Default::default()
            };
            let rules = Some(Rules {
                bot_delay: Duration::from_secs(14).try_into().ok(),
                ..Default::default()
            });
            (
                "small games, kept in memory by bots",
                CREATE,
                frame(&CreateGameRequest { rules, ..small }),
                50,
                900,
            )
        }
        7 => {
            let inputs = (1..=size(250_000, 100) as u32)
                .map(|tick| SnakeInput { tick, direction: 4 })
                .collect();
            let settings = Some(SnakeSettings { wrap: true, ..Default::default() });
            let replay =
                Some(SnakeReplay { settings, seed: "snakepit".into(), inputs, ticks: 1_000_000 });
            (
                "the longest replays",
                "ArcadeService/PlaySnakeReplay",
                frame(&PlaySnakeReplayRequest { replay }),
                10,
                10,
            )
        }
        8 => {
            let cell_count = size(10_000, 100) as i32;
            let snakes =
                (1..cell_count / 10).map(|n| (10 * n + 3, 10 * n * 7_919 % (10 * n + 1))).collect();
            let request = AnalyzeBoardRequest { cell_count, snakes, ..Default::default() };
            ("analyses of a large board", "GameService/AnalyzeBoard", frame(&request), 100, 1)
        }
        _ => return None,
    };
    Some(Flood { name, method, request, connections: size(connections, 2), calls: size(calls, 1) })
}

pub async fn floods() {
    for case in 0.. {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let Some(Flood { name, method, request, connections, calls }) =
            flood(case, server.address).await
        else {
            return;
        };
        let mut callers = JoinSet::new();
        for _ in 0..connections {
            let (connection, request) = (
                Connection::with_window(server.address, 1_024).await.expect("a connection"),
                request.clone(),
            );
            callers.spawn(async move {
                let mut outcomes = Vec::new();
                for _ in 0..calls {
                    let began = Instant::now();
                    outcomes.push(
                        connection
                            .try_open(method, request.clone())
                            .await
                            .map_err(|status| (began.elapsed(), status.code())),
                    );
                }
                (outcomes, connection)
            });
        }
        let held = callers.join_all().await;
        tokio::time::sleep(Duration::from_millis(size(2_000, 0) as u64)).await;
        let refusals: Vec<_> = held
            .iter()
            .flat_map(|(outcomes, _)| outcomes)
            .filter_map(|outcome| outcome.as_ref().err())
            .collect();
        let report = json!({
            "case": "limits",
            "flood": name,
            "calls": connections * calls,
            "refused_outright": refusals.len(),
            "codes": refusals.iter().map(|(_, code)| format!("{code:?}")).collect::<std::collections::BTreeSet<_>>(),
            "slowest_refusal_ms": refusals.iter().map(|(time, _)| time.as_millis()).max(),
            "peak_rss_mb": (server.memory("VmHWM") / 1024.0).round(),
        });
        println!("{report}");
    }
}
