//! Waits for whatever ends one of a stream's watches early, such as the withdrawal of its API key.

use std::task::{Context, Poll};

use futures_util::future::{AbortHandle, Abortable, BoxFuture, FutureExt, abortable};
use futures_util::stream::{FuturesUnordered, StreamExt};
use tonic::Status;

use crate::transport::call::OpenCall;

#[derive(Default)]
pub struct Interruptions(FuturesUnordered<Abortable<BoxFuture<'static, (u64, Status)>>>);

impl Interruptions {
    /// `None` if nothing can interrupt the call. The handle must be aborted when the call ends.
    pub fn add(&mut self, tag: u64, call: &OpenCall) -> Option<AbortHandle> {
        let (wait, handle) = abortable(call.interruption()?.map(move |why| (tag, why)).boxed());
        self.0.push(wait);
        Some(handle)
    }

    /// The tag of a watch that must end, and why.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<(u64, Status)> {
        while !self.0.is_empty()
            && let Poll::Ready(Some(ended)) = self.0.poll_next_unpin(context)
        {
            if let Ok(interrupted) = ended {
                return Poll::Ready(interrupted);
            }
        }
        Poll::Pending
    }
}
