//! Stores that released versions wrote, which this version must open whole.

use std::fs;
use std::path::Path;

use rustix::process::Signal;
use serde_json::{Value, json};
use snakepit::internals::common::signer::Signer;

pub use crate::support::transcript::a_copy;
use crate::support::transcript::{self, Exchange, FORMATS, fixture};
use crate::support::*;

async fn on_a_copy(format: &str) -> (Process, tempfile::TempDir) {
    let data = a_copy(format);
    (Process::on(data.path(), &[]).await, data)
}

#[tokio::test]
async fn a_store_in_every_released_format_opens_whole() {
    for format in FORMATS {
        let (server, _data) = on_a_copy(format).await;
        transcript::check(&server.client(), format).await;
    }
}

#[tokio::test]
async fn users_of_format_2_can_be_banned_and_leave_no_trace_once_forgotten() {
    let (server, data) = on_a_copy("2").await;
    let traces = transcript::remove_users_of_format_2(&server.client()).await;
    assert!(server.end(Signal::TERM).await.0.success());
    let text = |path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let files = fs::read_dir(&data).unwrap().map(|file| text(file.unwrap().path()));
    let (before, after) = (text(fixture("sqlite-2.db")), String::from_iter(files));
    // Leaderboards store them with no length.
    for trace in traces.into_iter().chain(["Ann", "bob"]) {
        assert!(before.contains(trace) && !after.contains(trace), "{trace:?}");
    }
}

#[tokio::test]
async fn a_backup_of_a_store_from_any_format_has_its_bans() {
    for format in FORMATS {
        let copy = tempfile::tempdir().unwrap();
        transcript::ban_and_back_up(a_copy(format).path(), copy.path().to_str().unwrap()).await;
        let restored = Process::on(copy.path(), &[]).await;
        transcript::check_ban(&restored.client()).await;
    }
}

/// Plays games, and notes the calls that a later version is to be asked.
struct Author {
    client: Client,
    questions: Vec<Exchange>,
}

impl Author {
    async fn call(&self, call: &str, token: &str, request: Value) -> Value {
        let answer = Exchange::make(&self.client, call, token, request, 1).await.answers.remove(0);
        assert!(answer.is_object(), "{call}: {answer}");
        answer
    }

    fn ask(&mut self, call: &str, token: &str, request: Value, count: u64) {
        let answers = vec![Value::Null; count as usize];
        self.questions.push(Exchange { call: call.into(), token: token.into(), request, answers });
    }

    /// Makes a call that is to be retried.
    async fn retried(&mut self, call: &str, token: &str, mut request: Value) -> Value {
        request["requestId"] = format!("call {}", self.questions.len()).into();
        self.ask(call, token, request.clone(), 1);
        self.call(call, token, request).await
    }

    async fn create(&mut self, request: Value) -> String {
        text(&self.retried("GameService/CreateGame", "", request).await["gameId"])
    }

    async fn ask_history(&mut self, id: &str, after: u32) {
        let count = self.client.get(id).await.sequence - after;
        self.ask(
            "GameService/WatchGame",
            "",
            json!({"gameId": id, "afterSequence": after}),
            count.into(),
        );
    }

    async fn board_games(&mut self) {
        let rules = json!({"turnOrder": "TURN_ORDER_ROTATION", "botDelay": "0s", "overshoot": "OVERSHOOT_BOUNCE", "whenFull": "WHEN_FULL_BUMP", "chainJumps": true});
        let bots = json!([{"bot": true, "name": "Zoë <b>", "piece": "🐍"}, {"bot": true}]);
        let won = self.create(json!({"boardSize": 4, "snakes": {"14": 3}, "ladders": {"3": 9}, "players": bots, "rules": rules, "seed": "won"})).await;
        self.client.watch(&won, 0).await.until_the_end().await;

        let timed = json!({"turnOrder": "TURN_ORDER_ROTATION", "turnTimeout": "0.1s"});
        let forfeited = self.create(json!({"playerIds": [1, 2], "rules": timed})).await;
        self.client.watch(&forfeited, 0).await.until_the_end().await;

        let cancelled = self.create(json!({"playerIds": [-1], "openSeats": 2})).await;
        self.retried("GameService/StartGame", "", json!({"gameId": cancelled})).await;
        self.retried("GameService/CancelGame", "", json!({"gameId": cancelled})).await;

        let lobby = json!({"playerIds": [7], "openSeats": 3, "requireTokens": true});
        let lobby = self.retried("GameService/CreateGame", "", lobby).await;
        let (host, lobby) = (text(&lobby["hostToken"]), text(&lobby["gameId"]));
        let joined = self
            .retried(
                "GameService/JoinGame",
                "",
                json!({"gameId": lobby, "player": {"name": "Ada"}}),
            )
            .await;
        let (leaver, leaving) = (
            text(&joined["playerToken"]),
            json!({"gameId": lobby, "playerId": joined["player"]["playerId"]}),
        );
        self.retried("GameService/LeaveGame", &leaver, leaving.clone()).await;
        self.ask("GameService/HoldDice", &leaver, leaving, 1);
        self.retried(
            "GameService/SetCellCapacity",
            &host,
            json!({"gameId": lobby, "cell": 5, "capacity": 3}),
        )
        .await;

        // Its retry memory and its secret seed have to come through a checkpoint.
        let closed: Value = (1..=6).map(|cell| (cell.to_string(), 0)).collect();
        let long = self
            .create(json!({"boardSize": 10, "playerIds": [1, 2], "cellCapacities": closed}))
            .await;
        self.client.hold(&long, 2).await;
        self.retried("GameService/RollDiceAndMove", "", json!({"gameId": long, "playerId": 2}))
            .await;
        for _ in 0..500 {
            self.client.turn(&long, 1).await;
        }
        self.retried("GameService/HoldDice", "", json!({"gameId": long, "playerId": 1})).await;

        for (id, after) in [(&won, 0), (&forfeited, 0), (&cancelled, 0), (&lobby, 0), (&long, 995)]
        {
            self.ask_history(id, after).await;
            self.ask("GameService/GetGame", "", json!({"gameId": id}), 1);
        }
        let month = json!({"turnOrder": "TURN_ORDER_ROTATION", "turnTimeout": "2592000s"});
        let waiting = self.create(json!({"playerIds": [1, 2], "rules": month})).await;
        self.ask_history(&waiting, 0).await;
        let page = self.call("GameService/ListGames", "", json!({"pageSize": 1})).await;
        self.ask("GameService/ListGames", "", json!({"pageToken": page["nextPageToken"]}), 1);
        self.ask("GameService/RollDiceAndMove", "", json!({"gameId": long, "playerId": 1}), 1);
    }

    async fn snake(&mut self, settings: Value, require_tokens: bool) -> (Value, String) {
        let request = json!({"settings": settings, "requireTokens": require_tokens});
        let made = self.retried("ArcadeService/CreateSnakeGame", "", request).await;
        let (id, token) = (made["gameId"].clone(), text(&made["playerToken"]));
        self.call("ArcadeService/StartSnakeGame", &token, json!({"gameId": id})).await;
        (id, token)
    }

    async fn snakes(&mut self) {
        let (full, _) = self.snake(json!({"rows": 4, "columns": 4, "manualClock": true, "autopilot": "AUTOPILOT_FILL_BOARD"}), false).await;
        self.retried("ArcadeService/TickSnakeGame", "", json!({"gameId": full, "count": 1000}))
            .await;
        self.ask("ArcadeService/GetSnakeReplay", "", json!({"gameId": full}), 1);

        let food = json!([{"name": "plum", "points": 7, "weight": 2}]);
        let maze = json!({"manualClock": true, "wrap": true, "obstacles": [{"row": 1, "column": 1}], "foodKinds": food});
        let (long, token) = self.snake(maze, true).await;
        for _ in 0..1_001 {
            self.client
                .bearing(&token)
                .tick(&text(&long), 1, Direction::Unspecified)
                .await
                .unwrap();
        }
        self.retried(
            "ArcadeService/SteerSnake",
            &token,
            json!({"gameId": long, "direction": "DIRECTION_UP"}),
        )
        .await;

        let (clocked, _) = self.snake(json!({"tickInterval": "10s"}), false).await;
        for id in [&full, &long, &clocked] {
            self.ask("ArcadeService/GetSnakeGame", "", json!({"gameId": id}), 1);
        }
        self.ask("ArcadeService/ListSnakeGames", "", json!({"status": "SNAKE_STATUS_OVER"}), 1);
        self.ask("ArcadeService/EndSnakeGame", &token, json!({"gameId": long}), 1);
        self.ask("ArcadeService/GetSnakeReplay", "", json!({"gameId": long}), 1);
    }

    /// What is stored beside the records: tags, aliases, standings and the feed.
    async fn across_games(&mut self) {
        let (labels, boards) = (json!({"cup": "été"}), json!(["weekly"]));
        let ranked = json!({
            "cellCount": 2, "labels": labels, "leaderboards": boards, "membersOnly": true,
            "players": [{"userId": "ann", "name": "Ann"}, {"userId": "bob"}],
            "rules": {"overshoot": "OVERSHOOT_WIN", "buzzer": {"judge": "BUZZER_JUDGE_LOTTERY", "window": "0.01s"}},
            "seed": "snakepit",
        });
        let ranked = self.retried("GameService/CreateGame", "", ranked).await;
        let (id, token) = (text(&ranked["gameId"]), text(&ranked["playerTokens"]["1"]));
        let ann = json!({"gameId": id, "playerId": 1});
        for call in ["GameService/HoldDice", "GameService/RollDiceAndMove", "MatchService/Rematch"]
        {
            self.retried(call, &token, ann.clone()).await;
        }
        let bob = json!({"gameId": id, "playerId": 2});
        self.retried("MatchService/Rematch", &text(&ranked["playerTokens"]["2"]), bob).await;
        self.ask_history(&id, 0).await;
        self.ask("GameService/GetGame", &token, json!({"gameId": id}), 1);
        self.ask("UserService/GetSeat", "", json!({"gameId": id, "userId": "bob"}), 1);

        // Its game is over, since a lobby or a turn would time out before the fixture is read.
        let party = json!({"pool": "eu", "players": [{"userId": "ann"}, {"userId": "cy"}]});
        let seated = self.retried("MatchService/QuickMatch", "", party).await;
        let leaving = json!({"gameId": seated["gameId"], "playerId": seated["seats"][1]["player"]["playerId"]});
        self.retried("GameService/LeaveGame", &text(&seated["seats"][1]["playerToken"]), leaving)
            .await;

        let settings = json!({"rows": 4, "columns": 4, "manualClock": true, "autopilot": "AUTOPILOT_FILL_BOARD"});
        let snake = json!({"settings": settings, "labels": labels, "leaderboards": boards, "userId": "ann", "playerName": "Ann"});
        let snake =
            self.retried("ArcadeService/CreateSnakeGame", "", snake).await["gameId"].clone();
        self.call("ArcadeService/StartSnakeGame", "", json!({"gameId": snake})).await;
        self.call("ArcadeService/TickSnakeGame", "", json!({"gameId": snake, "count": 1000})).await;

        let deleted = self.create(json!({"playerIds": [1], "labels": labels})).await;
        self.call("GameService/DeleteGame", "", json!({"gameId": deleted})).await;

        for filter in [json!({"labels": labels}), json!({"userId": "ann"})] {
            self.ask("GameService/ListGames", "", filter.clone(), 1);
            self.ask("ArcadeService/ListSnakeGames", "", filter, 1);
        }
        for kind in ["LEADERBOARD_KIND_LADDERS_WINS", "LEADERBOARD_KIND_SNAKE_SCORE"] {
            let request = json!({"kind": kind, "name": "weekly", "userId": "ann"});
            let board = self.call("LeaderboardService/GetLeaderboard", "", request.clone()).await;
            assert_eq!(board["userEntry"]["rank"], "1");
            self.ask("LeaderboardService/GetLeaderboard", "", request, 1);
        }
        // Three entries of the ranked game, two of its rematch, three of Snake and the deletion.
        self.ask("FeedService/WatchFeed", "", json!({"labels": labels}), 1 + 9);
    }

    /// A user token that never expires, for the store in `data`.
    async fn lasting_token(&self, data: &Path, request: Value) -> String {
        let token = text(&self.call("UserService/CreateUserToken", "", request).await["userToken"]);
        let mut parts = Vec::from_iter(token.rsplit_once('-').unwrap().0.split('.'));
        parts[2] = "7fffffffffffffff";
        let db = rusqlite::Connection::open(data.join("snakepit.db")).unwrap();
        let secret = db.query_row("SELECT * FROM meta WHERE name = 'secret'", [], |row| row.get(1));
        Signer(secret.unwrap()).sign(b"user token open", &parts.join("."))
    }

    /// A ban, a host who was dismissed, a forgotten user, and tokens from before and after.
    async fn users(&mut self, data: &Path) {
        let banned = self.lasting_token(data, json!({"userId": "eve"})).await;
        let void = self.lasting_token(data, json!({"userId": "flo", "name": "Flo"})).await;
        let hosted = self.call("GameService/CreateGame", &banned, json!({"openSeats": 3})).await;
        let lobby = text(&hosted["gameId"]);
        let players = json!([{"userId": "eve"}, {"userId": "flo", "name": "Flo", "piece": "🦊"}, {"userId": "gus"}, {"userId": "hal"}]);
        let running = self.create(json!({"players": players})).await;
        let over = self.create(json!({"players": players})).await;
        self.client.cancel(&over).await.unwrap();
        self.call("GameService/JoinGame", &void, json!({"gameId": lobby, "player": {}})).await;
        self.call("UserService/BanUser", "", json!({"userId": "eve"})).await;
        self.call("UserService/ForgetUser", "", json!({"userId": "flo"})).await;
        let fresh = self.lasting_token(data, json!({"userId": "flo", "name": "Zoë"})).await;

        for id in [&lobby, &running, &over] {
            self.ask_history(id, 0).await;
            self.ask("GameService/GetGame", "", json!({"gameId": id}), 1);
        }
        self.ask(
            "GameService/CancelGame",
            &text(&hosted["hostToken"]),
            json!({"gameId": lobby}),
            1,
        );
        self.ask("MatchService/Rematch", "", json!({"gameId": over, "playerId": 2}), 1);
        self.ask("UserService/CreateUserToken", "", json!({"userId": "eve"}), 1);
        for token in ["", &banned, &void, &fresh] {
            self.ask("LeaderboardService/ListLeaderboards", token, json!({}), 1);
        }
    }

    async fn answers(&self, client: &Client) -> Vec<String> {
        let mut lines = Vec::new();
        for Exchange { call, token, request, answers } in self.questions.clone() {
            let answered = Exchange::make(client, &call, &token, request, answers.len()).await;
            lines.push(serde_json::to_string(&answered).unwrap() + "\n");
        }
        lines
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().into()
}

#[tokio::test]
async fn a_backup_has_the_feed_and_its_cursors_the_filters_seats_standings_users_and_deletions() {
    let [data, copy] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let server = Process::on(data.path(), &[]).await;
    let mut author = Author { client: server.client(), questions: Vec::new() };
    author.users(data.path()).await;
    author.across_games().await;
    let copied = run(["backup".as_ref(), "--data".as_ref(), data.path(), copy.path()]).await;
    assert!(copied.status.success(), "{copied:?}");
    let restored = Process::on(copy.path(), &[]).await;
    assert_eq!(author.answers(&restored.client()).await, author.answers(&server.client()).await);
}

#[tokio::test]
#[ignore = "it writes the fixture of a new format"]
async fn write_a_fixture() {
    let (format, data) = (transcript::new_format(), tempfile::tempdir().unwrap());
    let server = Process::on(data.path(), &[]).await;
    let mut author = Author { client: server.client(), questions: Vec::new() };
    author.board_games().await;
    // The first games are at rest, and the others as a crash would leave them.
    server.end(Signal::TERM).await;
    let server = Process::on(data.path(), &[]).await;
    author.client = server.client();
    author.snakes().await;
    author.users(data.path()).await;
    author.across_games().await;
    let copy = data.path().join("copy");
    run(["backup".as_ref(), "--data".as_ref(), data.path(), &copy]).await;
    let store = fixture(&format!("sqlite-{format}.db"));
    fs::File::create_new(&store).expect("a released fixture is never replaced");
    fs::write(store, fs::read(copy.join("snakepit.db")).unwrap()).unwrap();

    let (server, _data) = on_a_copy(&format).await;
    let lines = author.answers(&server.client()).await.concat();
    fs::write(fixture(&format!("answers-{format}.jsonl")), lines).unwrap();
}
