//! A running estimate of the memory that loaded games take, against its limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub struct Memory {
    limit: usize,
    used: Arc<AtomicUsize>,
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Arc::default() }
    }

    pub fn is_full(&self) -> bool {
        self.used.load(Relaxed) >= self.limit
    }

    /// Whether making room can stop: enough is free that it need not start again soon.
    pub fn is_roomy(&self) -> bool {
        self.used.load(Relaxed) <= self.limit / 4 * 3
    }

    pub fn share(&self) -> Share {
        Share { bytes: 0, used: Arc::clone(&self.used) }
    }
}

/// One game's part of the total, given back when dropped.
pub struct Share {
    bytes: usize,
    used: Arc<AtomicUsize>,
}

impl Share {
    pub fn set(&mut self, bytes: usize) {
        if bytes != self.bytes {
            self.used.fetch_add(bytes, Relaxed);
            self.used.fetch_sub(std::mem::replace(&mut self.bytes, bytes), Relaxed);
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.set(0);
    }
}
