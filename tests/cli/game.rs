//! A game of Snakes and Ladders that a test plays through the API, with the game's own tokens.

use std::collections::BTreeMap;

use snakepit::v1::game_service_client::GameServiceClient;
use snakepit::v1::match_service_client::MatchServiceClient;
use snakepit::v1::watch_game_response::Update;
use snakepit::v1::{self, game_event::Kind};
use tonic::transport::Channel;
use tonic::{Request, Streaming};

use crate::support::{DEADLINE, Server};

pub struct Game {
    pub id: String,
    client: GameServiceClient<Channel>,
    host_token: String,
    tokens: BTreeMap<i32, String>,
}

pub fn with_token<T>(token: &str, message: T) -> Request<T> {
    let mut request = Request::new(message);
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    request
}

/// Calls `$method` with `$token`, and with the game's id and these fields in its request.
macro_rules! call {
    ($game:ident.$method:ident($token:expr, $request:ident { $($field:ident: $value:expr),* })) => {{
        let request = v1::$request {
            game_id: $game.id.clone(),
            $($field: $value,)*
            ..Default::default()
        };
        $game.client.clone().$method(with_token(&$token, request)).await.unwrap().into_inner()
    }};
}

/// Players 1, 2 and so on have these names. The dice begin 6 1 4 1 4 6, and there are no jumps.
pub fn seated(names: &[&str], rules: v1::Rules) -> v1::CreateGameRequest {
    v1::CreateGameRequest {
        players: names.iter().map(|name| named(name)).collect(),
        cell_count: 100,
        rules: Some(rules),
        seed: "snakepit".to_owned(),
        require_tokens: true,
        ..Default::default()
    }
}

fn named(name: &str) -> v1::NewPlayer {
    v1::NewPlayer { name: name.to_owned(), ..Default::default() }
}

pub fn in_turns() -> v1::Rules {
    v1::Rules { turn_order: v1::TurnOrder::Rotation.into(), ..Default::default() }
}

impl Game {
    pub async fn create(server: &Server, request: v1::CreateGameRequest) -> Self {
        Self::created_by(server, Request::new(request)).await
    }

    /// The token's user hosts the game.
    pub async fn create_as(server: &Server, token: &str, request: v1::CreateGameRequest) -> Self {
        Self::created_by(server, with_token(token, request)).await
    }

    async fn created_by(server: &Server, request: Request<v1::CreateGameRequest>) -> Self {
        let mut client = server.ladders().await;
        let created = client.create_game(request).await.unwrap().into_inner();
        let tokens = created.player_tokens.into_iter().collect();
        Self { id: created.game_id, client, host_token: created.host_token, tokens }
    }

    /// The quick match for two in which `name` is given a seat.
    pub async fn matched(server: &Server, name: &str, rules: &v1::Rules) -> Self {
        Self::matched_as(server, named(name), rules).await
    }

    pub async fn matched_as(server: &Server, player: v1::NewPlayer, rules: &v1::Rules) -> Self {
        let request = v1::QuickMatchRequest {
            game: Some(v1::CreateGameRequest { rules: Some(rules.clone()), ..Default::default() }),
            players: vec![player],
            ..Default::default()
        };
        let mut matches = MatchServiceClient::connect(server.url.clone()).await.unwrap();
        let found = matches.quick_match(request).await.unwrap().into_inner();
        let token = |seat: v1::Seat| (seat.player.unwrap().player_id, seat.player_token);
        let tokens = found.seats.into_iter().map(token).collect();
        Self {
            id: found.game_id,
            client: server.ladders().await,
            host_token: String::new(),
            tokens,
        }
    }

    /// The player is here until the stream is dropped.
    pub async fn watch(&self, player: i32) -> Streaming<v1::WatchGameResponse> {
        call!(self.watch_game(self.tokens[&player], WatchGameRequest {}))
    }

    pub async fn join(&mut self, name: &str) {
        self.seat(named(name)).await;
    }

    pub async fn seat(&mut self, player: v1::NewPlayer) {
        let joined =
            call!(self.join_game(self.host_token, JoinGameRequest { player: Some(player) }));
        self.tokens.insert(joined.player.unwrap().player_id, joined.player_token);
    }

    pub async fn rematch(&self, server: &Server, id: i32) {
        let (game_id, player_id) = (self.id.clone(), Some(id));
        let request = v1::RematchRequest { game_id, player_id, ..Default::default() };
        let mut matches = MatchServiceClient::connect(server.url.clone()).await.unwrap();
        matches.rematch(with_token(&self.tokens[&id], request)).await.unwrap();
    }

    /// Gives the number of the event.
    pub async fn hold(&self, id: i32) -> u32 {
        let answer = call!(self.hold_dice(self.tokens[&id], HoldDiceRequest { player_id: id }));
        assert!(answer.success(), "{answer:?}");
        answer.sequence
    }

    pub async fn roll(&self, id: i32) {
        let answer = call!(
            self.roll_dice_and_move(self.tokens[&id], RollDiceAndMoveRequest { player_id: id })
        );
        assert!(answer.success(), "{answer:?}");
    }

    pub async fn leave(&self, id: i32) {
        call!(self.leave_game(self.tokens[&id], LeaveGameRequest { player_id: Some(id) }));
    }

    pub async fn remove(&self, id: i32) {
        call!(self.leave_game(self.host_token, LeaveGameRequest { player_id: Some(id) }));
    }

    pub async fn start(&self) {
        call!(self.start_game(self.host_token, StartGameRequest {}));
    }

    pub async fn cancel(&self) {
        call!(self.cancel_game(self.host_token, CancelGameRequest {}));
    }

    pub async fn end(&self) {
        call!(self.end_game(self.host_token, EndGameRequest {}));
    }

    pub async fn close_cell(&self, cell: i32) {
        call!(self.set_cell_capacity(
            self.host_token,
            SetCellCapacityRequest { cell: cell, capacity: Some(0) }
        ));
    }

    pub async fn ask(&self, text: &str) {
        call!(self.ask_question(self.host_token, AskQuestionRequest { text: text.to_owned() }));
    }

    pub async fn judge(&self, id: i32, right: bool) {
        call!(self.judge_answer(
            self.host_token,
            JudgeAnswerRequest { player_id: Some(id), right: Some(right) }
        ));
    }
}

/// Waits, as a spectator, for an event that is `wanted`.
pub async fn until(server: &Server, id: &str, wanted: impl Fn(&v1::GameEvent) -> bool) {
    let (game_id, after_sequence) = (id.to_owned(), Some(0));
    let request = v1::WatchGameRequest { game_id, after_sequence, ..Default::default() };
    let mut stream = server.ladders().await.watch_game(request).await.unwrap().into_inner();
    loop {
        let response = tokio::time::timeout(DEADLINE, stream.message()).await.unwrap().unwrap();
        if matches!(response.unwrap().update, Some(Update::Event(event)) if wanted(&event)) {
            return;
        }
    }
}

pub fn is_the_servers_roll(event: &v1::GameEvent) -> bool {
    matches!(event.kind, Some(Kind::Moved(_))) && event.actor() == v1::Actor::Server
}

pub fn is_the_end(event: &v1::GameEvent) -> bool {
    event.outcome.is_some()
}
