//! Many calls over one stream. Each meets the same checks and limits as it would alone, and goes
//! straight to the same handler.

mod calls;
pub mod inbox;
mod lanes;
mod ledger;
mod outbox;
mod session;
mod shrink;
mod upstream;
mod watches;
mod withdrawals;

use std::sync::Arc;

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response};
use tonic::Status;
use tonic::body::Body;

pub use self::calls::{Calls, Opening, Reply};
use super::{Method, Scope, Service};
use crate::common::task;
use crate::engine::Error;
use crate::v1::gateway_service_server::SERVICE_NAME;

const METHOD: Method = Method {
    streams_requests: true,
    streams_responses: true,
    ..Method::unary("Multiplex", Scope::Multiplex)
};

pub fn service(calls: impl Calls) -> Service {
    let calls = Arc::new(calls);
    Service::raw(SERVICE_NAME, METHOD, move |mut request: Request<Body>| {
        let Some(opening) = request.extensions_mut().remove() else {
            return Status::from(Error::Panicked).into_http();
        };
        let (outbox, body) = outbox::open(&opening);
        // In a task of its own, so that no call holds a game's lock until a client reads.
        task::spawn(session::run(Arc::clone(&calls), opening, request, outbox));
        let mut response = Response::new(body);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        response
    })
}
