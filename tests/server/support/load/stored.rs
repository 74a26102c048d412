//! What is stored of games that no [`Table`](super::table::Table) follows.

use std::collections::BTreeMap;

use watch_game_response::Update;

use super::Run;
use super::answers::History;
use super::run::Next;
use crate::support::model::{Checked, violation};
use crate::support::*;
use crate::with;

pub type Labels = BTreeMap<String, String>;

/// Labels that no other games have.
pub fn new_labels(run: &Run) -> Labels {
    [("round".into(), run.request_id())].into()
}

/// Oldest first.
pub async fn games(run: &Run, labels: &Labels) -> Checked<Vec<GameSummary>> {
    let mut request = with!(ListGamesRequest { labels: labels.clone(), with_players: true });
    let mut games = Vec::new();
    loop {
        let page: ListGamesResponse = run.call("GameService/ListGames", request.clone()).await?;
        games.extend(page.games);
        request.page_token = page.next_page_token;
        if request.page_token.is_empty() {
            games.reverse();
            return Ok(games);
        }
    }
}

pub async fn game(run: &Run, id: &str) -> Checked<GetGameResponse> {
    run.call("GameService/GetGame", with!(GetGameRequest { game_id: id.into() })).await
}

/// It waits for the game's end.
pub async fn history(run: &Run, id: &str) -> Checked<History> {
    let mut events = Vec::new();
    loop {
        let after_sequence = Some(events.len() as u32);
        let request = with!(WatchGameRequest { game_id: id.into(), after_sequence });
        let mut stream = run.open("GameService/WatchGame", request).await?;
        loop {
            match run.next::<WatchGameResponse>(&mut stream).await? {
                Next::Message(message) => match message.update {
                    Some(Update::Event(event)) => events.push(event),
                    other => return Err(violation!(WholeStreams, "an event is {other:?}")),
                },
                Next::Broken => break,
                Next::End => return History::of(events),
            }
        }
    }
}

pub async fn create(run: &Run, request: CreateGameRequest) -> Checked<CreateGameResponse> {
    let request = CreateGameRequest { request_id: run.request_id(), ..request };
    run.call("GameService/CreateGame", request).await
}

/// Cancels the game, unless it is over.
pub async fn cancel(run: &Run, id: &str) -> Checked {
    let request = with!(CancelGameRequest { game_id: id.into(), request_id: run.request_id() });
    run.try_call::<()>("GameService/CancelGame", request).await.map(drop)
}
