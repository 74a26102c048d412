//! Many calls over one stream. Each is an `OpenCall`, as it would be alone, and goes straight to the
//! same handler. What is left for this folder is tags, the order of calls, and buffers.

pub mod inbox;
mod interruptions;
mod lanes;
mod open_calls;
mod rpcs;
mod send_buffer;
mod session;
mod shrink;
mod upstream;
mod watches;

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response};
use tonic::Status;
use tonic::body::Body;

pub use self::rpcs::{Reply, Rpcs};
use super::auth::Scope;
use super::call::{Admitted, Method, Service};
use crate::common::task;
use crate::v1::gateway_service_server::SERVICE_NAME;

const METHOD: Method = Method {
    streams_requests: true,
    streams_responses: true,
    ..Method::unary("Multiplex", Scope::Multiplex)
};

pub fn service<R: Rpcs>(rpcs: R) -> Service {
    let rpcs = Arc::new(rpcs);
    Service::raw(SERVICE_NAME, METHOD, move |mut request: Request<Body>| {
        let stream = match Admitted::take_from(request.extensions_mut()) {
            Ok(stream) => stream,
            Err(error) => return Status::from(error).into_http(),
        };
        let (send_buffer, body) = send_buffer::open(&stream);
        // In a task of its own, so that no call holds a game's lock until a client reads.
        task::spawn(session::run(Arc::clone(&rpcs), stream, request, send_buffer));
        let mut response = Response::new(body);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        response
    })
}
