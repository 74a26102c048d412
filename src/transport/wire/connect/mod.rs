//! The [Connect protocol](https://connectrpc.com/docs/protocol), as a way to make a gRPC call.

mod error;

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE};
use http::response::Parts;
use http::{HeaderName, HeaderValue, Request, Response};
use http_body::Frame;
use http_body_util::{BodyExt, Full};
use serde_json::json;
use tonic::body::Body;
use tonic::{Code, Status};

use super::encoding::Encoding;
use super::framing::{COMPRESSED, PREFIX, write_prefix};
use super::{compression, deadline, json};
use crate::engine::Error;

const VERSION: HeaderName = HeaderName::from_static("connect-protocol-version");
const TIMEOUT: HeaderName = HeaderName::from_static("connect-timeout-ms");
const STREAM_ENCODING: HeaderName = HeaderName::from_static("connect-content-encoding");
const STREAM_ACCEPT_ENCODING: HeaderName = HeaderName::from_static("connect-accept-encoding");
/// The flag of a stream's last message, which says how it ended.
const END_OF_STREAM: u8 = 2;

/// What a request's content type says of its call.
pub struct Connect {
    pub content_type: &'static str,
    pub streams: bool,
    pub json: bool,
}

impl Connect {
    /// Turns gRPC's response into Connect's.
    pub async fn response(self, response: Response<Body>) -> Response<Body> {
        let (mut head, body) = response.into_parts();
        let ended = Status::from_header_map(&head.headers);
        for name in [Status::GRPC_STATUS, Status::GRPC_MESSAGE, Status::GRPC_STATUS_DETAILS] {
            head.headers.remove(name);
        }
        if let Some(encodings) = head.headers.remove(compression::ACCEPT_ENCODING) {
            head.headers.insert(self.accept_header(), encodings);
        }
        // A unary call names its compression only if its one message turns out to be compressed.
        let coding = head.headers.remove(compression::ENCODING);
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        match (ended, self.streams) {
            (Some(status), true) => whole(head, end_of_stream(&status)),
            (None, true) => {
                head.headers.extend(coding.map(|name| (STREAM_ENCODING, name)));
                Response::from_parts(head, Body::new(body.map_frame(enveloped)))
            }
            (Some(status), false) => failed(head, &status),
            (None, false) => match only_message(body).await {
                Ok(framed) => {
                    let coding = coding.filter(|_| framed.first() == Some(&COMPRESSED));
                    head.headers.extend(coding.map(|name| (CONTENT_ENCODING, name)));
                    // A slice, so that it keeps its call's permits until it has been sent.
                    whole(head, framed.slice(PREFIX..))
                }
                Err(status) => failed(head, &status),
            },
        }
    }

    /// Puts gRPC's headers for compression and the deadline in place of Connect's, and gives the
    /// encoding of the call's messages.
    pub fn to_grpc(&self, request: &mut Request<Body>) -> Result<Encoding, Status> {
        let json = self.json.then(|| json::rpc(request.uri().path())).flatten();
        let headers = request.headers_mut();
        if headers.get(VERSION).is_some_and(|version| version != "1") {
            return Err(Status::invalid_argument("connect-protocol-version must be 1"));
        }
        let encoding =
            headers.remove(if self.streams { STREAM_ENCODING } else { CONTENT_ENCODING });
        headers.insert(
            compression::ENCODING,
            encoding.unwrap_or(HeaderValue::from_static("identity")),
        );
        let is_accepted = compression::accepts_gzip(headers, &self.accept_header());
        headers.remove(compression::ACCEPT_ENCODING);
        headers.extend(is_accepted.then_some((compression::ACCEPT_ENCODING, compression::GZIP)));
        if let Some(timeout) = headers.remove(TIMEOUT) {
            let millis = timeout.as_bytes();
            let is_valid =
                (1..=10).contains(&millis.len()) && millis.iter().all(u8::is_ascii_digit);
            let timeout = HeaderValue::try_from([millis, b"m"].concat()).ok().filter(|_| is_valid);
            let invalid = || Status::invalid_argument("connect-timeout-ms must be 1 to 10 digits");
            headers.insert(deadline::TIMEOUT, timeout.ok_or_else(invalid)?);
        }
        Ok(Encoding { bare: !self.streams, json, ..Encoding::default() })
    }

    fn accept_header(&self) -> HeaderName {
        if self.streams { STREAM_ACCEPT_ENCODING } else { ACCEPT_ENCODING }
    }
}

fn whole(head: Parts, body: Bytes) -> Response<Body> {
    Response::from_parts(head, Body::new(Full::new(body)))
}

fn failed(mut head: Parts, status: &Status) -> Response<Body> {
    let (http_status, error) = error::describe(status);
    head.status = http_status;
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    whole(head, error.to_string().into())
}

/// With its prefix.
async fn only_message(mut body: Body) -> Result<Bytes, Status> {
    let mut message = None;
    while let Some(frame) = body.frame().await {
        match frame?.into_data() {
            Ok(framed) => message = (framed.len() >= PREFIX).then_some(framed),
            Err(trailers) => match status_in(&trailers) {
                status if status.code() == Code::Ok => break,
                status => return Err(status),
            },
        }
    }
    Ok(message.ok_or_else(|| Error::bug("a unary call succeeded with no message"))?)
}

/// Connect's messages have the same prefix as gRPC's, so only the trailers change.
fn enveloped(frame: Frame<Bytes>) -> Frame<Bytes> {
    if frame.is_data() { frame } else { Frame::data(end_of_stream(&status_in(&frame))) }
}

fn status_in(trailers: &Frame<Bytes>) -> Status {
    let status = trailers.trailers_ref().and_then(Status::from_header_map);
    status.unwrap_or_else(|| Error::bug("a response's trailers have no status").into())
}

fn end_of_stream(status: &Status) -> Bytes {
    let end = match status.code() {
        Code::Ok => json!({}),
        _ => json!({ "error": error::describe(status).1 }),
    };
    let mut framed = [&[0; PREFIX], end.to_string().as_bytes()].concat();
    write_prefix(END_OF_STREAM, &mut framed);
    framed.into()
}
