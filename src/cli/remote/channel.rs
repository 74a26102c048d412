//! One attempt at a call: it adds the credentials, and turns a proxy's error page into a status.

use std::task::{Context, Poll};

use bytes::{Buf, BufMut, Bytes};
use futures_util::future::BoxFuture;
use http::header::AUTHORIZATION;
use http::uri::PathAndQuery;
use http::{HeaderValue, Request, Response, StatusCode};
use tonic::body::Body;
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::transport::{Channel, Error};
use tonic::{Status, Streaming};
use tower::Service;

use super::rpc::EncodedRequest;

#[derive(Clone)]
pub struct AuthChannel {
    pub channel: Channel,
    pub bearer: Option<HeaderValue>,
}

impl AuthChannel {
    pub async fn open(&self, request: EncodedRequest) -> Result<Streaming<Bytes>, Status> {
        let mut grpc = Grpc::new(self.clone());
        grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
        let path = PathAndQuery::from_static(request.path);
        let response = grpc.server_streaming(tonic::Request::new(request.message), path, Raw).await;
        Ok(response?.into_inner())
    }

    /// A response counts only once the status OK has followed it.
    pub async fn unary(&self, request: EncodedRequest) -> Result<Bytes, Status> {
        let mut stream = self.open(request).await?;
        let response = stream.message().await?;
        stream.trailers().await?;
        response.ok_or_else(|| Status::internal("the server's answer has no message"))
    }
}

impl Service<Request<Body>> for AuthChannel {
    type Response = Response<Body>;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Response<Body>, Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Error>> {
        self.channel.poll_ready(context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        request.headers_mut().extend(self.bearer.clone().map(|value| (AUTHORIZATION, value)));
        let response = self.channel.call(request);
        Box::pin(async { response.await.map(page_as_status) })
    }
}

/// Tonic would read a proxy's page as a damaged message, whatever its HTTP status.
fn page_as_status(response: Response<Body>) -> Response<Body> {
    let code = response.status();
    if code == StatusCode::OK || response.headers().contains_key(Status::GRPC_STATUS) {
        return response;
    }
    let what = format!("a proxy or another kind of server answered HTTP {code}; check --server");
    if code.is_server_error() || code == StatusCode::TOO_MANY_REQUESTS {
        Status::unavailable(what).into_http()
    } else {
        Status::failed_precondition(what).into_http()
    }
}

/// Leaves messages encoded.
struct Raw;

impl Codec for Raw {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, to: &mut EncodeBuf<'_>) -> Result<(), Status> {
        to.put(message);
        Ok(())
    }
}

impl Decoder for Raw {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, from: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(from.copy_to_bytes(from.remaining())))
    }
}
