//! A response's body on its way out: it keeps the call's permit, and bounds large messages.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http::HeaderMap;
use http_body::Frame;
use tonic::Status;
use tonic::body::Body;

use super::budget::{Budget, Permit};
use super::tally::Tally;
use crate::engine::Error;

/// Less than this at a time is covered by the limits on calls and streams.
const LARGE_BYTES: usize = 8 << 10;

pub struct ResponseBody {
    body: Body,
    tally: Tally,
    _permit: Permit,
    room: Budget,
    /// The encoder keeps a buffer the size of the largest message for as long as the call lasts.
    largest: Option<Arc<Permit>>,
}

/// Bytes that hold their room until the connection has sent them, which may outlast the call.
struct Charged {
    bytes: Bytes,
    _room: Arc<Permit>,
}

impl AsRef<[u8]> for Charged {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl ResponseBody {
    pub fn new(body: Body, tally: Tally, permit: Permit, room: Budget) -> Self {
        Self { body, tally, _permit: permit, room, largest: None }
    }

    fn charge(&mut self, bytes: Bytes) -> Result<Frame<Bytes>, Status> {
        if bytes.len() <= LARGE_BYTES {
            return Ok(Frame::data(bytes));
        }
        let enough = self.largest.take().filter(|permit| permit.num_permits() >= bytes.len());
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

impl http_body::Body for ResponseBody {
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
