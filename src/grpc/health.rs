//! The standard health service, following the store.

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use crate::v1::{arcade_service_server, game_service_server};

/// The empty name stands for the whole server.
const SERVICES: [&str; 3] =
    ["", game_service_server::SERVICE_NAME, arcade_service_server::SERVICE_NAME];

/// Reports the present state before it returns, and each change until the server stops.
pub async fn follow<T: Send + Sync + 'static>(
    mut reporter: HealthReporter,
    mut up: watch::Receiver<Option<T>>,
    stopping: CancellationToken,
) {
    let serving = up.borrow_and_update().is_some();
    report(&reporter, serving).await;
    tokio::spawn(async move {
        while let Some(Ok(())) = stopping.run_until_cancelled(up.changed()).await {
            let serving = up.borrow_and_update().is_some();
            report(&reporter, serving).await;
        }
        report(&reporter, false).await;
        // Clearing a name ends its watchers, who would otherwise hold up stopping.
        for service in SERVICES {
            reporter.clear_service_status(service).await;
        }
        report(&reporter, false).await;
    });
}

async fn report(reporter: &HealthReporter, serving: bool) {
    let status = if serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for service in SERVICES {
        reporter.set_service_status(service, status).await;
    }
}
