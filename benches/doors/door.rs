//! A client for each way into the server. All take a request as JSON, and time only the exchange.

use std::io::Read;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytes::{Buf, Bytes, BytesMut};
use flate2::read::GzDecoder;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::Value;
use snakepit::internals::common::tls;
use snakepit::internals::transport::json;
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Door {
    Grpc,
    /// As the page calls: on HTTP/1.1, and asking for gzip.
    Web,
    /// Connect on HTTP/1.1.
    Json,
    Tls,
}

pub struct Call {
    /// Such as `GameService/GetGame`.
    pub method: &'static str,
    pub request: Value,
    /// For a stream: how many messages are read of it, which it must have.
    pub messages: Option<usize>,
}

enum Sender {
    Http1(http1::SendRequest<Full<Bytes>>),
    Http2(http2::SendRequest<Full<Bytes>>),
}

pub struct Client {
    door: Door,
    address: SocketAddr,
    sender: Sender,
}

impl Client {
    /// `certificate` is the server's, if it has TLS.
    pub async fn open(door: Door, address: SocketAddr, certificate: &CertificateDer<'_>) -> Self {
        let sender = match door {
            Door::Web | Door::Json => over_http1(address).await,
            Door::Grpc => over_http2(TokioIo::new(socket(address).await)).await,
            Door::Tls => {
                let mut roots = RootCertStore::empty();
                roots.add(certificate.clone()).expect("a certificate");
                let builder = ClientConfig::builder_with_provider(tls::provider());
                let builder = builder.with_safe_default_protocol_versions().expect("versions");
                let mut config = builder.with_root_certificates(roots).with_no_client_auth();
                config.alpn_protocols = vec![b"h2".into()];
                let name = "localhost".try_into().expect("a name");
                let tls = TlsConnector::from(Arc::new(config)).connect(name, socket(address).await);
                over_http2(TokioIo::new(tls.await.expect("a handshake"))).await
            }
        };
        Self { door, address, sender }
    }

    /// The answer of a unary call.
    pub async fn ask(&mut self, method: &'static str, request: Value) -> Value {
        let (_, mut body) = self.exchange(&Call { method, request, messages: None }).await;
        if self.door == Door::Json {
            return serde_json::from_slice(&body).expect("JSON");
        }
        let (message, mut written) = (take_message(&mut body).expect("a message"), Vec::new());
        json::write(&rpc(method).response, &message, &mut written).expect("protobuf");
        serde_json::from_slice(&written).expect("JSON")
    }

    /// How long the call took, which must succeed, and a unary one's body.
    pub async fn exchange(&mut self, call: &Call) -> (Duration, BytesMut) {
        let (request, began) = (self.encode(call), Instant::now());
        let (head, mut body) = self.send(request).await.into_parts();
        let Some(mut missing) = call.messages else {
            let whole = body.collect().await.expect("a whole answer");
            let (took, trailers) = (began.elapsed(), whole.trailers().cloned());
            let mut bytes = Vec::from(whole.to_bytes());
            if head.headers.contains_key("content-encoding") {
                let compressed = std::mem::take(&mut bytes);
                GzDecoder::new(&compressed[..]).read_to_end(&mut bytes).expect("gzip");
            }
            let is_ok = match self.door {
                Door::Json => head.status.is_success(),
                Door::Web => bytes.ends_with(b"grpc-status:0\r\n"),
                Door::Grpc | Door::Tls => trailers.is_some_and(|it| it["grpc-status"] == "0"),
            };
            assert!(is_ok, "{}: {head:?} {}", call.method, String::from_utf8_lossy(&bytes));
            return (took, bytes[..].into());
        };
        let mut unread = BytesMut::new();
        while missing > 0 {
            if take_message(&mut unread).is_some() {
                missing -= 1;
            } else {
                let data = body.frame().await.and_then(|frame| frame.ok()?.into_data().ok());
                unread.extend_from_slice(&data.expect("more of the stream"));
            }
        }
        let took = began.elapsed();
        // HTTP/1.1 can leave a stream only by closing its connection.
        if let Sender::Http1(_) = self.sender {
            self.sender = over_http1(self.address).await;
        }
        (took, unread)
    }

    fn encode(&self, Call { method, request, messages }: &Call) -> Request<Full<Bytes>> {
        let mut body = request.to_string().into_bytes();
        if self.door != Door::Json {
            let text = std::mem::take(&mut body);
            json::read(&rpc(method).request, &text, &mut body, usize::MAX).expect("a request");
        }
        let content_type = match self.door {
            Door::Grpc | Door::Tls => "application/grpc",
            Door::Web => "application/grpc-web+proto",
            Door::Json if messages.is_some() => "application/connect+json",
            Door::Json => "application/json",
        };
        if content_type != "application/json" {
            let length = u32::try_from(body.len()).expect("a short request");
            body = [&[0][..], &length.to_be_bytes(), &body].concat();
        }
        let head = match self.sender {
            Sender::Http1(_) => {
                Request::post(format!("/snakepit.v1.{method}")).header("host", "localhost")
            }
            Sender::Http2(_) => Request::post(format!("http://localhost/snakepit.v1.{method}")),
        };
        let head =
            if self.door == Door::Web { head.header("accept-encoding", "gzip") } else { head };
        head.header("content-type", content_type).body(body.into()).expect("a request")
    }

    async fn send(&mut self, request: Request<Full<Bytes>>) -> Response<Incoming> {
        let response = match &mut self.sender {
            Sender::Http1(sender) => {
                sender.ready().await.expect("an open connection");
                sender.send_request(request).await
            }
            Sender::Http2(sender) => sender.send_request(request).await,
        };
        response.expect("a response")
    }
}

fn rpc(method: &str) -> &'static json::Rpc {
    json::rpc(&format!("/snakepit.v1.{method}")).expect("an RPC")
}

/// The first message in `buffer`, if all of it has come.
fn take_message(buffer: &mut BytesMut) -> Option<BytesMut> {
    let &[flag, length @ ..] = buffer.first_chunk::<5>()?;
    let length = u32::from_be_bytes(length) as usize;
    let message = buffer.get(5..5 + length)?;
    assert!(flag == 0, "the stream ended early: {}", String::from_utf8_lossy(message));
    buffer.advance(5);
    Some(buffer.split_to(length))
}

async fn socket(address: SocketAddr) -> TcpStream {
    let socket = TcpStream::connect(address).await.expect("a socket");
    socket.set_nodelay(true).expect("no delay");
    socket
}

async fn over_http1(address: SocketAddr) -> Sender {
    let io = TokioIo::new(socket(address).await);
    let (sender, connection) = http1::handshake(io).await.expect("a connection");
    tokio::spawn(connection);
    Sender::Http1(sender)
}

async fn over_http2(
    io: impl hyper::rt::Read + hyper::rt::Write + Unpin + Send + 'static,
) -> Sender {
    let (sender, connection) =
        http2::handshake(TokioExecutor::new(), io).await.expect("a connection");
    tokio::spawn(connection);
    Sender::Http2(sender)
}
