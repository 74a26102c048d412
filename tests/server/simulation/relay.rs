//! A relay in front of the server that rewrites one method's messages, as a bug in it might.

use std::sync::Arc;

use futures_util::future::ready;
use futures_util::{FutureExt, TryStreamExt};
use prost::Message;
use tonic::body::Body;
use tonic::transport::Channel;
use tonic_prost::ProstCodec;

use crate::support::proxy::{self, Responding, passed_on, unavailable};
use crate::support::{Client, Status};

#[derive(Clone)]
pub struct Rewrite {
    method: &'static str,
    serve: Arc<dyn Fn(Channel, http::Request<Body>) -> Responding + Send + Sync>,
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
        proxy::client_of(move |call| {
            let server = server.channel.clone();
            if call.uri().path().ends_with(self.method) {
                (self.serve)(server, call)
            } else {
                proxy::pass(server, call)
            }
        })
    }
}
