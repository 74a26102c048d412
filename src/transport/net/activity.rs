//! What a connection is doing, which says how long it may go on doing it.

use std::sync::{Arc, Mutex};

use tokio::time::Instant;

use crate::common::lock::lock;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    /// A request's headers have been awaited since it opened, or since their first byte came.
    AwaitingHeaders(Instant),
    /// It carries a request over HTTP/1.1.
    Busy,
    /// It has carried one, and nothing has come since that was answered.
    Idle(Instant),
    /// It has had a request over HTTP/2, and stays open for as long as it answers pings.
    Http2,
}

pub struct Activity(Mutex<Phase>);

impl Default for Activity {
    fn default() -> Self {
        Self(Phase::AwaitingHeaders(Instant::now()).into())
    }
}

impl Activity {
    pub fn phase(&self) -> Phase {
        *lock(&self.0)
    }

    pub fn enter(&self, phase: Phase) {
        *lock(&self.0) = phase;
    }

    /// Bytes have come. On an idle connection they begin the next request.
    pub fn hear(&self) {
        let mut phase = lock(&self.0);
        if matches!(*phase, Phase::Idle(_)) {
            *phase = Phase::AwaitingHeaders(Instant::now());
        }
    }

    /// The connection is busy until the result is dropped, and idle from then.
    pub fn busy(self: &Arc<Self>) -> impl Drop + use<> {
        struct Busy(Arc<Activity>);

        impl Drop for Busy {
            fn drop(&mut self) {
                self.0.enter(Phase::Idle(Instant::now()));
            }
        }

        self.enter(Phase::Busy);
        Busy(Arc::clone(self))
    }
}
