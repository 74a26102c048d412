//! A response's body on its way out: it keeps the call's place, bounds large messages, and
//! counts how the call ended.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tonic::body::Body;
use tonic::{Code, Status};

use super::budget::{Budget, Taken};
use crate::engine::Error;
use crate::metrics::{CallLabels, Metrics};

/// Less than this at a time is covered by the limits on calls and streams.
const LARGE_BYTES: usize = 8 << 10;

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

pub struct Outflow {
    body: Body,
    tally: Tally,
    _place: Taken,
    room: Arc<Budget>,
    /// The encoder keeps a buffer the size of the largest message for as long as the call lasts.
    largest: Option<Arc<Taken>>,
}

/// Bytes that hold their room until the connection has sent them, which may outlast the call.
struct Charged {
    bytes: Bytes,
    _room: Arc<Taken>,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Outflow {
    pub fn new(body: Body, tally: Tally, place: Taken, room: Arc<Budget>) -> Self {
        Self { body, tally, _place: place, room, largest: None }
    }

    fn charge(&mut self, bytes: Bytes) -> Result<Frame<Bytes>, Status> {
        if bytes.len() <= LARGE_BYTES {
            return Ok(Frame::data(bytes));
        }
        let enough = self.largest.take().filter(|taken| taken.amount >= bytes.len());
        self.largest = enough.or_else(|| self.room.take(bytes.len()).map(Arc::new));
        if let Some(room) = self.largest.clone() {
            return Ok(Frame::data(Bytes::from_owner(Charged { bytes, _room: room })));
        }
        self.body = Body::empty();
        let mut trailers = HeaderMap::new();
        let refusal = Error::LimitReached(
            "too many large answers are under way, and a change that this call made stands",
        );
        Status::from(refusal).add_header(&mut trailers)?;
        Ok(Frame::trailers(trailers))
    }
}

impl http_body::Body for Outflow {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(frame) = ready!(Pin::new(&mut self.body).poll_frame(context)) else {
            return Poll::Ready(None);
        };
        let frame = frame?.into_data().map_or_else(Ok, |bytes| self.charge(bytes))?;
        if let Some(trailers) = frame.trailers_ref() {
            self.tally.see(trailers);
        }
        Poll::Ready(Some(Ok(frame)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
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
