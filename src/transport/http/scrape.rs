//! The metrics port.

use std::sync::Arc;

use http::{Request, StatusCode};
use tonic::body::Body;

use super::page;
use super::probes::Readiness;
use crate::common::metrics::Metrics;
use crate::transport::net::{Client, Endpoint, Responding};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Scrape {
    pub metrics: Arc<Metrics>,
    pub readiness: Readiness,
}

impl Endpoint for Scrape {
    fn respond(self: Arc<Self>, _: Arc<Client>, request: Request<Body>) -> Responding {
        Box::pin(async move {
            match (request.uri().path() == "/metrics").then(|| self.metrics.render()) {
                Some(Ok(text)) => page::respond(StatusCode::OK, MEDIA_TYPE, text.into()),
                Some(Err(_)) => page::plain(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    "The metrics could not be written.",
                ),
                None => self.readiness.answer(&request).unwrap_or_else(|| {
                    page::plain(StatusCode::NOT_FOUND, "Not found. The metrics are at /metrics")
                }),
            }
        })
    }
}
