//! Counting calls by how they ended.

use std::net::IpAddr;
use std::sync::Arc;

use http::HeaderMap;
use tonic::{Code, Status};

use crate::common::budget::Limit;
use crate::common::metrics::{CallLabels, Metrics};

/// Counts a call when it is dropped: as cancelled, unless it was seen to end.
pub struct Tally {
    metrics: Arc<Metrics>,
    method: &'static str,
    code: Code,
}

impl Tally {
    pub fn new(metrics: Arc<Metrics>, method: &'static str) -> Self {
        Self { metrics, method, code: Code::Cancelled }
    }

    pub fn refused(&self, limit: &Limit, address: IpAddr) {
        self.metrics.refusals.count(limit, Some(address));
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
        let labels = CallLabels { method: self.method, code: code_name(self.code) };
        tracing::debug!(method = labels.method, code = labels.code, "a call ended");
        self.metrics.calls.get_or_create(&labels).inc();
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
