//! Reads a request's one message, within its limits of size and time, before anything decodes it.

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use tonic::Status;
use tonic::body::Body;

use super::list_limits::{self, ListLimit};
use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;

const MAX_REQUEST_BYTES: usize = 4 << 20;
/// A request up to this size is harmless whatever it holds.
pub const SMALL_REQUEST_BYTES: usize = 4 << 10;
pub const READ_WITHIN: Duration = Duration::from_secs(30);
/// A flag, then the message's length.
pub const PREFIX: usize = 5;

/// The length of the message that `framed` starts with, once its prefix has come.
pub fn message_length(framed: &[u8]) -> Option<usize> {
    let &[_, length @ ..] = framed.first_chunk::<PREFIX>()?;
    Some(usize::try_from(u32::from_be_bytes(length)).unwrap_or(usize::MAX))
}

/// The message with its prefix, and what a large one takes of `room` until its call is answered.
pub async fn read(
    body: &mut Body,
    lists: &[ListLimit],
    room: &Budget,
    account: Account,
) -> Result<(Bytes, Option<Permit>), Status> {
    let (framed, permit) = tokio::time::timeout(READ_WITHIN, collect(body, room, account))
        .await
        .map_err(|_| too_slow())??;
    if let Some(message) = framed.get(PREFIX..).filter(|_| permit.is_some()) {
        list_limits::check(message, lists).map_err(Error::Invalid)?;
    }
    Ok((framed, permit))
}

async fn collect(
    body: &mut Body,
    room: &Budget,
    account: Account,
) -> Result<(Bytes, Option<Permit>), Status> {
    let (mut framed, mut permit) = (BytesMut::new(), None);
    while let Some(frame) = body.frame().await {
        // Copied, since a slice would pin the whole of the connection's read buffer.
        framed.extend_from_slice(&frame?.into_data().unwrap_or_default());
        let Some(length) = message_length(&framed) else { continue };
        check_length(length)?;
        let missing = (PREFIX + length).checked_sub(framed.len());
        let missing = missing
            .ok_or_else(|| Status::internal("this call takes one message, and more were sent"))?;
        if length > SMALL_REQUEST_BYTES && permit.is_none() {
            permit = Some(room.take(account, length).map_err(Error::from)?);
            framed.reserve(missing);
        }
    }
    Ok((framed.freeze(), permit))
}

pub fn check_length(length: usize) -> Result<(), Status> {
    let too_long =
        || Status::out_of_range(format!("the request is {length} bytes; send at most 4 MiB"));
    (length <= MAX_REQUEST_BYTES).then_some(()).ok_or_else(too_long)
}

pub fn too_slow() -> Status {
    Status::deadline_exceeded("the request did not arrive within 30 seconds")
}
