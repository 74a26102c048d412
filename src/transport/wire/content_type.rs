//! Which protocol a request's content type asks for.

use http::HeaderMap;
use http::header::CONTENT_TYPE;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Grpc,
    GrpcWeb,
    Connect { streams: bool, json: bool },
}

const SERVED: [(&str, Protocol); 10] = [
    ("application/json", Protocol::Connect { streams: false, json: true }),
    ("application/proto", Protocol::Connect { streams: false, json: false }),
    ("application/connect+json", Protocol::Connect { streams: true, json: true }),
    ("application/connect+proto", Protocol::Connect { streams: true, json: false }),
    ("application/grpc", Protocol::Grpc),
    ("application/grpc+proto", Protocol::Grpc),
    ("application/grpc-web", Protocol::GrpcWeb),
    ("application/grpc-web+proto", Protocol::GrpcWeb),
    ("application/grpc-web-text", Protocol::GrpcWeb),
    ("application/grpc-web-text+proto", Protocol::GrpcWeb),
];

impl Protocol {
    /// Connect has one pair of content types for unary calls, and another for streams.
    pub fn carries(self, a_stream: bool) -> bool {
        !matches!(self, Self::Connect { streams, .. } if streams != a_stream)
    }
}

/// A gRPC client may name its codec as it likes, so every name but JSON's is taken for protobuf.
pub fn is_grpc(headers: &HeaderMap) -> bool {
    match given(headers).strip_prefix(b"application/grpc") {
        Some([] | [b';', ..]) => true,
        Some([b'+', codec @ ..]) => !codec.starts_with(b"json"),
        _ => false,
    }
}

/// The content type in lower case and without parameters, and its protocol.
pub fn of(headers: &HeaderMap) -> Option<(&'static str, Protocol)> {
    if is_grpc(headers) {
        return Some(("application/grpc", Protocol::Grpc));
    }
    let name = given(headers).split(|&byte| byte == b';').next()?.trim_ascii();
    SERVED.into_iter().find(|(served, _)| name.eq_ignore_ascii_case(served.as_bytes()))
}

/// The content types in which a unary method, or one that streams, can be called.
pub fn served_for(a_stream: bool) -> String {
    let served = SERVED.iter().filter(|(_, protocol)| protocol.carries(a_stream));
    Vec::from_iter(served.map(|(name, _)| *name)).join(", ")
}

fn given(headers: &HeaderMap) -> &[u8] {
    headers.get(CONTENT_TYPE).map_or(b"", |value| value.as_bytes())
}
