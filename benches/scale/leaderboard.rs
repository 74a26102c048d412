//! The first page of a very long leaderboard, and one user's rank on it.

use std::time::{Duration, Instant};

use serde_json::json;
use snakepit::v1::*;

use crate::common::client::Connection;
use crate::common::percentile;
use crate::common::process::{Process, data_folder};
use crate::common::targets::target;
use crate::size;
use crate::storage::{for_each, prepare};

const NAME: &str = "all-time";
/// Each game gives this many users an entry.
const SEATS: usize = 250;
/// The contract gives no rank past this one.
const LAST_RANK: usize = 100_000;

pub async fn leaderboard() {
    for entries in [size(100_000, 500), 1_000_000].into_iter().take(size(2, 1)) {
        let data = data_folder();
        let fill = async |connection: Connection| {
            for_each(entries / SEATS, async |game| win(&connection, game).await).await;
        };
        prepare(data.path(), fill).await;
        let server = Process::snakepit("sqlite", data.path());
        let connection = Connection::to(server.address).await;
        let all = walk(&connection).await;
        assert_eq!(all.len(), entries);
        assert_eq!(all.iter().take_while(|entry| entry.score == 1).count(), entries / SEATS);

        let mut first_page =
            time(&connection, "", |page| assert_eq!(page.entries, all[..50])).await;
        let rank = async |place: usize| {
            let mut expected = all[place - 1].clone();
            expected.rank = if place > LAST_RANK { 0 } else { expected.rank };
            let check = |page: GetLeaderboardResponse| {
                assert_eq!(page.user_entry.as_ref(), Some(&expected))
            };
            let mut times = time(&connection, &expected.user_id, check).await;
            target("a rank in 20 ms", percentile(&mut times, 99) < 20.0);
            [percentile(&mut times, 50), percentile(&mut times, 99)]
        };
        let report = json!({
            "case": "leaderboard",
            "entries": entries,
            "first_page_ms": [percentile(&mut first_page, 50), percentile(&mut first_page, 99)],
            "highest_counted_rank_ms": rank(entries.min(LAST_RANK)).await,
            "last_place_ms": rank(entries).await,
        });
        println!("{report}");
        target("a first page in 5 ms", percentile(&mut first_page, 99) < 5.0);
    }
}

/// No call submits a score, so a game is played: on this board the first roll wins.
async fn win(connection: &Connection, game: usize) {
    let player = |seat| NewPlayer { user_id: format!("user-{seat}-{game}"), ..Default::default() };
    let (turn_order, overshoot) = (TurnOrder::Rotation.into(), Overshoot::Win.into());
    let request = CreateGameRequest {
        cell_count: 1,
        players: (0..SEATS).map(player).collect(),
        rules: Some(Rules { turn_order, overshoot, ..Default::default() }),
        leaderboards: vec![NAME.into()],
        ..Default::default()
    };
    let CreateGameResponse { game_id, .. } =
        connection.call("GameService/CreateGame", &request).await;
    let roll = RollDiceAndMoveRequest { game_id, player_id: 1, ..Default::default() };
    let rolled: RollDiceAndMoveResponse =
        connection.call("GameService/RollDiceAndMove", &roll).await;
    assert!(rolled.outcome.is_some(), "{rolled:?}");
}

fn request() -> GetLeaderboardRequest {
    let kind = LeaderboardKind::LaddersWins.into();
    GetLeaderboardRequest { kind, name: NAME.into(), ..Default::default() }
}

async fn get(connection: &Connection, request: &GetLeaderboardRequest) -> GetLeaderboardResponse {
    connection.call("LeaderboardService/GetLeaderboard", request).await
}

async fn walk(connection: &Connection) -> Vec<LeaderboardEntry> {
    let (mut request, mut all) =
        (GetLeaderboardRequest { page_size: 1_000, ..request() }, Vec::new());
    while all.is_empty() || !request.page_token.is_empty() {
        let page = get(connection, &request).await;
        assert!(!page.entries.is_empty());
        all.extend(page.entries);
        request.page_token = page.next_page_token;
    }
    assert!((1..).zip(&all).all(|(rank, entry)| entry.rank == rank));
    all
}

/// Times the first page, with this user's entry if there is a user.
async fn time(
    connection: &Connection,
    user_id: &str,
    check: impl Fn(GetLeaderboardResponse),
) -> Vec<Duration> {
    let (request, mut times) =
        (GetLeaderboardRequest { user_id: user_id.into(), ..request() }, Vec::new());
    for _ in 0..size(300, 2) {
        let began = Instant::now();
        let page = get(connection, &request).await;
        times.push(began.elapsed());
        check(page);
    }
    times
}
