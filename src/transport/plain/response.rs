//! The body of a plain RPC's response, which ends the call with its trailers.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::future::{BoxFuture, FutureExt};
use http_body::Frame;
use tonic::body::Body;
use tonic::{Code, Status};

use crate::engine::Error;
use crate::transport::call::OpenCall;
use crate::transport::wire::framing::until_sent;
use crate::transport::wire::status;

type Next = Option<Result<Frame<Bytes>, Status>>;

/// `None` once the call has ended.
pub struct ResponseBody(Option<Sending>);

struct Sending {
    call: OpenCall,
    body: Body,
    interruption: Option<BoxFuture<'static, Status>>,
}

impl ResponseBody {
    pub fn new(call: OpenCall, body: Body) -> Self {
        Self(Some(Sending { interruption: call.interruption(), call, body }))
    }
}

impl Sending {
    /// Each frame of data is whole messages, so the body can end after any.
    fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Next> {
        if let Some(interruption) = &mut self.interruption
            && let Poll::Ready(status) = interruption.poll_unpin(context)
        {
            return Poll::Ready(Some(Err(status)));
        }
        let poll = || http_body::Body::poll_frame(Pin::new(&mut self.body), context);
        let Ok(polled) = catch_unwind(AssertUnwindSafe(poll)) else {
            return Poll::Ready(Some(Err(Error::Panicked.into())));
        };
        Poll::Ready(ready!(polled).map(|frame| {
            frame?.into_data().map_or_else(Ok, |bytes| {
                let charge = self.call.charge(bytes.len())?;
                Ok(Frame::data(until_sent(bytes, charge)))
            })
        }))
    }
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Next> {
        let Some(sending) = &mut self.0 else { return Poll::Ready(None) };
        let Some(next) = ready!(sending.poll_next(context)) else { return Poll::Ready(None) };
        let (code, cause) = match &next {
            Ok(frame) if frame.is_data() => return Poll::Ready(Some(next)),
            Ok(last) => {
                (last.trailers_ref().and_then(status::code_in).unwrap_or(Code::Unknown), None)
            }
            Err(status) => (status.code(), status::cause_of(status)),
        };
        if let Some(Sending { call, .. }) = self.0.take() {
            call.end(code, cause);
        }
        Poll::Ready(Some(next.or_else(status::trailers)))
    }

    fn is_end_stream(&self) -> bool {
        self.0.as_ref().is_none_or(|sending| sending.body.is_end_stream())
    }
}
