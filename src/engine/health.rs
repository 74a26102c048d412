//! Whether the store takes writes, as its answers show.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::watch;

use super::{Clock, Error};
use crate::common::corrupt::Corrupt;
use crate::common::time::Time;
use crate::store::StoreError;

pub struct StoreHealth {
    /// Since when the store has been taking writes. `None` while it is not.
    pub up_since: watch::Sender<Option<Time>>,
    read_failed: AtomicBool,
    clock: Clock,
    gauge: Gauge,
}

impl StoreHealth {
    pub fn new(clock: Clock, gauge: Gauge) -> Self {
        gauge.set(1);
        Self {
            up_since: watch::Sender::new(Some(clock.now())),
            read_failed: false.into(),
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

    /// Only a write says whether the store is up.
    pub fn wrote<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        match &result {
            Ok(_)
                if !self.is_up()
                    && self.up_since.send_replace(Some(self.clock.now())).is_none() =>
            {
                self.gauge.set(1);
                tracing::info!("the store takes writes again");
            }
            Err(StoreError::Unavailable(cause)) if self.up_since.send_replace(None).is_some() => {
                self.gauge.set(0);
                tracing::error!(cause, "the store is failing");
            }
            _ => {}
        }
        result.map_err(for_caller)
    }

    /// A read that fails fails its own call alone, and brings on a probe.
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

/// The store's own words go to the log alone.
fn for_caller(error: StoreError) -> Error {
    match error {
        StoreError::Unavailable(_) | StoreError::Busy => Error::StoreUnavailable,
        StoreError::Panicked => Error::Panicked,
        StoreError::AliasTaken => Error::AliasTaken,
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
