//! A stream's calls, decoded one at a time so that a few bytes never become many in memory.

use std::sync::Arc;

use async_stream::try_stream;
use bytes::BytesMut;
use futures_util::Stream;
use prost::Message;
use tokio::task::yield_now;
use tonic::Status;
use tonic::body::Body;

use crate::common::budget::{Account, Budget, Permit};
use crate::contract::fields::multiplex_request;
use crate::engine::Error;
use crate::transport::wire::framing::{COMPRESSED, PREFIX};
use crate::transport::wire::list_limits::{self, ListLimit, next_field};
use crate::transport::wire::request;
use crate::v1;

const CALLS: u32 = multiplex_request::CALLS.number();
const HEARTBEATS: u32 = multiplex_request::HEARTBEATS.number();
const LISTS: &[ListLimit] = &[ListLimit::new(multiplex_request::CALLS, 1_000)];

/// A call, and the permit that its request takes if that is large.
pub type Received = (v1::Call, Option<Arc<Permit>>);

/// `on_heartbeats` is called for each request that asks for them.
pub fn calls(
    mut body: Body,
    budget: Budget,
    account: Account,
    on_heartbeats: impl Fn(),
) -> impl Stream<Item = Result<Received, Status>> {
    try_stream! {
        let mut buffer = BytesMut::new();
        while let Some((framed, permit)) = request::next(&mut body, &mut buffer, &budget, account).await? {
            if framed.first() == Some(&COMPRESSED) {
                Err(request::unnamed_compression())?;
            }
            let (message, permit) = (&framed[PREFIX..], permit.map(Arc::new));
            list_limits::check(message, LISTS).map_err(Error::Invalid)?;
            let (mut rest, mut has_calls) = (message, false);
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
            // The stream's task counts only calls towards its next yield. A large or empty request
            // costs time too, while the calls under way wait and may hold their games' locks.
            if permit.is_some() || !has_calls {
                yield_now().await;
            }
        }
    }
}

fn malformed() -> Status {
    Status::internal("a message of the stream is not a MultiplexRequest")
}
