//! The watches of one stream that were opened with an API key of their own, and end with that key.

use std::task::{Context, Poll};

use futures_util::future::{AbortHandle, Abortable, BoxFuture, FutureExt, abortable};
use futures_util::stream::{FuturesUnordered, StreamExt};

use crate::transport::Principal;

#[derive(Default)]
pub struct Withdrawals(FuturesUnordered<Abortable<BoxFuture<'static, u64>>>);

impl Withdrawals {
    /// `None` if the caller showed no key. The handle must be aborted when the watch ends.
    pub fn add(&mut self, tag: u64, principal: &Principal) -> Option<AbortHandle> {
        let (withdrawn, handle) = abortable(principal.withdrawal()?.map(move |()| tag).boxed());
        self.0.push(withdrawn);
        Some(handle)
    }

    /// The tag of a watch whose key has been withdrawn.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<u64> {
        while !self.0.is_empty()
            && let Poll::Ready(Some(ended)) = self.0.poll_next_unpin(context)
        {
            if let Ok(tag) = ended {
                return Poll::Ready(tag);
            }
        }
        Poll::Pending
    }
}
