//! Bounds on what callers can make the server hold at once: calls, streams and large messages.

use std::sync::Arc;

pub use tokio::sync::OwnedSemaphorePermit as Permit;
use tokio::sync::Semaphore;

#[derive(Clone)]
pub struct Budget(Arc<Semaphore>);

impl Budget {
    pub fn new(total: usize) -> Self {
        Self(Semaphore::new(total.min(Semaphore::MAX_PERMITS)).into())
    }

    /// Never waits: past a limit the answer is no, at once.
    pub fn take(&self, amount: usize) -> Option<Permit> {
        Arc::clone(&self.0).try_acquire_many_owned(amount.try_into().ok()?).ok()
    }
}
