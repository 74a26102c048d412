//! The standard health service, following the store.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use super::request::SMALL_REQUEST_BYTES;
use super::{Method, Scope, Service};
use crate::common::time::Time;

/// Reports on `services`, and on the whole server under the empty name, until the server stops.
pub async fn service(
    services: &[Service],
    mut up: watch::Receiver<Option<Time>>,
    stopping: CancellationToken,
) -> Service {
    let names: Vec<_> = services.iter().map(|service| service.name).chain([""]).collect();
    let mut reporter = HealthReporter::new();
    let server = HealthServer::new(HealthService::from_health_reporter(reporter.clone()));
    let serving = up.borrow_and_update().is_some();
    report(&reporter, &names, serving).await;
    tokio::spawn(async move {
        while let Some(Ok(())) = stopping.run_until_cancelled(up.changed()).await {
            let serving = up.borrow_and_update().is_some();
            report(&reporter, &names, serving).await;
        }
        report(&reporter, &names, false).await;
        // Clearing a name ends its watchers, who would otherwise hold up stopping.
        for name in &names {
            reporter.clear_service_status(name).await;
        }
        report(&reporter, &names, false).await;
    });
    let watch = Method { streams_responses: true, ..Method::unary("Watch", Scope::Public) };
    let methods = vec![Method::unary("Check", Scope::Public), watch];
    Service::new(server.max_decoding_message_size(SMALL_REQUEST_BYTES), methods)
}

async fn report(reporter: &HealthReporter, names: &[&str], serving: bool) {
    let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for name in names {
        reporter.set_service_status(name, status).await;
    }
}
