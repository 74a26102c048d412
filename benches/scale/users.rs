//! Forgetting one user among very many games, and what bans cost everybody else.

use std::cell::{Cell, RefCell};
use std::path::Path;
use std::time::{Duration, Instant};

use futures_util::stream::{self, StreamExt};
use serde_json::json;
use snakepit::v1::*;

use crate::common::client::Connection;
use crate::common::process::{Process, SNAKEPIT, cpu, data_folder};
use crate::common::table::request_id;
use crate::common::targets::target;
use crate::common::{percentile, round};
use crate::size;
use crate::storage::{for_each, prepare};

const USER: &str = "the-forgotten";

pub async fn forget() {
    let (games, theirs, data) = (size(1_000_000, 40), size(1_000, 10), data_folder());
    let ids = RefCell::new(Vec::new());
    let fill = async |connection: Connection| {
        for_each(games, async |number| {
            if number % (games / theirs) == 0 {
                let id = join_bots(&connection, number / (games / theirs) % 10 == 0).await;
                ids.borrow_mut().push(id);
            } else {
                let player = |seat| user(&format!("user-{}", (number + seat) % 100_000));
                let request =
                    CreateGameRequest { players: [0, 1].map(player).into(), ..Default::default() };
                connection.call::<()>("GameService/CreateGame", &request).await;
            }
        })
        .await;
    };
    prepare(data.path(), fill).await;

    let server = Process::snakepit("sqlite", data.path());
    let (connection, is_done) = (Connection::to(server.address).await, Cell::new(false));
    // For some seconds after a virtual disk has taken the whole store, any sync may take 60 ms.
    let mut before = turns(&connection, |taken| taken < size(40_000, 2)).await;
    let forgetting = async {
        let (began, request) = (Instant::now(), ForgetUserRequest { user_id: USER.into() });
        connection.call::<()>("UserService/ForgetUser", &request).await;
        is_done.set(true);
        began.elapsed()
    };
    let (took, mut during) = tokio::join!(forgetting, turns(&connection, |_| !is_done.get()));
    for game_id in ids.into_inner() {
        let GetGameResponse { game, .. } =
            connection.call("GameService/GetGame", &GetGameRequest { game_id }).await;
        let seat = game.expect("a game").players.pop().expect("the user's seat");
        assert_eq!((&*seat.user_id, &*seat.name), ("", "Player 3"));
    }
    let figures = |turns: &mut [Duration]| [50, 99, 100].map(|percent| percentile(turns, percent));
    let report = json!({
        "case": "forget",
        "games": games,
        "of_the_user": theirs,
        "forget_s": round(took.as_secs_f64(), 2),
        "another_turn_before_ms": figures(&mut before),
        "another_turn_during_ms": figures(&mut during),
    });
    println!("{report}");
    target("forgotten in 5 s", took < Duration::from_secs(5));
    target("no other turn waits 100 ms", percentile(&mut during, 100) < 100.0);
}

fn user(id: &str) -> NewPlayer {
    NewPlayer { user_id: id.into(), name: format!("Name of {id}"), ..Default::default() }
}

/// At the buzzer the bots play the game to its end. In turns it waits for the user.
async fn join_bots(connection: &Connection, in_turns: bool) -> String {
    let turn_order = if in_turns { TurnOrder::Rotation } else { TurnOrder::Buzzer }.into();
    let request = CreateGameRequest {
        players: vec![NewPlayer { bot: true, ..Default::default() }; 2],
        open_seats: 1,
        rules: Some(Rules {
            turn_order,
            bot_delay: Some(Default::default()),
            ..Default::default()
        }),
        ..Default::default()
    };
    let CreateGameResponse { game_id, .. } =
        connection.call("GameService/CreateGame", &request).await;
    let join = JoinGameRequest { game_id, player: Some(user(USER)), ..Default::default() };
    connection.call::<()>("GameService/JoinGame", &join).await;
    join.game_id
}

/// Times turns in games that the user is not in, for as long as `goes_on` holds of their number.
async fn turns(connection: &Connection, goes_on: impl Fn(usize) -> bool) -> Vec<Duration> {
    let (mut game, mut times) = (None, Vec::new());
    while times.is_empty() || goes_on(times.len()) {
        let (began, create) =
            (Instant::now(), CreateGameRequest { player_ids: vec![1], ..Default::default() });
        let game_id = match game.take() {
            Some(game_id) => game_id,
            None => {
                connection
                    .call::<CreateGameResponse>("GameService/CreateGame", &create)
                    .await
                    .game_id
            }
        };
        let hold = HoldDiceRequest { game_id, player_id: 1, ..Default::default() };
        connection.call::<()>("GameService/HoldDice", &hold).await;
        let roll =
            RollDiceAndMoveRequest { game_id: hold.game_id, player_id: 1, ..Default::default() };
        let rolled: RollDiceAndMoveResponse =
            connection.call("GameService/RollDiceAndMove", &roll).await;
        assert!(rolled.r#move.is_some(), "{rolled:?}");
        times.push(began.elapsed());
        game = rolled.outcome.is_none().then_some(roll.game_id);
    }
    times
}

/// The server's CPU for a `QuickMatch` while many users are banned. `baseline` is a build that
/// knows no bans. Both are fresh processes, which take short turns and go first in every other
/// round, since the machine's speed drifts.
pub async fn bans(baseline: Option<&Path>) {
    for (with_tokens, at_once) in [(false, 1), (true, 1), (false, 256), (true, 256)] {
        let folders = [data_folder(), data_folder()];
        let ban_many = async |connection: Connection| {
            for_each(size(10_000, 4), async |number| {
                let request = BanUserRequest { user_id: format!("cheat-{number}"), end_time: None };
                connection.call::<()>("UserService/BanUser", &request).await;
            })
            .await;
        };
        prepare(folders[0].path(), ban_many).await;
        let mut servers = Vec::new();
        for (program, data) in [Path::new(SNAKEPIT)].into_iter().chain(baseline).zip(&folders) {
            let server = Process::serve(program, "sqlite", data.path(), &[]);
            servers.push((Connection::to(server.address).await, server));
        }

        let (rounds, each) = (size(40, 1), size(if at_once == 1 { 256 } else { 1_024 }, 4));
        let mut callers = Vec::new();
        for (connection, _) in &servers {
            let caller = |number| caller(connection, number, with_tokens);
            let all = stream::iter(0..rounds * each).map(caller).buffered(256);
            callers.push(all.collect::<Vec<_>>().await);
        }
        let before = Vec::from_iter(servers.iter().map(|(_, server)| cpu(server.pid())));
        for round in 0..rounds {
            let in_turn = servers.iter().zip(&callers).cycle().skip(round);
            for ((connection, _), callers) in in_turn.take(servers.len()) {
                let seat = async |(token, request): &(Option<String>, QuickMatchRequest)| {
                    let answer: QuickMatchResponse = connection
                        .call_as(token.as_deref(), "MatchService/QuickMatch", request)
                        .await;
                    assert_eq!(answer.seats.len(), 1);
                };
                stream::iter(&callers[round * each..][..each])
                    .for_each_concurrent(at_once, seat)
                    .await;
            }
        }
        let spent =
            servers.iter().zip(before).map(|((_, server), before)| cpu(server.pid()) - before);
        let micros =
            Vec::from_iter(spent.map(|cpu| cpu.as_secs_f64() * 1e6 / (rounds * each) as f64));
        let added = micros.get(1).map(|baseline| (micros[0] / baseline - 1.0) * 100.0);
        let report = json!({
            "case": "bans",
            "user_tokens": with_tokens,
            "calls_at_once": at_once,
            "server_cpu_us_per_match": round(micros[0], 1),
            "percent_over_baseline": added.map(|added| round(added, 1)),
        });
        println!("{report}");
        target("bans add under 5% to a match", added.is_none_or(|added| added < 5.0));
    }
}

/// A user's token if they call themselves, and their request for a table of four.
async fn caller(
    connection: &Connection,
    number: usize,
    with_token: bool,
) -> (Option<String>, QuickMatchRequest) {
    let player = user(&format!("user-{number}"));
    let mut token = None;
    if with_token {
        let request =
            CreateUserTokenRequest { user_id: player.user_id.clone(), ..Default::default() };
        let answer: CreateUserTokenResponse =
            connection.call("UserService/CreateUserToken", &request).await;
        token = Some(answer.user_token);
    }
    let game = Some(CreateGameRequest { open_seats: 4, ..Default::default() });
    let (players, request_id) = (vec![player], request_id());
    (token, QuickMatchRequest { game, players, request_id, ..Default::default() })
}
