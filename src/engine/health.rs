//! Whether the store takes writes, as its answers show.

use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::watch;

use super::{Clock, Error};
use crate::common::corrupt::Corrupt;
use crate::common::time::Time;
use crate::store::StoreError;

pub struct StoreHealth {
    /// Since when the store has been taking writes. `None` while it is not.
    pub up_since: watch::Sender<Option<Time>>,
    clock: Clock,
    gauge: Gauge,
}

impl StoreHealth {
    pub fn new(clock: Clock, gauge: Gauge) -> Self {
        gauge.set(1);
        Self { up_since: watch::Sender::new(Some(clock.now())), clock, gauge }
    }

    pub fn is_up(&self) -> bool {
        self.up_since.borrow().is_some()
    }

    /// Notes what a write says of the store's health.
    pub fn wrote<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        if result.is_ok()
            && !self.is_up()
            && self.up_since.send_replace(Some(self.clock.now())).is_none()
        {
            self.gauge.set(1);
            tracing::info!("the store takes writes again");
        }
        self.read(result)
    }

    /// Notes what a read says of the store's health. The store's own words go to the log alone.
    pub fn read<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        result.map_err(|error| match error {
            StoreError::Unavailable(cause) => {
                if self.up_since.send_replace(None).is_some() {
                    self.gauge.set(0);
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
