//! A relay in front of the server that rewrites one method's messages, as a bug in it might.

use std::convert::Infallible;
use std::error::Error;
use std::sync::Arc;

use futures_util::future::{BoxFuture, ready};
use futures_util::{FutureExt, TryStreamExt};
use hyper_util::rt::{TokioExecutor, TokioIo};
use prost::Message;
use tonic::body::Body;
use tonic::transport::{Channel, Endpoint};
use tonic_prost::ProstCodec;
use tower::ServiceExt;

use crate::support::{Client, Status};

type Response = BoxFuture<'static, http::Response<Body>>;

#[derive(Clone)]
pub struct Rewrite {
    method: &'static str,
    serve: Arc<dyn Fn(Channel, http::Request<Body>) -> Response + Send + Sync>,
}

impl Rewrite {
    /// `answer` gives what to send in place of each answer, if anything.
    pub fn new<Q, A>(
        method: &'static str,
        request: impl Fn(Q) -> Q + Send + Sync + 'static,
        answer: impl Fn(A) -> Option<A> + Send + Sync + 'static,
    ) -> Self
    where
        Q: Message + Default + 'static,
        A: Message + Default + 'static,
    {
        let rewrites = Arc::new((request, answer));
        let serve = move |server: Channel, call: http::Request<Body>| {
            let (rewrites, path) = (Arc::clone(&rewrites), call.uri().path_and_query().cloned());
            let handler = tower::service_fn(move |request: tonic::Request<Q>| {
                let (rewrites, path) = (Arc::clone(&rewrites), path.clone().unwrap());
                let mut server = tonic::client::Grpc::new(server.clone());
                async move {
                    server.ready().await.map_err(unavailable)?;
                    let request = request.map(&rewrites.0);
                    let answers = server.server_streaming(request, path, ProstCodec::default());
                    let answers = answers.await.map_err(passed_on)?.into_inner().map_err(passed_on);
                    let answers = answers.try_filter_map(move |one| ready(Ok(rewrites.1(one))));
                    Ok::<_, Status>(tonic::Response::new(answers))
                }
            });
            let mut grpc = tonic::server::Grpc::new(ProstCodec::<A, Q>::default());
            async move { grpc.server_streaming(handler, call).await }.boxed()
        };
        Self { method, serve: Arc::new(serve) }
    }

    pub fn in_front_of(self, server: Client) -> Client {
        let relay = hyper::service::service_fn(move |call: http::Request<_>| {
            let (server, call) = (server.channel.clone(), call.map(Body::new));
            let response = if call.uri().path().ends_with(self.method) {
                (self.serve)(server, call)
            } else {
                let passed = server.oneshot(call);
                passed
                    .map(|passed| passed.unwrap_or_else(|error| unavailable(error).into_http()))
                    .boxed()
            };
            response.map(Ok::<_, Infallible>)
        });
        let connector = tower::service_fn(move |_| {
            let (near, far) = tokio::io::duplex(1 << 16);
            let http2 = hyper::server::conn::http2::Builder::new(TokioExecutor::new());
            tokio::spawn(http2.serve_connection(TokioIo::new(far), relay.clone()));
            ready(std::io::Result::Ok(TokioIo::new(near)))
        });
        Client::over(
            Endpoint::from_static("http://localhost").connect_with_connector_lazy(connector),
        )
    }
}

/// A status keeps no sign, on the wire, of having come from a broken connection.
fn passed_on(status: Status) -> Status {
    if status.source().is_some() { unavailable(status) } else { status }
}

fn unavailable(error: impl Error) -> Status {
    Status::unavailable(error.to_string())
}
