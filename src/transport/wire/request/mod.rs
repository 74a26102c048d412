//! Reads a request's messages, within their limits of size and time, before anything decodes them.

pub mod message_buffer;

use std::time::Duration;

use bytes::{Bytes, BytesMut};
use http_body_util::BodyExt;
use tokio::time::{Instant, timeout, timeout_at};
use tonic::Status;
use tonic::body::Body;

use super::framing::{COMPRESSED, PREFIX, message_length};
use super::list_limits::{self, ListLimit};
use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;

pub const MAX_REQUEST_BYTES: usize = 4 << 20;
/// A request up to this size is harmless whatever it holds.
pub const SMALL_REQUEST_BYTES: usize = 4 << 10;
const READ_WITHIN: Duration = Duration::from_secs(30);

/// How long a caller's message may be, and what a large one is charged to.
#[derive(Clone, Copy)]
pub struct Allowance<'a> {
    pub budget: &'a Budget,
    pub account: Account,
    /// A whole number of MiB.
    pub max_bytes: usize,
}

impl<'a> Allowance<'a> {
    pub fn new(budget: &'a Budget, account: Account) -> Self {
        Self { budget, account, max_bytes: MAX_REQUEST_BYTES }
    }

    /// What a message of that length takes of the budget: nothing, if it is small.
    pub fn permit_for(self, length: usize) -> Result<Option<Permit>, Status> {
        self.check_length(length)?;
        let permit = (length > SMALL_REQUEST_BYTES).then(|| self.budget.take(self.account, length));
        Ok(permit.transpose().map_err(Error::from)?)
    }

    fn check_prefix(self, framed: &[u8], length: usize) -> Result<(), Status> {
        if framed.first().is_some_and(|&flag| flag > COMPRESSED) {
            return Err(Status::internal(
                "start each message with a prefix: the byte 0, then its length in 4 bytes, big-endian",
            ));
        }
        self.check_length(length)
    }

    fn check_length(self, length: usize) -> Result<(), Status> {
        if length <= self.max_bytes {
            return Ok(());
        }
        let max = self.max_bytes >> 20;
        Err(Status::out_of_range(format!("the request is {length} bytes; send at most {max} MiB")))
    }
}

/// Holds the `reading` of one message to its time, and a large message to the limits of its lists.
pub async fn limited(
    reading: impl Future<Output = Result<(Bytes, Option<Permit>), Status>>,
    lists: &[ListLimit],
) -> Result<(Bytes, Option<Permit>), Status> {
    let (framed, permit) = timeout(READ_WITHIN, reading).await.map_err(|_| too_slow())??;
    if let Some(message) = framed.get(PREFIX..).filter(|_| permit.is_some()) {
        list_limits::check(message, lists).map_err(Error::Invalid)?;
    }
    Ok((framed, permit))
}

/// The message with its prefix, and what a large one takes of the budget until its call is answered.
pub async fn collect(
    body: &mut Body,
    allowance: Allowance<'_>,
) -> Result<(Bytes, Option<Permit>), Status> {
    let (mut framed, mut permit) = (BytesMut::new(), None);
    while let Some(frame) = body.frame().await {
        // Copied, since a slice would pin the whole of the connection's read buffer.
        framed.extend_from_slice(&frame?.into_data().unwrap_or_default());
        let Some(length) = message_length(&framed) else { continue };
        allowance.check_prefix(&framed, length)?;
        let missing = (PREFIX + length).checked_sub(framed.len());
        let missing = missing
            .ok_or_else(|| Status::internal("this call takes one message, and more were sent"))?;
        if permit.is_none() {
            permit = allowance.permit_for(length)?;
            framed.reserve(missing);
        }
    }
    Ok((framed.freeze(), permit))
}

/// A stream's next message, with its prefix and its permit. `buffer` keeps what has come of later
/// ones. A stream may be quiet between them for ever.
pub async fn next(
    body: &mut Body,
    buffer: &mut BytesMut,
    budget: &Budget,
    account: Account,
) -> Result<Option<(BytesMut, Option<Permit>)>, Status> {
    let (mut permit, mut deadline) = (None, None);
    loop {
        if let Some(length) = message_length(buffer) {
            let allowance = Allowance::new(budget, account);
            allowance.check_prefix(buffer, length)?;
            if permit.is_none() {
                permit = allowance.permit_for(length)?;
            }
            if let Some(rest) = buffer.get(PREFIX + length..) {
                // A large message's permit is given back, so its memory must be too.
                let rest = permit.is_some().then(|| BytesMut::from(rest));
                let framed = buffer.split_to(PREFIX + length);
                if let Some(rest) = rest {
                    *buffer = rest;
                }
                return Ok(Some((framed, permit)));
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
            None => return Err(cut_short()),
        }
    }
}

pub fn cut_short() -> Status {
    Status::internal("the request ends before its message does")
}

pub fn unnamed_compression() -> Status {
    Status::internal("a message is marked as compressed, and no header says how")
}

fn too_slow() -> Status {
    Status::deadline_exceeded("the request did not arrive within 30 seconds")
}
