//! A watcher's stream: each step while it keeps up, and a fresh snapshot when it does not.

use std::sync::Arc;

use async_stream::try_stream;
use futures_util::StreamExt;

use super::codec::show;
use super::error::Error;
use super::game::{Snake, Update};
use crate::engine::{self, Next, Registry};
use crate::transport::heartbeat::{Heartbeat, QUIET};
use crate::transport::{Call, Responses};
use crate::v1::{self, watch_snake_game_response as response};

pub async fn watch(
    games: Arc<Registry<Snake>>,
    call: Call,
    heartbeats: bool,
) -> Result<Responses<v1::WatchSnakeGameResponse>, Error> {
    let snapshot = |snake: &Snake| Update::Snapshot(snake.snapshot().into());
    let following = games
        .follow(call, |snake, _| Ok((Arc::clone(snake.game.world.settings()), snapshot(snake))));
    let ((settings, mut update), mut cursor) = following.await?;

    let updates = try_stream! {
        loop {
            let over = matches!(&update, Update::Snapshot(game) if game.status() == v1::SnakeStatus::Over);
            yield update;
            if over {
                break;
            }
            update = match cursor.advance().await? {
                Next::Update(update) => update,
                Next::Behind { .. } => Box::pin(games.skip_ahead(&mut cursor, snapshot)).await?,
            };
        }
    };
    let responses = updates.map(move |update: Result<_, engine::Error>| {
        let update = match update? {
            Update::Step(step) => response::Update::Step(show::step(&settings, &step)),
            Update::Snapshot(game) => response::Update::Snapshot(Arc::unwrap_or_clone(game)),
        };
        Ok(v1::WatchSnakeGameResponse { update: Some(update) })
    });
    let responses = Responses::new(responses);
    Ok(if heartbeats { Heartbeat::first_after(QUIET).among(responses) } else { responses })
}
