//! The watches that one stream follows at this server.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::stream::{self, AbortHandle, Abortable, SelectAll, Stream, StreamExt};
use tonic::Status;

use crate::engine::Error;
use crate::transport::wire::streaming::Messages;

/// Whose update this is, and the field of `Answer` that holds it.
#[derive(Clone, Copy)]
pub struct Label {
    pub tag: u64,
    pub field: u32,
}

/// An encoded response, or `None` at the watch's end.
pub type Update = Option<Result<Bytes, Status>>;

#[derive(Default)]
pub struct Watches(SelectAll<Abortable<Watch>>);

impl Watches {
    /// The watch must be aborted after its end or an error.
    pub fn add(&mut self, label: Label, messages: Messages) -> AbortHandle {
        let (watch, handle) = stream::abortable(Watch { label, messages });
        self.0.push(watch);
        handle
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<(Label, Update)> {
        match self.0.poll_next_unpin(context) {
            Poll::Ready(Some(update)) => Poll::Ready(update),
            _ => Poll::Pending,
        }
    }
}

struct Watch {
    label: Label,
    messages: Messages,
}

impl Stream for Watch {
    type Item = (Label, Update);

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        catch_unwind(AssertUnwindSafe(|| self.messages.poll_next_unpin(context)))
            .unwrap_or_else(|_| Poll::Ready(Some(Err(Error::Panicked.into()))))
            .map(|update| Some((self.label, update)))
    }
}
