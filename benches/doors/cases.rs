//! The calls that are timed, and the games that they need.

use serde_json::{Map, Value, json};

use crate::common::is_brief;
use crate::common::table::request_id;
use crate::door::{Call, Client};

const CREATE: &str = "GameService/CreateGame";
const ROLL: &str = "GameService/RollDiceAndMove";
const CLASS: usize = 30;

/// A row of the table.
pub struct Case {
    pub name: &'static str,
    /// The calls of its nth repetition.
    pub calls: Box<dyn Fn(usize) -> Vec<Call>>,
}

fn read(name: &'static str, method: &'static str, request: Value, messages: Option<usize>) -> Case {
    Case {
        name,
        calls: Box::new(move |_| vec![Call { method, request: request.clone(), messages }]),
    }
}

fn changes(
    name: &'static str,
    requests: impl Fn(usize) -> Vec<(&'static str, Value)> + 'static,
) -> Case {
    let call = |(method, mut request): (_, Value)| {
        request["requestId"] = request_id().into();
        Call { method, request, messages: None }
    };
    Case { name, calls: Box::new(move |nth| requests(nth).into_iter().map(call).collect()) }
}

fn players(count: usize) -> Value {
    (0..count).map(|seat| json!({ "name": format!("Pupil {}", seat * 7_919) })).collect()
}

fn jumps(pairs: impl Iterator<Item = (usize, usize)>) -> Map<String, Value> {
    pairs.map(|(from, to)| (from.to_string(), to.into())).collect()
}

/// A board with a jump for every ten cells.
fn board(cells: usize) -> Value {
    let snakes = jumps((1..=cells / 20).map(|n| (20 * n - 3, 20 * n - 9 - n % 11)));
    let ladders = jumps((1..=cells / 20).map(|n| (20 * n - 12, 20 * n - 11 + n % 7)));
    json!({ "cellCount": cells, "snakes": snakes, "ladders": ladders })
}

fn largest_game() -> Value {
    let mut game = board(10_000);
    game["players"] = players(256);
    game
}

async fn create(client: &mut Client, game: Value) -> Value {
    client.ask(CREATE, game).await["gameId"].take()
}

/// Those that only read come first, so that each finds the same games.
pub async fn all(client: &mut Client) -> Vec<Case> {
    let (games, ticks) = if is_brief() { (2, 20) } else { (1_000, 10_000) };
    for game in 0..games {
        win(client, game).await;
    }
    let replay = json!({ "gameId": autopiloted(client, ticks).await });
    let played = client.ask("ArcadeService/GetSnakeReplay", replay.clone()).await;
    // Only a six at each of 13 rolls gets past these snakes.
    let snakes = jumps((20..100).filter(|cell| cell % 6 != 0).map(|cell| (cell, 1)));
    let endless = json!({ "cellCount": 100, "snakes": snakes, "playerIds": [1, 2] });
    let [small, large] = [create(client, endless).await, create(client, largest_game()).await];
    let rules = json!({ "quiz": true, "turnOrder": "ROTATION" });
    let quiz = create(client, json!({ "players": players(CLASS), "rules": rules })).await;

    let get = |name, id| read(name, "GameService/GetGame", json!({ "gameId": id }), None);
    let list = |name, size| read(name, "GameService/ListGames", json!({ "pageSize": size }), None);
    let leaderboard = |name, size| {
        let page = json!({ "kind": "LADDERS_WINS", "name": "all-time", "pageSize": size });
        read(name, "LeaderboardService/GetLeaderboard", page, None)
    };
    let analysis = |name, board| read(name, "GameService/AnalyzeBoard", board, None);
    let quick_match = |name, seats: usize, party| {
        let request = json!({ "game": { "openSeats": seats }, "players": players(party) });
        changes(name, move |_| vec![("MatchService/QuickMatch", request.clone())])
    };
    vec![
        get("get a game of 2", &small),
        get("get one of 256 seats and 1,000 jumps", &large),
        list("list 10 games", 10),
        list("list 1,000", 1_000),
        read("3,000 entries of the feed", "FeedService/WatchFeed", json!({}), Some(3 * games)),
        leaderboard("a leaderboard's first 10", 10),
        leaderboard("its first 1,000", 1_000),
        analysis("analyse the classic board", json!({})),
        analysis("analyse 2,000 cells", board(if is_brief() { 20 } else { 2_000 })),
        read("get a replay of 10,000 ticks", "ArcadeService/GetSnakeReplay", replay, None),
        read("play it", "ArcadeService/PlaySnakeReplay", played, Some(ticks + 2)),
        changes("a turn: hold and roll", move |nth| {
            let request = json!({ "gameId": small, "playerId": nth % 2 + 1 });
            vec![("GameService/HoldDice", request.clone()), (ROLL, request)]
        }),
        changes("a question and its verdict", move |nth| {
            let question = json!({ "gameId": quiz, "text": "What is seven times eight?" });
            let verdict = json!({ "gameId": quiz, "playerId": nth % CLASS + 1, "right": false });
            vec![("GameService/AskQuestion", question), ("GameService/JudgeAnswer", verdict)]
        }),
        changes("create a game of 2", |_| vec![(CREATE, json!({ "playerIds": [1, 2] }))]),
        changes("create one of 256 seats and 1,000 jumps", |_| vec![(CREATE, largest_game())]),
        quick_match("a quick match for 1", 2, 1),
        quick_match("one for a party of 64", 64, 64),
    ]
}

/// Gives two users an entry in the leaderboard. On this board the first roll wins.
async fn win(client: &mut Client, game: usize) {
    let players = [1, 2].map(|seat| json!({ "userId": format!("user-{seat}-{game}") }));
    let rules = json!({ "turnOrder": "ROTATION", "overshoot": "WIN" });
    let game =
        json!({ "cellCount": 1, "players": players, "rules": rules, "leaderboards": ["all-time"] });
    let id = create(client, game).await;
    client.ask(ROLL, json!({ "gameId": id, "playerId": 1 })).await;
}

/// The id of a game of Snake that is over after that many ticks.
async fn autopiloted(client: &mut Client, ticks: usize) -> Value {
    let settings =
        json!({ "rows": 40, "columns": 40, "manualClock": true, "autopilot": "FILL_BOARD" });
    let game = json!({ "settings": settings, "seed": "doors" });
    let id = client.ask("ArcadeService/CreateSnakeGame", game).await["gameId"].take();
    client.ask("ArcadeService/StartSnakeGame", json!({ "gameId": id })).await;
    client.ask("ArcadeService/TickSnakeGame", json!({ "gameId": id, "count": ticks })).await;
    client.ask("ArcadeService/EndSnakeGame", json!({ "gameId": id })).await;
    id
}
