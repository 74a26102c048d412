//! A running estimate of the memory that loaded games take, against its limit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::time::Instant;

const QUICK_SEARCH: Duration = Duration::from_millis(1);

pub struct Memory {
    limit: usize,
    next_search: Mutex<Instant>,
    used: Arc<AtomicUsize>,
}

impl Memory {
    pub fn new(limit: usize) -> Self {
        Self { limit, next_search: Instant::now().into(), used: Arc::default() }
    }

    pub fn is_full(&self) -> bool {
        self.used.load(Relaxed) >= self.limit
    }

    /// Looking for room visits every game. A search that frees too little is followed by a rest
    /// ten times as long, so that a flood of callers is refused at once and not searched for.
    pub fn search_if_full(&self, search: impl FnOnce()) {
        if !self.is_full() {
            return;
        }
        let mut next = self.next_search.lock().unwrap_or_else(PoisonError::into_inner);
        let began = Instant::now();
        if began >= *next && self.is_full() {
            search();
            if !self.is_roomy() && began.elapsed() > QUICK_SEARCH {
                *next = began + 11 * began.elapsed();
            }
        }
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
