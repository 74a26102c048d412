//! An owner's answer on its way through this server. Only whole messages pass, so that a broken
//! connection always reaches the caller as a status that says to retry.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::{Bytes, BytesMut};
use http::HeaderMap;
use http_body::Frame;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;

use crate::engine::Error;
use crate::transport::wire::framing::next_message;
use crate::transport::wire::status;

pub struct Relay {
    /// `None` once the trailers have passed.
    source: Option<Body>,
    /// What has come of the next message.
    partial: BytesMut,
    stopping: CancellationToken,
}

impl Relay {
    pub fn new(source: Body, stopping: CancellationToken) -> Self {
        Self { source: Some(source), partial: BytesMut::new(), stopping }
    }

    fn end(&mut self, trailers: Option<HeaderMap>) -> Result<Frame<Bytes>, Status> {
        self.source = None;
        match trailers {
            Some(trailers) => Ok(Frame::trailers(trailers)),
            None => status::trailers(broken(&self.stopping).into()),
        }
    }
}

/// What a caller is told when the connection to the owner ends under its call.
pub fn broken(stopping: &CancellationToken) -> Error {
    if stopping.is_cancelled() { Error::ShuttingDown } else { Error::OwnerChanged }
}

/// How many of `bytes` are whole messages.
fn whole(bytes: &[u8]) -> usize {
    let mut rest = bytes;
    while next_message(&mut rest).is_some() {}
    bytes.len() - rest.len()
}

impl http_body::Body for Relay {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let relay = self.get_mut();
        while let Some(source) = &mut relay.source {
            let frame = ready!(Pin::new(source).poll_frame(context)).and_then(Result::ok);
            let trailers = match frame.map(Frame::into_data) {
                Some(Ok(data)) => {
                    // Copied, since a slice would pin the whole of the connection's read buffer.
                    relay.partial.extend_from_slice(&data);
                    match whole(&relay.partial) {
                        0 => continue,
                        length => {
                            let rest =
                                BytesMut::from(relay.partial.get(length..).unwrap_or_default());
                            let mut messages = std::mem::replace(&mut relay.partial, rest);
                            messages.truncate(length);
                            return Poll::Ready(Some(Ok(Frame::data(messages.freeze()))));
                        }
                    }
                }
                Some(Err(last)) => last.into_trailers().ok(),
                None => None,
            };
            return Poll::Ready(Some(relay.end(trailers)));
        }
        Poll::Ready(None)
    }

    fn is_end_stream(&self) -> bool {
        self.source.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_messages_count() {
        let bytes = [&[0, 0, 0, 0, 2, 7, 7][..], &[0, 0, 0, 0, 0], &[0, 0, 0, 0, 1, 7]].concat();
        let wholes: Vec<usize> = (0..=bytes.len()).map(|length| whole(&bytes[..length])).collect();
        assert_eq!(wholes, [[0; 7].as_slice(), &[7; 5], &[12; 6], &[18]].concat());
    }
}
