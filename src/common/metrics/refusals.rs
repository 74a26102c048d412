//! Telling the operator that a limit turns callers away.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::Duration;

use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use tokio::time::Instant;

use crate::common::budget::Limit;
use crate::common::lock::lock;

/// Each limit is logged once in this time at most, however many calls it refuses.
const LOG_EVERY: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct LimitLabel {
    limit: &'static str,
}

#[derive(Default)]
pub struct Refusals {
    pub counts: Family<LimitLabel, Counter>,
    next_line: Mutex<HashMap<&'static str, Instant>>,
}

impl Refusals {
    /// `address` is the caller's, if it was a caller who was refused.
    pub fn count(&self, limit: &Limit, address: Option<IpAddr>) {
        let total = self.counts.get_or_create(&LimitLabel { limit: limit.name }).inc() + 1;
        let now = Instant::now();
        let mut next_line = lock(&self.next_line);
        if next_line.get(limit.name).is_none_or(|&next| next <= now) {
            next_line.insert(limit.name, now + LOG_EVERY);
            drop(next_line);
            let address = address.map(tracing::field::display);
            tracing::warn!(limit = limit.name, address, total, "refused: {limit}");
        }
    }
}
