//! What the handlers of both services share.

use std::pin::Pin;
use std::sync::Arc;

use tokio_stream::{Stream, StreamExt};
use tonic::{Response, Status};
use uuid::Uuid;

use super::access::Access;
use crate::engine::{self, Engine, Error};
use crate::store::GameId;

pub type Reply<T> = Result<Response<T>, Status>;
pub type Replies<T> = Pin<Box<dyn Stream<Item = Result<T, Status>> + Send>>;

pub struct Handlers {
    pub engine: Arc<Engine>,
    pub access: Access,
}

/// Text that is no UUID is the id of no game.
pub fn game_id(text: &str) -> Result<GameId, Error> {
    Uuid::try_parse(text).map(GameId).map_err(|_| Error::GameNotFound)
}

pub fn replies<U: 'static, T: 'static>(
    updates: engine::Stream<U>,
    wrap: fn(U) -> T,
) -> Response<Replies<T>> {
    Response::new(Box::pin(updates.map(move |update| Ok(wrap(update?)))))
}
