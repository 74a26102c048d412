//! Signs of life on a quiet stream, for a caller who asks for them.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream::{self, StreamExt};
use prost::Message;
use tokio::time::{Instant, Sleep, sleep};

use super::streaming::Responses;

/// How long a stream stays quiet before its next heartbeat.
pub const QUIET: Duration = Duration::from_secs(5);

pub struct Heartbeat(Pin<Box<Sleep>>);

impl Heartbeat {
    pub fn first_after(wait: Duration) -> Self {
        Self(Box::pin(sleep(wait)))
    }

    /// Something has been sent, and the quiet starts again.
    pub fn postpone(&mut self) {
        self.0.as_mut().reset(Instant::now() + QUIET);
    }

    /// Ready from when a heartbeat is due until it is postponed.
    pub fn poll_due(&mut self, context: &mut Context<'_>) -> Poll<()> {
        self.0.as_mut().poll(context)
    }

    /// `responses`, with an empty one for each heartbeat. None piles up for a slow reader.
    pub fn among<T: Message>(mut self, responses: Responses<T>) -> Responses<T> {
        let mut messages = responses.messages;
        let next = move |context: &mut Context<'_>| {
            let response = match messages.poll_next_unpin(context) {
                Poll::Ready(response) => response,
                Poll::Pending => {
                    ready!(self.poll_due(context));
                    Some(Ok(Bytes::new()))
                }
            };
            self.postpone();
            Poll::Ready(response)
        };
        Responses::encoded(stream::poll_fn(next).boxed())
    }
}
