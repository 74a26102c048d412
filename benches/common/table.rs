//! One game in play, as its players know it. A wrong or lost answer or event panics.

use std::rc::Rc;

use snakepit::v1::answer::Response;
use snakepit::v1::call::Request;
use snakepit::v1::game_event::Kind;
use snakepit::v1::watch_game_response::Update;
use snakepit::v1::*;
use tokio::time::Instant;

use super::client::{Answers, Connection};
use super::multiplex::{Gateway, Replies};

const TURN_TIMEOUT: prost_types::Duration = prost_types::Duration { seconds: 30, nanos: 0 };

/// How a player's calls reach the server.
pub trait Way {
    async fn hold(&self, request: HoldDiceRequest, token: Option<&str>) -> HoldDiceResponse;
    async fn roll(
        &self,
        request: RollDiceAndMoveRequest,
        token: Option<&str>,
    ) -> RollDiceAndMoveResponse;
    async fn watch(&self, request: WatchGameRequest) -> Updates;
}

impl Way for Connection {
    async fn hold(&self, request: HoldDiceRequest, token: Option<&str>) -> HoldDiceResponse {
        self.call_as(token, "GameService/HoldDice", &request).await
    }

    async fn roll(
        &self,
        request: RollDiceAndMoveRequest,
        token: Option<&str>,
    ) -> RollDiceAndMoveResponse {
        self.call_as(token, "GameService/RollDiceAndMove", &request).await
    }

    async fn watch(&self, request: WatchGameRequest) -> Updates {
        Updates::Stream(self.open("GameService/WatchGame", &request).await)
    }
}

impl Way for Rc<Gateway> {
    async fn hold(&self, request: HoldDiceRequest, token: Option<&str>) -> HoldDiceResponse {
        match self.send(Request::HoldDice(request), token).recv().await.map(|reply| *reply) {
            Some(Response::HoldDice(held)) => held,
            other => panic!("expected a hold's answer, got {other:?}"),
        }
    }

    async fn roll(
        &self,
        request: RollDiceAndMoveRequest,
        token: Option<&str>,
    ) -> RollDiceAndMoveResponse {
        match self.send(Request::RollDiceAndMove(request), token).recv().await.map(|reply| *reply) {
            Some(Response::RollDiceAndMove(rolled)) => rolled,
            other => panic!("expected a roll's answer, got {other:?}"),
        }
    }

    async fn watch(&self, request: WatchGameRequest) -> Updates {
        Updates::Multiplexed(self.send(Request::WatchGame(request), None))
    }
}

pub enum Updates {
    Stream(Answers),
    Multiplexed(Replies),
}

impl Updates {
    /// `None` at the watch's end.
    async fn next(&mut self) -> Option<Update> {
        let response = match self {
            Self::Stream(answers) => answers.next().await?,
            Self::Multiplexed(replies) => match *replies.recv().await.expect("an end") {
                Response::WatchGame(response) => response,
                Response::Done(_) => return None,
                other => panic!("expected an update, got {other:?}"),
            },
        };
        Some(response.update.expect("an update"))
    }
}

pub fn request_id() -> String {
    uuid::Uuid::from_u128(rand::random()).to_string()
}

pub struct Table {
    pub game_id: String,
    pub over: bool,
    watchers: Vec<Updates>,
    /// By seat, if the game has them.
    tokens: Vec<String>,
    sequence: u32,
    positions: [i32; 2],
}

impl Table {
    /// Creates a classic game with no tokens or timer, which each of `watchers` then watches.
    #[allow(dead_code, reason = "the benchmark of turns chooses its games")]
    pub async fn lay(creator: &Connection, watchers: &[Connection]) -> Self {
        Self::lay_as(true, creator, watchers).await
    }

    /// Unless it is `plain`, the game has tokens and a turn timer.
    pub async fn lay_as(plain: bool, creator: &Connection, watchers: &[impl Way]) -> Self {
        let request = CreateGameRequest {
            player_ids: vec![0, 1],
            request_id: request_id(),
            require_tokens: !plain,
            rules: (!plain)
                .then(|| Rules { turn_timeout: Some(TURN_TIMEOUT), ..Default::default() }),
            ..Default::default()
        };
        let CreateGameResponse { game_id, player_tokens, .. } =
            creator.call("GameService/CreateGame", &request).await;
        let tokens = Vec::from_iter(player_tokens.into_values());
        assert_eq!(tokens.is_empty(), plain);
        let mut table = Self {
            game_id,
            over: false,
            watchers: Vec::new(),
            tokens,
            sequence: 1,
            positions: [0; 2],
        };
        for watcher in watchers {
            let mut updates = watcher.watch(table.watch_request()).await;
            table.check_snapshot(updates.next().await);
            table.watchers.push(updates);
        }
        table
    }

    /// Opens a stream and reads its snapshot.
    #[allow(dead_code, reason = "only the benchmark of watchers has its own")]
    pub async fn watch(&self, connection: &Connection) -> Answers {
        let mut answers = connection.open("GameService/WatchGame", &self.watch_request()).await;
        self.check_snapshot(
            answers.next::<WatchGameResponse>().await.and_then(|first| first.update),
        );
        answers
    }

    fn watch_request(&self) -> WatchGameRequest {
        WatchGameRequest {
            game_id: self.game_id.clone(),
            after_sequence: None,
            ..Default::default()
        }
    }

    fn check_snapshot(&self, first: Option<Update>) {
        assert!(matches!(first, Some(Update::Snapshot(game)) if game.sequence == self.sequence));
    }

    /// Plays a turn, and gives when its roll was answered. It returns when every watcher has seen it.
    pub async fn turn(&mut self, players: &[impl Way]) -> Instant {
        let seat = (self.sequence / 2 % 2) as usize;
        let (player, player_id) = (&players[seat % players.len()], seat as i32);
        let hold = HoldDiceRequest {
            game_id: self.game_id.clone(),
            player_id,
            request_id: request_id(),
            ..Default::default()
        };
        let token = self.tokens.get(seat).map(String::as_str);
        let held = player.hold(hold, token).await;
        let roll = RollDiceAndMoveRequest {
            game_id: self.game_id.clone(),
            player_id,
            request_id: request_id(),
            if_sequence: None,
        };
        let rolled = player.roll(roll, token).await;
        let answered = Instant::now();

        assert!(held.success() && rolled.success(), "{held:?} {rolled:?}");
        assert_eq!([held.sequence, rolled.sequence], [self.sequence + 1, self.sequence + 2]);
        let moved = rolled.r#move.expect("a move");
        assert_eq!((moved.player_id, moved.from_cell), (player_id, self.positions[seat]));
        (self.sequence, self.positions[seat], self.over) =
            (rolled.sequence, moved.to_cell, rolled.outcome.is_some());
        assert_eq!(self.over, moved.to_cell == 100);

        let expected = [
            (held.sequence, Kind::DiceHeld(DiceHeld { player_id, ..Default::default() })),
            (rolled.sequence, Kind::Moved(moved)),
        ];
        for watcher in &mut self.watchers {
            for (sequence, kind) in &expected {
                let Some(Update::Event(event)) = watcher.next().await else {
                    panic!("an event was lost")
                };
                assert_eq!((event.sequence, event.kind.as_ref()), (*sequence, Some(kind)));
            }
            assert!(!self.over || watcher.next().await.is_none(), "an event after the end");
        }
        answered
    }
}

#[allow(dead_code, reason = "some benchmarks have no watchers of their own")]
pub async fn next_event(watcher: &mut Answers) -> Option<GameEvent> {
    match watcher.next::<WatchGameResponse>().await?.update {
        Some(Update::Event(event)) => Some(event),
        other => panic!("expected an event, got {other:?}"),
    }
}
