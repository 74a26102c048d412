//! Something of a test's own between a client and a server.

use std::convert::Infallible;
use std::error::Error;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use hyper_util::rt::{TokioExecutor, TokioIo};
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tower::ServiceExt;

use super::{Client, Status};

pub type Responding = BoxFuture<'static, http::Response<Body>>;

/// A client whose calls all go to `respond`.
pub fn client_of(
    respond: impl Fn(http::Request<Body>) -> Responding + Clone + Send + 'static,
) -> Client {
    let proxy = hyper::service::service_fn(move |call: http::Request<_>| {
        respond(call.map(Body::new)).map(Ok::<_, Infallible>)
    });
    let connector = tower::service_fn(move |_| {
        let (near, far) = tokio::io::duplex(1 << 16);
        let mut http2 = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
        http2.max_concurrent_streams(None);
        tokio::spawn(http2.serve_connection(TokioIo::new(far), proxy.clone()));
        ready(std::io::Result::Ok(TokioIo::new(near)))
    });
    Client::over(Endpoint::from_static("http://localhost").connect_with_connector_lazy(connector))
}

pub fn pass(server: Channel, call: http::Request<Body>) -> Responding {
    let passed = server.oneshot(call);
    passed.map(|passed| passed.unwrap_or_else(|error| unavailable(error).into_http())).boxed()
}

/// A status keeps no sign, on the wire, of having come from a broken connection.
pub fn passed_on(status: Status) -> Status {
    if status.source().is_some() { unavailable(status) } else { status }
}

pub fn unavailable(error: impl Error) -> Status {
    Status::unavailable(error.to_string())
}
