//! What a server counts about itself, in Prometheus's terms.

mod refusals;

use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use self::refusals::Refusals;

/// Labels are fixed names, never a caller's text, so their number is bounded.
#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct CallLabels {
    pub method: &'static str,
    pub code: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct MethodLabel {
    pub method: &'static str,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct KindLabel {
    pub kind: &'static str,
}

pub struct Metrics {
    pub calls: Family<CallLabels, Counter>,
    pub call_duration: Family<MethodLabel, Histogram>,
    pub refusals: Refusals,
    pub forwarded: Counter,
    pub commit_duration: Histogram,
    pub commit_batch_size: Histogram,
    pub games_in_memory: Family<KindLabel, Gauge>,
    pub watchers: Gauge,
    pub connections: Gauge,
    pub store_up: Gauge,
}

/// From 100 µs to 13 s.
fn durations() -> Histogram {
    Histogram::new(exponential_buckets(0.0001, 2.0, 18))
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            calls: Family::default(),
            call_duration: Family::new_with_constructor(durations),
            refusals: Refusals::default(),
            forwarded: Counter::default(),
            commit_duration: durations(),
            commit_batch_size: Histogram::new(exponential_buckets(1.0, 2.0, 11)),
            games_in_memory: Family::default(),
            watchers: Gauge::default(),
            connections: Gauge::default(),
            store_up: Gauge::default(),
        }
    }
}

impl Metrics {
    /// The present values, as OpenMetrics text.
    pub fn render(&self) -> Result<String, std::fmt::Error> {
        let mut all = Registry::with_prefix("snakepit");
        all.register("calls", "Calls that have ended", self.calls.clone());
        all.register_with_unit(
            "call_duration",
            "Time to answer a call or open a stream",
            Unit::Seconds,
            self.call_duration.clone(),
        );
        all.register_with_unit(
            "commit_duration",
            "Time that a change waited for the store",
            Unit::Seconds,
            self.commit_duration.clone(),
        );
        all.register(
            "commit_batch_size",
            "Writes that shared one transaction",
            self.commit_batch_size.clone(),
        );
        all.register("refusals", "What each limit has turned away", self.refusals.counts.clone());
        all.register("games_in_memory", "Games that are loaded", self.games_in_memory.clone());
        all.register(
            "forwarded_calls",
            "Calls passed on to the owner of their game",
            self.forwarded.clone(),
        );
        all.register("watchers", "Open streams that follow a game", self.watchers.clone());
        all.register("connections", "Open connections", self.connections.clone());
        all.register("store_up", "1 while the store takes writes", self.store_up.clone());
        let mut page = String::new();
        text::encode(&mut page, &all)?;
        Ok(page)
    }
}

/// Adds 1 to a gauge for as long as it lives.
pub struct GaugeGuard(Gauge);

impl GaugeGuard {
    pub fn new(gauge: &Gauge) -> Self {
        gauge.inc();
        Self(gauge.clone())
    }
}

impl Drop for GaugeGuard {
    fn drop(&mut self) {
        self.0.dec();
    }
}
