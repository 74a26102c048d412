//! A relay in front of a server, through which a test can delay, refuse or answer calls.

use std::net::SocketAddr;

use http::{Request, Response};
use tonic::body::Body;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Channel, Endpoint, Error};
use tower::service_fn;

use crate::support::Server;

/// `handle` is given each call's method, such as "GetGame", the call, and a way to the server.
pub fn relay<F>(
    server: &Server,
    handle: impl Fn(String, Request<Body>, Channel) -> F + Clone + Send + Sync + 'static,
) -> SocketAddr
where
    F: Future<Output = Result<Response<Body>, Error>> + Send + 'static,
{
    let channel = Endpoint::from_shared(server.url.clone()).unwrap().connect_lazy();
    let relay = service_fn(move |request: Request<Body>| {
        let method = request.uri().path().rsplit('/').next().unwrap().to_owned();
        handle(method, request, channel.clone())
    });
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = incoming.local_addr().unwrap();
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(relay, incoming));
    address
}
