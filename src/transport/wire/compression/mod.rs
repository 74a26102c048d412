//! Compressing large answers, for callers who ask.
//!
//! It comes after an answer has been charged to the limit on large answers, and the compressed bytes
//! keep the plain ones until they are sent. So that limit counts the same, compressed or not.

pub mod gzip;

use bytes::Bytes;
use futures_util::future::{Either, FutureExt, ready};
use futures_util::stream::{BoxStream, StreamExt, TryStreamExt};
use http::header::CONTENT_ENCODING;
use http::{HeaderMap, HeaderName, HeaderValue, Response};
use http_body::Frame;
use http_body_util::{BodyDataStream, BodyStream, Full, StreamBody};
use tonic::Status;
use tonic::body::Body;

use self::gzip::Level;
use super::framing::{COMPRESSED, PREFIX, next_message, until_sent, write_prefix};
use super::{offload, status};

pub const ENCODING: HeaderName = HeaderName::from_static("grpc-encoding");
pub const ACCEPT_ENCODING: HeaderName = HeaderName::from_static("grpc-accept-encoding");
pub const GZIP: HeaderValue = HeaderValue::from_static("gzip");
/// What a request may be compressed with.
pub const ACCEPTED: HeaderValue = HeaderValue::from_static("gzip,identity");

/// Whether the header `name`, a list such as `br, gzip;q=0.5`, has gzip with a weight above 0.
pub fn accepts_gzip(headers: &HeaderMap, name: &HeaderName) -> bool {
    let lists = headers.get_all(name).into_iter().flat_map(HeaderValue::to_str);
    lists.flat_map(|list| list.split(',')).any(|choice| {
        let (coding, weight) = choice.split_once(';').unwrap_or((choice, "1"));
        coding.trim().eq_ignore_ascii_case("gzip") && weight.contains(|c| matches!(c, '1'..='9'))
    })
}

/// A gRPC response in which each large message is compressed by itself, and flagged so.
pub fn each_message(mut response: Response<Body>) -> Response<Body> {
    let compress = |frame: Frame<Bytes>| match frame.data_ref() {
        Some(plain) if plain.len() > gzip::MAX_PLAIN_BYTES => {
            let plain = plain.clone();
            let work = offload::if_long(plain.len(), || until_sent(messages(&plain), plain));
            // Boxed, so that a stream of small messages carries no state for it.
            Either::Left(work.map(|done| Ok(Frame::data(done?))).boxed())
        }
        _ => Either::Right(ready(Ok(frame))),
    };
    // gRPC's C core expects a peer to accept the compression that it uses.
    response.headers_mut().extend([(ENCODING, GZIP), (ACCEPT_ENCODING, ACCEPTED)]);
    response.map(|body| {
        let frames: BoxStream<Result<Frame<Bytes>, Status>> =
            BodyStream::new(body).and_then(compress).boxed();
        Body::new(StreamBody::new(frames))
    })
}

fn messages(mut plain: &[u8]) -> Bytes {
    let mut framed = Vec::new();
    while let Some(message) = next_message(&mut plain) {
        let (start, compressed) = (framed.len(), gzip::compress(message, Level::Fast));
        framed.resize(start + PREFIX, 0);
        framed.extend_from_slice(compressed.as_deref().unwrap_or(message));
        write_prefix(if compressed.is_some() { COMPRESSED } else { 0 }, &mut framed[start..]);
    }
    framed.into()
}

/// A unary gRPC-Web response, compressed as a whole if it is large. A browser undoes that by itself,
/// whereas a page's client cannot read a compressed message.
pub async fn whole_body(response: Response<Body>) -> Result<Response<Body>, Status> {
    let headers = response.headers();
    if headers.contains_key(ENCODING) || status::code_in(headers).is_some() {
        return Ok(response);
    }
    let (mut head, body) = response.into_parts();
    let frames: Vec<Bytes> = BodyDataStream::new(body).try_collect().await?;
    let length = frames.iter().map(Bytes::len).sum();
    let work = move || {
        let plain = frames.concat();
        let compressed = gzip::compress(&plain, Level::Fast);
        (compressed.is_some(), until_sent(compressed.unwrap_or(plain).into(), frames))
    };
    let (is_compressed, bytes) = offload::if_long(length, work).await?;
    head.headers.extend(is_compressed.then_some((CONTENT_ENCODING, GZIP)));
    Ok(Response::from_parts(head, Body::new(Full::new(bytes))))
}
