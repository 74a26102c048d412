//! Whether the store takes writes, as its answers and its silences show.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::common::corrupt::Corrupt;
use crate::common::lock::lock;
use crate::common::time::Time;
use crate::engine::{Clock, Error};
use crate::store::StoreError;

/// A write that takes this long is an outage, as one that fails is.
const SLOW_WRITE: Duration = Duration::from_secs(2);
const TOO_SLOW: &str = "the store is too slow";

pub struct StoreHealth {
    /// Since when the store has been taking writes. `None` while it is not.
    pub up_since: watch::Sender<Option<Time>>,
    read_failed: AtomicBool,
    writes: Mutex<Writes>,
    clock: Clock,
    gauge: Gauge,
}

/// The writes that the store has yet to answer.
struct Writes {
    count: usize,
    /// Since when some have been waiting, and none has been answered.
    silent_since: Instant,
}

/// Counts a write in `Writes` until it is answered or given up.
struct PendingWrite<'a> {
    writes: &'a Mutex<Writes>,
    began: Instant,
}

impl<'a> PendingWrite<'a> {
    fn new(writes: &'a Mutex<Writes>) -> Self {
        let (began, mut all) = (Instant::now(), lock(writes));
        if all.count == 0 {
            all.silent_since = began;
        }
        all.count += 1;
        Self { writes, began }
    }
}

impl Drop for PendingWrite<'_> {
    fn drop(&mut self) {
        let mut all = lock(self.writes);
        *all = Writes { count: all.count - 1, silent_since: Instant::now() };
    }
}

impl StoreHealth {
    pub fn new(clock: Clock, gauge: Gauge) -> Self {
        gauge.set(1);
        Self {
            up_since: watch::Sender::new(Some(clock.now())),
            read_failed: false.into(),
            writes: Mutex::new(Writes { count: 0, silent_since: Instant::now() }),
            clock,
            gauge,
        }
    }

    pub fn is_up(&self) -> bool {
        self.up_since.borrow().is_some()
    }

    /// Whether to try a write: the store is down, or a read has failed since this was last asked.
    pub fn needs_probe(&self) -> bool {
        self.read_failed.swap(false, Relaxed) || !self.is_up()
    }

    /// Waits for a write, and counts it as an outage if it fails or is slow.
    pub async fn write<T>(
        &self,
        writing: impl Future<Output = Result<T, StoreError>>,
    ) -> Result<T, Error> {
        let pending = PendingWrite::new(&self.writes);
        let result = writing.await;
        let took = pending.began.elapsed();
        drop(pending);
        // Writes that waited together are one outage. If the store came up while this one waited,
        // another has reported it.
        let is_new_outage = |up_since| self.clock.now().since(up_since) >= took;
        let up_since = || *self.up_since.borrow();
        if took >= SLOW_WRITE && result.is_ok() && up_since().is_some_and(is_new_outage) {
            self.go_down(TOO_SLOW, &format!("a write took {took:.1?}"));
        }
        self.wrote(result)
    }

    /// Called often, since a store that hangs gives no answer to judge it by.
    pub fn detect_hang(&self) {
        let writes = lock(&self.writes);
        let silence = writes.silent_since.elapsed();
        if writes.count > 0 && silence >= SLOW_WRITE {
            self.go_down(TOO_SLOW, &format!("it has confirmed no write for {silence:.1?}"));
        }
    }

    /// Marks the store as up or down by a write's result. A read never does.
    pub fn wrote<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        match &result {
            Ok(_)
                if !self.is_up()
                    && self.up_since.send_replace(Some(self.clock.now())).is_none() =>
            {
                self.gauge.set(1);
                tracing::info!("the store takes writes again");
            }
            Err(StoreError::Unavailable(cause)) => self.go_down("the store is failing", cause),
            _ => {}
        }
        result.map_err(for_caller)
    }

    fn go_down(&self, message: &str, cause: &str) {
        if self.up_since.send_if_modified(|up_since| up_since.take().is_some()) {
            self.gauge.set(0);
            tracing::error!(cause, "{message}");
        }
    }

    /// A read that fails does not mark the store as down. It asks for a probe, which may.
    pub fn read<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        if let Err(StoreError::Unavailable(cause)) = &result
            && !self.read_failed.swap(true, Relaxed)
            && self.is_up()
        {
            tracing::warn!(cause, "a read of the store failed");
        }
        result.map_err(for_caller)
    }
}

/// The store's own message goes to the log, and never to a caller.
fn for_caller(error: StoreError) -> Error {
    match error {
        StoreError::Unavailable(_) | StoreError::Busy => Error::StoreUnavailable,
        StoreError::Panicked => Error::Panicked,
        StoreError::LostRace => Error::LostRace,
        StoreError::Conflict => {
            tracing::warn!(
                "a game in memory was out of step with the store, and will be loaded again"
            );
            Error::StoreUnavailable
        }
        StoreError::Damaged(cause) => {
            tracing::error!(cause, "the store holds damaged data");
            Corrupt("the store cannot read it").into()
        }
    }
}
