//! A response's body on its way out, held to the call's limits until the end.

use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::Frame;
use tokio::time::Sleep;
use tokio_util::sync::WaitForCancellationFutureOwned;
use tonic::Status;
use tonic::body::Body;

use super::place::Place;
use super::principal::WITHDRAWN;
use super::tally::Tally;
use super::{deadline, status};
use crate::common::budget::{Account, Budget};
use crate::engine::Error;

/// Less than this at a time is covered by the limits on calls and streams.
pub const LARGE_BYTES: usize = 8 << 10;

pub struct ResponseBody {
    pub body: Body,
    pub tally: Tally,
    pub place: Place,
    pub large_answers: Budget,
    pub account: Account,
    pub address: IpAddr,
    /// The call may have changed a game, so its answer is never refused.
    pub owed: bool,
    pub deadline: Option<Pin<Box<Sleep>>>,
    /// Completes if the API key that opened the stream is withdrawn.
    pub withdrawal: Option<Pin<Box<WaitForCancellationFutureOwned>>>,
}

/// Bytes that keep `permits` until the connection has sent them, which may outlast the call.
pub fn until_sent(bytes: Bytes, permits: impl Send + 'static) -> Bytes {
    struct Charged<P>(Bytes, P);

    impl<P> AsRef<[u8]> for Charged<P> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    Bytes::from_owner(Charged(bytes, permits))
}

impl ResponseBody {
    /// Each frame of data is whole messages, so the body can end after any.
    fn poll_next(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if self.deadline.as_mut().is_some_and(|sleep| sleep.as_mut().poll(context).is_ready()) {
            return Poll::Ready(Some(Err(deadline::exceeded())));
        }
        if self.withdrawal.as_mut().is_some_and(|wait| wait.as_mut().poll(context).is_ready()) {
            return Poll::Ready(Some(Err(WITHDRAWN.into())));
        }
        let poll = || http_body::Body::poll_frame(Pin::new(&mut self.body), context);
        let Ok(polled) = catch_unwind(AssertUnwindSafe(poll)) else {
            return Poll::Ready(Some(Err(Error::Panicked.into())));
        };
        polled.map(|frame| {
            frame.map(|frame| {
                frame?.into_data().map_or_else(Ok, |bytes| self.charge(bytes).map(Frame::data))
            })
        })
    }

    fn charge(&self, bytes: Bytes) -> Result<Bytes, Status> {
        let room = match bytes.len() {
            ..=LARGE_BYTES => return Ok(until_sent(bytes, self.place.clone())),
            length if self.owed => self.large_answers.overdraw(self.account, length),
            length => self.large_answers.take(self.account, length).map_err(Error::from)?,
        };
        Ok(until_sent(bytes, (self.place.clone(), room)))
    }
}

impl http_body::Body for ResponseBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(frame) = ready!(self.poll_next(context)) else { return Poll::Ready(None) };
        if let Some(Error::LimitReached(limit)) = frame.as_ref().err().and_then(status::cause_of) {
            self.tally.refused(limit, self.address);
        }
        let frame = frame.or_else(status::trailers)?;
        if let Some(trailers) = frame.trailers_ref() {
            self.tally.see(trailers);
            (self.body, self.deadline, self.withdrawal) = (Body::empty(), None, None);
        }
        Poll::Ready(Some(Ok(frame)))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
