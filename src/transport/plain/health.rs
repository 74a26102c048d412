//! The standard health service, following the store.

use async_stream::stream;
use futures_util::stream::{BoxStream, StreamExt};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_server::{self, HealthServer};
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::transport::auth::Scope;
use crate::transport::call::{Method, Service};
use crate::transport::http::probes::Readiness;
use crate::transport::wire::request::SMALL_REQUEST_BYTES;

/// Reports on `services`, and on the whole server under the empty name.
pub fn service(services: &[Service], readiness: Readiness, stopping: CancellationToken) -> Service {
    let names = services.iter().map(|service| service.name).chain([""]).collect();
    let server = HealthServer::new(Health { names, readiness, stopping });
    let watch = Method { streams_responses: true, ..Method::unary("Watch", Scope::Public) };
    let methods = vec![Method::unary("Check", Scope::HealthCheck), watch];
    Service::new(server.max_decoding_message_size(SMALL_REQUEST_BYTES), methods)
}

#[derive(Clone)]
struct Health {
    names: Vec<&'static str>,
    readiness: Readiness,
    stopping: CancellationToken,
}

impl Health {
    fn status(&self, name: &str) -> ServingStatus {
        if !self.names.contains(&name) {
            ServingStatus::ServiceUnknown
        } else if self.readiness.check().is_ok() {
            ServingStatus::Serving
        } else {
            ServingStatus::NotServing
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.get_ref().service) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("service not registered")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    /// It ends when the server stops, which it would otherwise hold up.
    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let (mut health, name) = (self.clone(), request.into_inner().service);
        let changes = stream! {
            let (mut last, mut open) = (None, true);
            loop {
                let status = health.status(&name);
                if last.replace(status) != Some(status) {
                    yield Ok(HealthCheckResponse { status: status.into() });
                }
                if !open {
                    break;
                }
                let Readiness { up_since, draining } = &mut health.readiness;
                open = tokio::select! {
                    biased;
                    () = health.stopping.cancelled() => false,
                    () = draining.cancelled(), if status == ServingStatus::Serving => true,
                    changed = up_since.changed() => changed.is_ok(),
                };
            }
        };
        Ok(Response::new(changes.boxed()))
    }
}
