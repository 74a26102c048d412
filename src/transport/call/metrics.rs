//! Counting a method's calls by how they ended, and timing them.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::histogram::Histogram;
use tonic::Code;

use super::method::Method;
use crate::common::metrics::{CallLabels, MethodLabel, Metrics};

/// A method with its metrics. Each is looked up once, at first use, so that an unused one is not exported.
pub struct MeteredMethod {
    method: Method,
    metrics: Arc<Metrics>,
    duration: OnceLock<Histogram>,
    succeeded: OnceLock<Counter>,
}

impl MeteredMethod {
    pub fn new(method: Method, metrics: Arc<Metrics>) -> Arc<Self> {
        Arc::new(Self { method, metrics, duration: OnceLock::new(), succeeded: OnceLock::new() })
    }

    pub(super) fn observe(&self, duration: Duration) {
        let label = MethodLabel { method: self.name };
        let find = || self.metrics.call_duration.get_or_create(&label).clone();
        self.duration.get_or_init(find).observe(duration.as_secs_f64());
    }

    pub(super) fn count(&self, code: Code) {
        let labels = CallLabels { method: self.name, code: code_name(code) };
        tracing::debug!(method = labels.method, code = labels.code, "a call ended");
        let find = || self.metrics.calls.get_or_create(&labels).clone();
        if code == Code::Ok {
            self.succeeded.get_or_init(find).inc()
        } else {
            find().inc()
        };
    }
}

impl Deref for MeteredMethod {
    type Target = Method;

    fn deref(&self) -> &Method {
        &self.method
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
