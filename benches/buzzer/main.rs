//! Who gets the dice, when scripted players meet through delays on loopback. It prints a table.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod common;
mod delay;
mod player;

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use BuzzerJudge::{FastestReaction, FirstToArrive, Lottery};
use futures_util::future::join_all;
use rand::prelude::*;
use snakepit::v1::*;

use self::common::client::Connection;
use self::common::is_brief;
use self::common::process::{Process, data_folder};
use self::common::targets::{conclude, target};
use self::player::Player;
use self::player::Script::{self, Honest, Liar, Spammer};

const REST: Duration = Duration::from_millis(500);
const LOCKOUT: Duration = Duration::from_secs(1);
/// `None` is a game with no `rules.buzzer`.
const JUDGES: [Option<BuzzerJudge>; 4] =
    [None, Some(FirstToArrive), Some(FastestReaction), Some(Lottery)];

struct Row {
    title: &'static str,
    /// Each with a round trip in milliseconds. The figures are the first player's.
    players: [(Script, u64); 2],
    /// The percentage of the dice that they must get under these judges.
    target: (&'static [BuzzerJudge], RangeInclusive<f64>),
}

const NO_TARGET: (&[BuzzerJudge], RangeInclusive<f64>) = (&[], 0.0..=100.0);
const ROWS: [Row; 7] = [
    Row {
        title: "as quick, at 120 ms against 5",
        players: [(Honest(250.0), 120), (Honest(250.0), 5)],
        target: (&[FastestReaction, Lottery], 45.0..=55.0),
    },
    Row {
        title: "as quick, at 150 ms against 5",
        players: [(Honest(250.0), 150), (Honest(250.0), 5)],
        target: (&[FastestReaction, Lottery], 45.0..=55.0),
    },
    Row {
        title: "100 ms quicker, at 150 ms against 5",
        players: [(Honest(250.0), 150), (Honest(350.0), 5)],
        target: (&[FastestReaction], 90.0..=100.0),
    },
    Row {
        title: "100 ms quicker, at 5 ms against 150",
        players: [(Honest(250.0), 5), (Honest(350.0), 150)],
        target: (&[FastestReaction], 90.0..=100.0),
    },
    Row {
        title: "a spammer, at 120 ms against 5",
        players: [(Spammer, 120), (Honest(250.0), 5)],
        target: (&[FirstToArrive, FastestReaction, Lottery], 0.0..=5.0),
    },
    Row {
        title: "a liar who is as quick, both at 5 ms",
        players: [(Liar(250.0), 5), (Honest(250.0), 5)],
        target: (&[Lottery], 45.0..=55.0),
    },
    Row {
        title: "a liar who is 100 ms slower, both at 5 ms",
        players: [(Liar(350.0), 5), (Honest(250.0), 5)],
        target: NO_TARGET,
    },
];

#[derive(Default)]
struct Tally {
    rounds: usize,
    dice: usize,
    games: usize,
    wins: usize,
}

fn main() {
    let tallies = common::run(async {
        let data = data_folder();
        let server = Process::snakepit("sqlite", data.path());
        let row =
            async |row| join_all(JUDGES.map(|judge| contest(server.address, row, judge))).await;
        join_all(ROWS.iter().map(row)).await
    });
    println!(
        "| the player | no `rules.buzzer` | `FIRST_TO_ARRIVE` | `FASTEST_REACTION` | `LOTTERY` |"
    );
    println!("|---|---|---|---|---|");
    for (Row { title, target: (judges, range), .. }, tallies) in ROWS.iter().zip(&tallies) {
        let cells =
            JUDGES.iter().zip(tallies).map(|(judge, Tally { rounds, dice, games, wins })| {
                let share = 100.0 * *dice as f64 / *rounds as f64;
                if let Some(judge) = judge.filter(|judge| judges.contains(judge)) {
                    target(
                        &format!("{range:?}% for {title} under {judge:?}"),
                        range.contains(&share),
                    );
                }
                format!("{share:.1}%, {wins} of {games}")
            });
        println!("| {title} | {} |", Vec::from_iter(cells).join(" | "));
    }
    let rounds = tallies.iter().flatten().map(|tally| tally.rounds);
    println!(
        "Each cell gives dice won, of {} rounds or more, and games won.",
        rounds.min().unwrap_or(0)
    );
    conclude();
}

async fn contest(server: SocketAddr, row: &Row, judge: Option<BuzzerJudge>) -> Tally {
    let connect = |(_, round_trip)| delay::connect(server, Duration::from_millis(round_trip));
    let connections = join_all(row.players.map(connect)).await;
    let games =
        (0..if is_brief() { 1 } else { 60 }).map(|seed| game(&connections, row, judge, seed));
    let mut tally = Tally::default();
    for (holders, winner) in join_all(games).await {
        tally.rounds += holders.len();
        tally.dice += holders.iter().filter(|&&holder| holder == 0).count();
        tally.games += 1;
        tally.wins += usize::from(winner == 0);
    }
    tally
}

/// Gives who held the dice in each round, and the winner.
async fn game(
    connections: &[Connection],
    row: &Row,
    judge: Option<BuzzerJudge>,
    seed: u64,
) -> (Vec<i32>, i32) {
    // Games that began together would press together.
    tokio::time::sleep(Duration::from_millis(50 * seed)).await;
    let buzzer = judge.map(|judge| Buzzer {
        rest: REST.try_into().ok(),
        false_start_lockout: LOCKOUT.try_into().ok(),
        judge: judge.into(),
        ..Default::default()
    });
    let request = CreateGameRequest {
        cell_count: if is_brief() { 2 } else { 100 },
        player_ids: vec![0, 1],
        // Both watch before it starts.
        open_seats: 1,
        rules: Some(Rules { buzzer, overshoot: Overshoot::Win.into(), ..Default::default() }),
        ..Default::default()
    };
    let CreateGameResponse { game_id, .. } =
        connections[0].call("GameService/CreateGame", &request).await;
    let mut players = Vec::new();
    for (id, (connection, (script, _))) in (0..).zip(connections.iter().zip(row.players)) {
        let watch = WatchGameRequest {
            game_id: game_id.clone(),
            after_sequence: Some(1),
            ..Default::default()
        };
        let events = connection.open("GameService/WatchGame", &watch).await;
        let player = Player {
            connection: connection.clone(),
            game_id: game_id.clone(),
            id,
            script,
            rest: buzzer.map_or(Duration::ZERO, |_| REST),
            rng: StdRng::seed_from_u64(2 * seed + id as u64),
        };
        players.push(tokio::spawn(player.play(events)));
    }
    let start = StartGameRequest { game_id, ..Default::default() };
    connections[0].call::<()>("GameService/StartGame", &start).await;
    let mut seen =
        Vec::from_iter(join_all(players).await.into_iter().map(|seen| seen.expect("a player")));
    assert_eq!(seen[0], seen[1], "the players saw different games");
    seen.remove(0)
}
