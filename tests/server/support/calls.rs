//! Calls for a `Multiplex` stream, and its answers in brief.

use super::answer::Response;
use super::call::Request;
use super::*;
use crate::with;

pub fn hold(id: &str, player_id: i32) -> Request {
    Request::HoldDice(with!(HoldDiceRequest { game_id: id.into(), player_id }))
}

pub fn roll(id: &str, player_id: i32) -> Request {
    Request::RollDiceAndMove(with!(RollDiceAndMoveRequest { game_id: id.into(), player_id }))
}

pub fn watch(id: &str, after: u32) -> Request {
    Request::WatchGame(with!(WatchGameRequest { game_id: id.into(), after_sequence: Some(after) }))
}

/// A watch that starts with a snapshot.
pub fn snapshot(id: &str) -> Request {
    Request::WatchGame(with!(WatchGameRequest { game_id: id.into() }))
}

pub fn create(request: CreateGameRequest) -> Request {
    Request::CreateGame(request.into())
}

pub fn create_snake(request: CreateSnakeGameRequest) -> Request {
    Request::CreateSnakeGame(request.into())
}

pub fn end_snake(id: &str) -> Request {
    Request::EndSnakeGame(EndSnakeGameRequest { game_id: id.into() })
}

/// A game whose snapshot and first event are each about 70 KB.
pub fn crowded() -> CreateGameRequest {
    with!(CreateGameRequest { players: vec![with!(NewPlayer { name: "🐍".repeat(64) }); 256] })
}

pub fn with_token(tag: u64, token: &str, request: Request) -> Call {
    Call { tag, token: Some(token.into()), request: Some(request) }
}

/// An answer in a word or two: a hold's or a roll's sequence, an event's, or how it ended.
pub fn brief((tag, response): &(u64, Response)) -> String {
    let judged = |refusal, sequence| match refusal {
        Refusal::Unspecified => format!("made {sequence}"),
        refusal => format!("{refusal:?}"),
    };
    let stands = |game: &Option<SnakeGame>| {
        game.as_ref().map(|game| format!("{:?} at {}", game.status(), game.tick)).unwrap()
    };
    let said = match response {
        Response::HoldDice(held) => judged(held.refusal(), held.sequence),
        Response::RollDiceAndMove(rolled) => judged(rolled.refusal(), rolled.sequence),
        Response::WatchGame(WatchGameResponse {
            update: Some(watch_game_response::Update::Event(event)),
        }) => format!("saw {}", event.sequence),
        Response::CreateGame(_) | Response::CreateSnakeGame(_) => "created".into(),
        Response::TickSnakeGame(ticked) => stands(&ticked.game),
        Response::EndSnakeGame(ended) => stands(&ended.game),
        Response::Error(error) => format!("{:?} {:?}", Code::from_i32(error.code), error.reason()),
        Response::Done(_) => "done".into(),
        other => panic!("{other:?}"),
    };
    format!("{tag} {said}")
}

pub async fn heard(gateway: &mut Gateway, count: usize) -> Vec<String> {
    gateway.take(count).await.iter().map(brief).collect()
}
