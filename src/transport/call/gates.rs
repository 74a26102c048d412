//! What all calls are checked against: the authenticator, and a budget for each limit.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::common::budget::{Budget, Limit};
use crate::common::metrics::Metrics;
use crate::engine::Shared;
use crate::transport::auth::Authenticator;

const CALLS: Limit = Limit { name: "calls", message: "too many calls are under way" };
const STREAMS: Limit = Limit { name: "streams", message: "too many streams are open" };
const HEALTH_CHECKS: Limit =
    Limit { name: "health_checks", message: "too many health checks are under way" };
const LARGE_REQUESTS: Limit =
    Limit { name: "large_requests", message: "too many large requests are under way" };
const LARGE_ANSWERS: Limit =
    Limit { name: "large_answers", message: "too many large answers are under way" };

const MAX_HEALTH_CHECKS: usize = 1_024;
/// An answer up to this size is covered by the limits on calls and streams.
pub const LARGE_BYTES: usize = 8 << 10;
/// The budgets for large requests and for large answers. Each is copied a few times on its way.
/// While one guest sends the longest message, another still can.
const LARGE_REQUESTS_BYTES: usize = 48 << 20;
const LARGE_ANSWERS_BYTES: usize = 48 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub calls: usize,
    pub streams: usize,
}

pub struct Gates {
    pub authenticator: Authenticator,
    pub(super) calls: Budget,
    pub(super) streams: Budget,
    pub(super) health_checks: Budget,
    pub large_requests: Budget,
    pub large_answers: Budget,
    pub metrics: Arc<Metrics>,
    pub(super) shared: Arc<Shared>,
    pub stopping: CancellationToken,
}

impl Gates {
    pub fn new(
        shared: &Arc<Shared>,
        authenticator: Authenticator,
        limits: Limits,
        stopping: CancellationToken,
    ) -> Self {
        Self {
            authenticator,
            calls: shared.budget(&CALLS, limits.calls),
            streams: shared.budget(&STREAMS, limits.streams),
            health_checks: shared.budget(&HEALTH_CHECKS, MAX_HEALTH_CHECKS),
            large_requests: shared.budget(&LARGE_REQUESTS, LARGE_REQUESTS_BYTES),
            large_answers: shared.budget(&LARGE_ANSWERS, LARGE_ANSWERS_BYTES),
            metrics: Arc::clone(&shared.metrics),
            shared: Arc::clone(shared),
            stopping,
        }
    }
}
