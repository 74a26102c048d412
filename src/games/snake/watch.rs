//! A watcher's stream: each step while it keeps up, and a fresh snapshot when it does not.

use std::sync::Arc;

use async_stream::try_stream;
use bytes::Bytes;
use futures_util::StreamExt;
use prost::Message;

use super::codec::show;
use super::error::Error;
use super::game::{Snake, Update};
use super::rules::Settings;
use crate::engine::{self, Next, Registry};
use crate::transport::heartbeat::{Heartbeat, QUIET};
use crate::transport::{Call, Reservation, Responses, Staged};
use crate::v1::{self, watch_snake_game_response as response};

pub async fn watch(
    games: Arc<Registry<Snake>>,
    call: Call,
    heartbeats: bool,
) -> Result<Responses<v1::WatchSnakeGameResponse>, Error> {
    let staging = call.authorizer.admitted.staging();
    let reservation = staging.reserve().await;
    let following = games.follow(call, |snake, _| {
        Ok((Arc::clone(snake.game.world.settings()), snapshot(snake, reservation)))
    });
    let ((settings, first), mut cursor) = following.await?;

    let responses = try_stream! {
        let (mut staged, mut over) = (Some(first?), false);
        while !over {
            let update = match staged.take().and_then(|mut staged| staged.next()) {
                Some(snapshot) => snapshot,
                None => match cursor.advance().await? {
                    Next::Update(update) => encode(&settings, update),
                    Next::Behind { .. } => {
                        let reservation = Box::pin(staging.reserve()).await;
                        let look = |snake: &Snake| snapshot(snake, reservation);
                        staged = Some(Box::pin(games.skip_ahead(&mut cursor, look)).await??);
                        continue;
                    }
                },
            };
            over = update.is_last;
            yield update.response;
        }
    };
    let responses = Responses::encoded(responses.boxed());
    Ok(if heartbeats { Heartbeat::first_after(QUIET).among(responses) } else { responses })
}

struct Encoded {
    /// A `WatchSnakeGameResponse`.
    response: Bytes,
    is_last: bool,
}

fn snapshot(snake: &Snake, reservation: Reservation) -> Result<Staged<Encoded>, engine::Error> {
    let snapshot = encode(snake.game.world.settings(), Update::Snapshot(snake.snapshot().into()));
    let bytes = snapshot.response.len();
    reservation.fill(vec![snapshot], bytes)
}

fn encode(settings: &Settings, update: Update) -> Encoded {
    let is_last =
        matches!(&update, Update::Snapshot(game) if game.status() == v1::SnakeStatus::Over);
    let update = Some(match update {
        Update::Step(step) => response::Update::Step(show::step(settings, &step)),
        Update::Snapshot(game) => response::Update::Snapshot(Arc::unwrap_or_clone(game)),
    });
    Encoded { response: v1::WatchSnakeGameResponse { update }.encode_to_vec().into(), is_last }
}
