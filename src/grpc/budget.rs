//! Bounds on what callers can make the server hold at once: calls, streams and large messages.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Budget {
    left: AtomicUsize,
}

impl Budget {
    pub fn new(total: usize) -> Arc<Self> {
        Arc::new(Self { left: AtomicUsize::new(total) })
    }

    /// Never waits: past a limit the answer is no, at once.
    pub fn take(self: &Arc<Self>, amount: usize) -> Option<Taken> {
        self.left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(amount)).ok()?;
        Some(Taken { budget: Arc::clone(self), amount })
    }
}

/// Given back when dropped.
pub struct Taken {
    budget: Arc<Budget>,
    pub amount: usize,
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.budget.left.fetch_add(self.amount, Relaxed);
    }
}
