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
use crate::common::protobuf::begin_field;
use crate::common::violations::Violations;
use crate::contract::fields::multiplex_request;
use crate::engine::Error;
use crate::transport::wire::framing::{COMPRESSED, PREFIX};
use crate::transport::wire::list_limits::{self, ListLimit, next_field};
use crate::transport::wire::request::{self, SMALL_REQUEST_BYTES};
use crate::v1;

const CALLS: u32 = multiplex_request::CALLS.number();
const HEARTBEATS: u32 = multiplex_request::HEARTBEATS.number();
const LISTS: &[ListLimit] = &[ListLimit::new(multiplex_request::CALLS, 1_000)];

/// The fields of `Call` whose requests have lists, and the limits of those.
pub type Lists = Vec<(u32, &'static [ListLimit])>;

pub struct Received {
    pub call: v1::Call,
    /// Its size as it was sent, or else which of its lists is too long. Its request is then empty.
    pub bytes: Result<usize, Box<Violations>>,
    /// What its `MultiplexRequest` takes, if that is large.
    pub permit: Option<Arc<Permit>>,
}

/// `on_heartbeats` is called for each request that asks for them.
pub fn calls(
    mut body: Body,
    lists: Lists,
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
                        let received = call.and_then(|call| decode(call, &lists, permit.clone()));
                        has_calls = true;
                        yield received.ok_or_else(malformed)?;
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

fn decode(call: &[u8], lists: &Lists, permit: Option<Arc<Permit>>) -> Option<Received> {
    let checked = if call.len() > SMALL_REQUEST_BYTES { check_lists(call, lists) } else { Ok(()) };
    let decoded = match checked {
        Ok(()) => v1::Call::decode(call),
        Err(_) => v1::Call::decode(&*without_lists(call, lists)?),
    };
    let bytes = checked.map(|()| call.len()).map_err(Box::new);
    Some(Received { call: decoded.ok()?, bytes, permit })
}

fn check_lists(call: &[u8], lists: &Lists) -> Result<(), Violations> {
    lists.iter().try_for_each(|&(field, limits)| list_limits::check_field(call, field, limits))
}

/// The call with an empty request in place of one that has lists. It still has its tag, its token
/// and its kind, so it can be refused alone.
fn without_lists(mut call: &[u8], lists: &Lists) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    while !call.is_empty() {
        let field = call;
        let (number, _) = next_field(&mut call)?;
        if lists.iter().any(|&(listed, _)| listed == number) {
            begin_field(number, 0, &mut kept);
        } else {
            kept.extend_from_slice(&field[..field.len() - call.len()]);
        }
    }
    Some(kept)
}

fn malformed() -> Status {
    Status::internal("a message of the stream is not a MultiplexRequest")
}
