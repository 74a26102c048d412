//! A stream's calls, decoded one at a time so that a few bytes never become many in memory.

use std::sync::Arc;

use async_stream::try_stream;
use bytes::BytesMut;
use futures_util::Stream;
use http_body_util::BodyExt;
use prost::Message;
use tokio::task::yield_now;
use tokio::time::{Instant, timeout_at};
use tonic::Status;
use tonic::body::Body;

use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;
use crate::transport::list_limits::{self, ListLimit, next_field};
use crate::transport::request::{
    PREFIX, READ_WITHIN, SMALL_REQUEST_BYTES, check_length, message_length, too_slow,
};
use crate::v1;

/// The field of a request that holds its calls.
const CALLS: u32 = 1;
const HEARTBEATS: u32 = 2;
const LISTS: &[ListLimit] = &[ListLimit::new("calls", &[CALLS], 1_000)];

/// A call, and the room that its request takes if that is large.
pub type Received = (v1::Call, Option<Arc<Permit>>);

/// `on_heartbeats` is called for each request that asks for them.
pub fn calls(
    mut body: Body,
    room: Budget,
    account: Account,
    on_heartbeats: impl Fn(),
) -> impl Stream<Item = Result<Received, Status>> {
    try_stream! {
        let mut buffer = BytesMut::new();
        while let Some((message, permit)) = next_message(&mut body, &mut buffer, &room, account).await? {
            list_limits::check(&message, LISTS).map_err(Error::Invalid)?;
            let (mut rest, mut has_calls) = (&message[..], false);
            while !rest.is_empty() {
                let field = rest;
                match next_field(&mut rest).ok_or_else(malformed)? {
                    (CALLS, call) => {
                        let call = call.and_then(|call| v1::Call::decode(call).ok()).ok_or_else(malformed)?;
                        has_calls = true;
                        yield (call, permit.clone());
                    }
                    (HEARTBEATS, _) => {
                        let alone = v1::MultiplexRequest::decode(&field[..field.len() - rest.len()]);
                        if alone.map_err(|_| malformed())?.heartbeats {
                            on_heartbeats();
                        }
                    }
                    _ => continue,
                }
            }
            // The task rations its work by calls, and those under way may hold their games' locks.
            if permit.is_some() || !has_calls {
                yield_now().await;
            }
        }
    }
}

/// `buffer` keeps what has come of later messages. A stream may be quiet between them for ever.
async fn next_message(
    body: &mut Body,
    buffer: &mut BytesMut,
    room: &Budget,
    account: Account,
) -> Result<Option<(BytesMut, Option<Arc<Permit>>)>, Status> {
    let (mut permit, mut deadline) = (None, None);
    loop {
        if let Some(length) = message_length(buffer) {
            check_length(length)?;
            if buffer.first() != Some(&0) {
                return Err(Status::unimplemented("this server takes no compressed message"));
            }
            if length > SMALL_REQUEST_BYTES && permit.is_none() {
                permit = Some(Arc::new(room.take(account, length).map_err(Error::from)?));
            }
            if let Some(rest) = buffer.get(PREFIX + length..) {
                // A large message's room is given back, so its memory must be too.
                let rest = permit.is_some().then(|| BytesMut::from(rest));
                let message = buffer.split_to(PREFIX + length).split_off(PREFIX);
                if let Some(rest) = rest {
                    *buffer = rest;
                }
                return Ok(Some((message, permit)));
            }
        }
        let frame = if buffer.is_empty() {
            // A quiet stream keeps no memory of its last requests.
            *buffer = BytesMut::new();
            body.frame().await
        } else {
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + READ_WITHIN);
            timeout_at(deadline, body.frame()).await.map_err(|_| too_slow())?
        };
        match frame {
            Some(frame) => buffer.extend_from_slice(&frame?.into_data().unwrap_or_default()),
            None if buffer.is_empty() => return Ok(None),
            None => return Err(malformed()),
        }
    }
}

fn malformed() -> Status {
    Status::internal("a message of the stream is not a MultiplexRequest")
}
