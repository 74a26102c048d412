//! The checks and limits that a call meets, whether it comes alone or among many on one stream.

use std::sync::Arc;

use http::HeaderValue;
use tokio_util::sync::CancellationToken;

use super::forward::Forwarder;
use super::{Authenticator, Method};
use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::common::metrics::Metrics;
use crate::engine::{Error, Shared};

const CALLS: Limit = Limit { name: "calls", message: "too many calls are under way" };
const STREAMS: Limit = Limit { name: "streams", message: "too many streams are open" };
const LARGE_REQUESTS: Limit =
    Limit { name: "large_requests", message: "too many large requests are under way" };
const LARGE_ANSWERS: Limit =
    Limit { name: "large_answers", message: "too many large answers are under way" };

/// The room for large requests, and for large answers. Each is copied a few times on its way.
const LARGE_REQUESTS_BYTES: usize = 24 << 20;
const LARGE_ANSWERS_BYTES: usize = 48 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub calls: usize,
    pub streams: usize,
}

pub struct Gates {
    pub authenticator: Authenticator,
    calls: Budget,
    streams: Budget,
    pub large_requests: Budget,
    pub large_answers: Budget,
    pub forwarder: Option<Forwarder>,
    pub metrics: Arc<Metrics>,
    pub stopping: CancellationToken,
}

impl Gates {
    pub fn new(
        shared: &Shared,
        authenticator: Authenticator,
        limits: Limits,
        stopping: CancellationToken,
    ) -> Self {
        Self {
            authenticator,
            calls: shared.budget(&CALLS, limits.calls),
            streams: shared.budget(&STREAMS, limits.streams),
            large_requests: shared.budget(&LARGE_REQUESTS, LARGE_REQUESTS_BYTES),
            large_answers: shared.budget(&LARGE_ANSWERS, LARGE_ANSWERS_BYTES),
            forwarder: shared.store.is_shared().then(|| Forwarder::new(stopping.clone(), shared)),
            metrics: Arc::clone(&shared.metrics),
            stopping,
        }
    }

    /// A place among the calls or the streams.
    pub fn admit(&self, method: &Method, account: Account) -> Result<Permit, &'static Limit> {
        if method.streams_responses { &self.streams } else { &self.calls }.take(account, 1)
    }

    /// What tells another server whose share a guest's call counts against.
    pub fn voucher(&self, account: Account) -> Option<HeaderValue> {
        match account {
            Account::Guest(guest) => self.authenticator.guests.voucher(guest),
            Account::Trusted => None,
        }
    }

    /// A change that may have a large answer is refused now or never. A guest sets aside room for
    /// the worst. A trusted caller only needs there to be some, so that it can make many at once.
    pub fn room_for_answer(
        &self,
        method: &Method,
        account: Account,
        request_bytes: usize,
    ) -> Result<Option<Permit>, Error> {
        let bytes = if account == Account::Trusted { 1 } else { request_bytes + method.adds };
        Ok((method.adds > 0).then(|| self.large_answers.take(account, bytes)).transpose()?)
    }
}
