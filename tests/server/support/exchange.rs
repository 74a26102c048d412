//! One request and its response over HTTP/2, byte for byte.

use std::io::{Read, Write};

use bytes::Bytes;
use h2::SendStream;
use h2::client::{ResponseFuture, SendRequest};
use http::HeaderMap;
use prost::Message;
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncWrite};

use super::{Call, Code, MultiplexRequest, MultiplexResponse, Status, answer, call};
use crate::with;

pub const JSON: (&str, &str) = ("content-type", "application/json");
pub const JSON_STREAM: (&str, &str) = ("content-type", "application/connect+json");
pub const GRPC: (&str, &str) = ("content-type", "application/grpc");

pub struct Exchange {
    pub status: u16,
    pub headers: HeaderMap,
    body: h2::RecvStream,
    unread: Vec<u8>,
}

pub async fn connect(
    io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
) -> SendRequest<Bytes> {
    let (sender, connection) = h2::client::handshake(io).await.unwrap();
    tokio::spawn(connection);
    sender
}

pub async fn begin(
    connection: &mut SendRequest<Bytes>,
    call: &str,
    headers: &[(&str, &str)],
) -> (ResponseFuture, SendStream<Bytes>) {
    let package = if call.contains('.') { "" } else { "snakepit.v1." };
    let head = http::Request::post(format!("http://localhost/{package}{call}"));
    let head = headers.iter().fold(head, |head, &(name, value)| head.header(name, value));
    std::future::poll_fn(|context| connection.poll_ready(context)).await.unwrap();
    connection.send_request(head.body(()).unwrap(), false).unwrap()
}

impl Exchange {
    /// Posts `body` to `call`, such as `GameService/GetGame`, and waits for the response's headers.
    pub async fn post(
        io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        call: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Self {
        Self::post_on(&mut connect(io).await, call, headers, body).await
    }

    pub async fn post_on(
        connection: &mut SendRequest<Bytes>,
        call: &str,
        headers: &[(&str, &str)],
        body: impl AsRef<[u8]>,
    ) -> Self {
        let (response, mut request) = begin(connection, call, headers).await;
        request.send_data(Bytes::copy_from_slice(body.as_ref()), true).unwrap();
        Self::of(response).await
    }

    /// Opens `Multiplex`, and writes each call in a message and a frame of its own. Tags count from 0.
    pub async fn multiplex(
        connection: &mut SendRequest<Bytes>,
        calls: impl Iterator<Item = call::Request>,
    ) -> (SendStream<Bytes>, Self) {
        let (response, mut requests) = begin(connection, "GatewayService/Multiplex", &[GRPC]).await;
        for (tag, request) in (0..).zip(calls) {
            let calls = vec![with!(Call { tag, request: Some(request) })];
            let message = with!(MultiplexRequest { calls }).encode_to_vec();
            requests.send_data(framed(0, message).into(), false).unwrap();
        }
        (requests, Self::of(response).await)
    }

    async fn of(response: ResponseFuture) -> Self {
        let (head, body) = response.await.unwrap().into_parts();
        Self { status: head.status.as_u16(), headers: head.headers, body, unread: Vec::new() }
    }

    /// At least `count` more answers of `Multiplex`, in order of arrival.
    pub async fn answers(&mut self, count: usize) -> Vec<(u64, answer::Response)> {
        let mut all = MultiplexResponse::default();
        while all.answers.len() < count {
            all.merge(&self.message().await.unwrap().1[..]).unwrap();
        }
        all.answers.into_iter().map(|answer| (answer.tag, answer.response.unwrap())).collect()
    }

    async fn receive(&mut self) -> Option<()> {
        let data = self.body.data().await?.unwrap();
        self.body.flow_control().release_capacity(data.len()).unwrap();
        self.unread.extend(data);
        Some(())
    }

    pub async fn bytes(&mut self) -> Vec<u8> {
        while self.receive().await.is_some() {}
        std::mem::take(&mut self.unread)
    }

    pub async fn json(&mut self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_slice(&self.bytes().await).unwrap()
    }

    /// A stream's next message, after its flag.
    pub async fn message(&mut self) -> Option<(u8, Vec<u8>)> {
        loop {
            if let Some((&[flag, length @ ..], rest)) = self.unread.split_first_chunk::<5>()
                && let Some((message, rest)) =
                    rest.split_at_checked(u32::from_be_bytes(length) as usize)
            {
                let message = message.to_vec();
                self.unread = rest.to_vec();
                return Some((flag, message));
            }
            self.receive().await?;
        }
    }

    /// The next message of a Connect stream, which must not be its last.
    pub async fn next_json(&mut self) -> Value {
        let (flag, message) = self.message().await.unwrap();
        assert_eq!(flag, 0, "{}", String::from_utf8_lossy(&message));
        serde_json::from_slice(&message).unwrap()
    }

    /// The message that ends a Connect stream, which must come next.
    pub async fn end_of_stream(&mut self) -> Value {
        let (flag, message) = self.message().await.unwrap();
        assert_eq!((self.status, flag, self.bytes().await), (200, 2, vec![]));
        serde_json::from_slice(&message).unwrap()
    }

    /// How a gRPC call ends.
    pub async fn grpc_code(&mut self) -> Code {
        self.bytes().await;
        let ended = self.body.trailers().await.unwrap();
        Status::from_header_map(ended.as_ref().unwrap_or(&self.headers)).unwrap().code()
    }
}

pub fn framed(flag: u8, message: impl AsRef<[u8]>) -> Vec<u8> {
    let message = message.as_ref();
    [&[flag][..], &(message.len() as u32).to_be_bytes(), message].concat()
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// It must be one member, since a browser reads no more.
pub fn gunzip(mut bytes: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    flate2::bufread::GzDecoder::new(&mut bytes).read_to_end(&mut plain).unwrap();
    assert!(bytes.is_empty());
    plain
}
