//! What every game of a server has in common: the store and its health, the clock, and stopping.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::{Semaphore, watch};
use tokio_util::task::TaskTracker;

use super::Error;
use super::clock::Clock;
use super::workers::Workers;
use crate::metrics::Metrics;
use crate::rules::time::Time;
use crate::rules::violations::Corrupt;
use crate::store::{Store, StoreError};

/// The inputs of one replay can take 2 MB.
const MAX_REPLAYS: usize = 32;

pub struct Shared {
    pub store: Arc<dyn Store>,
    pub clock: Clock,
    pub metrics: Arc<Metrics>,
    pub workers: Workers,
    pub replays: Arc<Semaphore>,
    /// Changes on their way to the store, which stopping waits for.
    pub commits: TaskTracker,
    /// Since when the store has been taking writes. `None` while it is not.
    pub up_since: watch::Sender<Option<Time>>,
    pub stopping: AtomicBool,
}

impl Shared {
    pub fn new(store: Arc<dyn Store>, clock: Clock, metrics: Arc<Metrics>) -> Self {
        metrics.store_up.set(1);
        Self {
            store,
            clock,
            metrics,
            workers: Workers::default(),
            replays: Semaphore::new(MAX_REPLAYS).into(),
            commits: TaskTracker::new(),
            up_since: watch::Sender::new(Some(clock.now())),
            stopping: AtomicBool::new(false),
        }
    }

    pub fn check_running(&self) -> Result<(), Error> {
        if self.stopping.load(Ordering::SeqCst) { Err(Error::ShuttingDown) } else { Ok(()) }
    }

    pub fn store_is_up(&self) -> bool {
        self.up_since.borrow().is_some()
    }

    /// Notes what a write says of the store's health.
    pub fn wrote<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        if result.is_ok()
            && !self.store_is_up()
            && self.up_since.send_replace(Some(self.clock.now())).is_none()
        {
            self.metrics.store_up.set(1);
            tracing::info!("the store takes writes again");
        }
        self.read(result)
    }

    /// Notes what a read says of the store's health. The store's own words go to the log alone.
    pub fn read<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        result.map_err(|error| match error {
            StoreError::Unavailable(cause) => {
                if self.up_since.send_replace(None).is_some() {
                    self.metrics.store_up.set(0);
                    tracing::error!(cause, "the store is failing");
                }
                Error::StoreUnavailable
            }
            StoreError::Busy => Error::StoreUnavailable,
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
        })
    }
}
