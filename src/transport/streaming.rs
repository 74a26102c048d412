//! The body of a call that streams.
//!
//! Tonic's own encoder keeps a buffer the size of its largest message for as long as the call
//! lasts. This one keeps none, so a watcher who has read a large snapshot costs what any other does.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytes::{BufMut, Bytes};
use futures_util::stream::{self, BoxStream, StreamExt};
use http_body::Frame;
use prost::Message;
use tonic::body::Body;
use tonic::{Code, Status};

use super::request::PREFIX;
use super::status;

/// Messages that are ready leave together, until they are this long.
const BATCH_BYTES: usize = 2 << 10;

/// What a handler gives for an RPC that streams.
pub type Responses<T> = BoxStream<'static, Result<T, Status>>;

/// The real body, on its way past tonic's encoder in the response's extensions.
#[derive(Clone)]
struct Bypass(Arc<Mutex<Option<Body>>>);

/// A response that is empty to tonic, and that `attach` fills with `messages`.
pub fn respond<T: Message + 'static>(messages: Responses<T>) -> tonic::Response<Responses<T>> {
    let body = Body::new(Encoded { messages: Some(messages), end: None });
    let mut response = tonic::Response::new(stream::empty().boxed());
    response.extensions_mut().insert(Bypass(Arc::new(Some(body).into())));
    response
}

pub fn attach(mut response: http::Response<Body>) -> http::Response<Body> {
    let bypass = response.extensions_mut().remove::<Bypass>();
    if let Some(body) = bypass.and_then(|bypass| bypass.0.lock().ok()?.take()) {
        *response.body_mut() = body;
    }
    response
}

struct Encoded<T> {
    messages: Option<Responses<T>>,
    /// How the messages ended, until that has been sent.
    end: Option<Status>,
}

impl<T: Message> http_body::Body for Encoded<T> {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let mut batch = Vec::new();
        while batch.len() < BATCH_BYTES
            && let Some(messages) = &mut self.messages
            && let Poll::Ready(next) = messages.poll_next_unpin(context)
        {
            match next.unwrap_or_else(|| Err(Status::new(Code::Ok, ""))) {
                Ok(message) => frame(&message, &mut batch),
                Err(end) => *self = Self { messages: None, end: Some(end) },
            }
        }
        match &self.messages {
            _ if !batch.is_empty() => Poll::Ready(Some(Ok(Frame::data(batch.into())))),
            Some(_) => Poll::Pending,
            None => Poll::Ready(self.end.take().map(status::trailers)),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.messages.is_none() && self.end.is_none()
    }
}

/// Fills in the prefix that `framed` has room for, before its one message.
pub(super) fn write_prefix(flag: u8, framed: &mut [u8]) {
    if let Some((prefix, message)) = framed.split_first_chunk_mut::<PREFIX>() {
        let [a, b, c, d] = u32::try_from(message.len()).unwrap_or(u32::MAX).to_be_bytes();
        *prefix = [flag, a, b, c, d];
    }
}

pub(super) fn frame(message: &impl Message, batch: &mut Vec<u8>) {
    let length = message.encoded_len();
    batch.reserve(PREFIX + length);
    // Not compressed.
    batch.put_u8(0);
    batch.put_u32(length.try_into().unwrap_or(u32::MAX));
    message.encode_raw(batch);
}
