//! Counting calls by how they ended.

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http::HeaderMap;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::histogram::Histogram;
use tonic::{Code, Status};

use crate::common::budget::Limit;
use crate::common::metrics::{CallLabels, MethodLabel, Metrics};

/// One method's metrics. Each is looked up once, when it is first needed, so that none shows earlier.
pub struct Meter {
    metrics: Arc<Metrics>,
    method: &'static str,
    duration: OnceLock<Histogram>,
    succeeded: OnceLock<Counter>,
}

impl Meter {
    pub fn new(metrics: Arc<Metrics>, method: &'static str) -> Arc<Self> {
        Arc::new(Self { metrics, method, duration: OnceLock::new(), succeeded: OnceLock::new() })
    }
}

/// Counts a call when it is dropped: as cancelled, unless it was seen to end.
pub struct Tally {
    meter: Arc<Meter>,
    code: Code,
}

impl Tally {
    pub fn new(meter: Arc<Meter>) -> Self {
        Self { meter, code: Code::Cancelled }
    }

    pub fn answered(&self, after: Duration) {
        let Meter { metrics, method, duration, .. } = &*self.meter;
        let find = || metrics.call_duration.get_or_create(&MethodLabel { method }).clone();
        duration.get_or_init(find).observe(after.as_secs_f64());
    }

    pub fn refused(&self, limit: &Limit, address: IpAddr) {
        self.meter.metrics.refusals.count(limit, Some(address));
    }

    pub fn end(&mut self, code: Code) {
        self.code = code;
    }

    /// Whether these headers or trailers end the call.
    pub fn see(&mut self, headers: &HeaderMap) -> bool {
        headers
            .get(Status::GRPC_STATUS)
            .map(|code| self.code = Code::from_bytes(code.as_bytes()))
            .is_some()
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        let Meter { metrics, method, succeeded, .. } = &*self.meter;
        let labels = CallLabels { method, code: code_name(self.code) };
        tracing::debug!(method = labels.method, code = labels.code, "a call ended");
        let find = || metrics.calls.get_or_create(&labels).clone();
        if self.code == Code::Ok {
            succeeded.get_or_init(find).inc()
        } else {
            find().inc()
        };
    }
}

fn code_name(code: Code) -> &'static str {
    match code {
        Code::Ok => "OK",
        Code::Cancelled => "CANCELLED",
        Code::Unknown => "UNKNOWN",
        Code::InvalidArgument => "INVALID_ARGUMENT",
        Code::DeadlineExceeded => "DEADLINE_EXCEEDED",
        Code::NotFound => "NOT_FOUND",
        Code::AlreadyExists => "ALREADY_EXISTS",
        Code::PermissionDenied => "PERMISSION_DENIED",
        Code::ResourceExhausted => "RESOURCE_EXHAUSTED",
        Code::FailedPrecondition => "FAILED_PRECONDITION",
        Code::Aborted => "ABORTED",
        Code::OutOfRange => "OUT_OF_RANGE",
        Code::Unimplemented => "UNIMPLEMENTED",
        Code::Internal => "INTERNAL",
        Code::Unavailable => "UNAVAILABLE",
        Code::DataLoss => "DATA_LOSS",
        Code::Unauthenticated => "UNAUTHENTICATED",
    }
}
