//! Whether the server is ready, and the two paths at which any port tells that.

use http::{Method, Request, Response, StatusCode};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;

use super::page;
use crate::common::time::Time;

#[derive(Clone)]
pub struct Readiness {
    /// `Some` while the store takes writes.
    pub up_since: watch::Receiver<Option<Time>>,
    /// Cancelled when the server stops, or some time before.
    pub draining: CancellationToken,
}

impl Readiness {
    /// The error is the reason why not.
    pub fn check(&self) -> Result<(), &'static str> {
        if self.draining.is_cancelled() {
            return Err("The server is stopping.");
        }
        self.up_since.borrow().map(drop).ok_or("The store takes no writes.")
    }

    /// `None` if the request is no probe.
    pub fn answer(&self, request: &Request<Body>) -> Option<Response<Body>> {
        let checked = match request.uri().path() {
            "/healthz" => Ok(()),
            "/readyz" => self.check(),
            _ => return None,
        };
        let response = match checked {
            Ok(()) => page::plain(StatusCode::OK, "ok"),
            Err(reason) => page::plain(StatusCode::SERVICE_UNAVAILABLE, reason),
        };
        Some(if request.method() == Method::HEAD {
            response.map(|_| Body::empty())
        } else {
            response
        })
    }
}
