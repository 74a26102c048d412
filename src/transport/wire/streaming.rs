//! The body of a call that streams.
//!
//! Tonic's own encoder keeps a buffer the size of its largest message for as long as the call
//! lasts. This one keeps none, so a watcher who has read a large snapshot costs what any other does.

use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::stream::{self, BoxStream, Stream, StreamExt};
use http_body::Frame;
use prost::Message;
use tonic::body::Body;
use tonic::{Code, Status};

use super::framing::put_prefix;
use super::status;
use crate::engine::Error;

/// Messages that are ready leave together, until they are this long.
const BATCH_BYTES: usize = 2 << 10;

/// Encoded messages, with no prefixes.
pub type Messages = BoxStream<'static, Result<Bytes, Status>>;

/// What a handler gives for an RPC that streams. The messages are already encoded, so one encoding
/// can serve every watcher.
pub struct Responses<T> {
    pub messages: Messages,
    kind: PhantomData<fn() -> T>,
}

impl<T: Message> Responses<T> {
    pub fn new(responses: impl Stream<Item = Result<T, Status>> + Send + 'static) -> Self {
        Self::encoded(responses.map(|response| Ok(response?.encode_to_vec().into())).boxed())
    }

    /// Each of `messages` must be a `T`.
    pub fn encoded(messages: Messages) -> Self {
        Self { messages, kind: PhantomData }
    }
}

/// Tonic's traits ask for this.
impl<T: Message + Default> Stream for Responses<T> {
    type Item = Result<T, Status>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let decode = |message: Result<Bytes, Status>| {
            Ok(T::decode(message?)
                .map_err(|_| Error::bug("a stream's message is of another type"))?)
        };
        self.messages.poll_next_unpin(context).map(|next| next.map(decode))
    }
}

/// The real body, on its way past tonic's encoder in the response's extensions.
#[derive(Clone)]
struct Bypass(Arc<Mutex<Option<Body>>>);

/// A response that is empty to tonic, and that `attach` fills with `responses`.
pub fn respond<T: Message>(responses: Responses<T>) -> tonic::Response<Responses<T>> {
    let body = Body::new(Framed { messages: Some(responses.messages), end: None });
    let mut response = tonic::Response::new(Responses::encoded(stream::empty().boxed()));
    response.extensions_mut().insert(Bypass(Arc::new(Some(body).into())));
    response
}

/// Puts the real body into a response that has been through tonic.
pub fn attach(mut response: http::Response<Body>) -> http::Response<Body> {
    let bypass = response.extensions_mut().remove::<Bypass>();
    if let Some(body) = bypass.and_then(|bypass| bypass.0.lock().ok()?.take()) {
        *response.body_mut() = body;
    }
    response
}

struct Framed {
    messages: Option<Messages>,
    /// How the messages ended, until that has been sent.
    end: Option<Status>,
}

impl http_body::Body for Framed {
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
                Ok(message) => {
                    put_prefix(message.len(), &mut batch);
                    batch.extend_from_slice(&message);
                }
                Err(end) => *self = Self { messages: None, end: Some(end) },
            }
        }
        match &self.messages {
            _ if !batch.is_empty() => Poll::Ready(Some(Ok(Frame::data(batch.into())))),
            Some(_) => Poll::Pending,
            // An error keeps its cause until the call's metrics have seen it.
            None => Poll::Ready(self.end.take().map(|end| match end.code() {
                Code::Ok => status::trailers(end),
                _ => Err(end),
            })),
        }
    }

    fn is_end_stream(&self) -> bool {
        self.messages.is_none() && self.end.is_none()
    }
}
