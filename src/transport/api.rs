//! What every call must pass on its way to its handler.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use http::{Request, Response};
use http_body_util::Full;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;

use super::budget::Budget;
use super::forward::Forwarder;
use super::response::ResponseBody;
use super::status::refusal;
use super::tally::Tally;
use super::{Authenticator, Method, Service, health, reflection, request};
use crate::common::metrics::{MethodLabel, Metrics};
use crate::engine::Engine;

/// The room for large requests, and for large answers. Each is copied a few times on its way.
const LARGE_REQUESTS_BYTES: usize = 24 << 20;
const LARGE_ANSWERS_BYTES: usize = 48 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub calls: usize,
    pub streams: usize,
}

pub struct Api {
    services: Vec<Service>,
    authenticator: Authenticator,
    calls: Budget,
    streams: Budget,
    large_requests: Budget,
    large_answers: Budget,
    forwarder: Option<Forwarder>,
    metrics: Arc<Metrics>,
}

impl Api {
    /// Serves `services`, and health and reflection beside them.
    pub async fn new(
        mut services: Vec<Service>,
        engine: &Engine,
        authenticator: Authenticator,
        limits: Limits,
        stopping: CancellationToken,
    ) -> Result<Self, tonic_reflection::server::Error> {
        services.push(health::service(&services, engine.health(), stopping.clone()).await);
        services.extend(reflection::services()?);
        let metrics = Arc::clone(&engine.shared.metrics);
        let in_cluster = engine.shared.store.is_shared();
        Ok(Self {
            services,
            authenticator,
            calls: Budget::new(limits.calls),
            streams: Budget::new(limits.streams),
            large_requests: Budget::new(LARGE_REQUESTS_BYTES),
            large_answers: Budget::new(LARGE_ANSWERS_BYTES),
            forwarder: in_cluster.then(|| Forwarder::new(stopping, metrics.forwarded.clone())),
            metrics,
        })
    }

    /// Answers one gRPC request that came `from` an address, and leaves it empty. It is lent, not
    /// given, since each async fn on the way would otherwise keep room for two of it.
    pub async fn call(&self, from: IpAddr, request: &mut Request<Body>) -> Response<Body> {
        let Some((service, method)) = self.find(request.uri().path()) else {
            return Status::unimplemented("this server has no such method").into_http();
        };
        let began = Instant::now();
        let mut tally = Tally::new(Arc::clone(&self.metrics), method.name);
        let (budget, too_many) = if method.streams_responses {
            (&self.streams, "too many streams are open")
        } else {
            (&self.calls, "too many calls are under way")
        };
        let permit = budget.take(1);
        let response = match permit {
            Some(_) => self
                .dispatch(service, method, from, request)
                .await
                .unwrap_or_else(Status::into_http),
            None => refusal(too_many),
        };
        self.metrics
            .call_duration
            .get_or_create(&MethodLabel { method: method.name })
            .observe(began.elapsed().as_secs_f64());
        let ended = tally.see(response.headers());
        match permit.filter(|_| !ended) {
            Some(permit) => response.map(|body| {
                Body::new(ResponseBody::new(body, tally, permit, self.large_answers.clone()))
            }),
            None => response,
        }
    }

    fn find(&self, path: &str) -> Option<(&Service, &Method)> {
        let (service, method) = path.strip_prefix('/')?.split_once('/')?;
        let service = self.services.iter().find(|known| known.name == service)?;
        Some((service, service.methods.iter().find(|known| known.name == method)?))
    }

    async fn dispatch(
        &self,
        service: &Service,
        method: &Method,
        from: IpAddr,
        request: &mut Request<Body>,
    ) -> Result<Response<Body>, Status> {
        if method.streams_requests {
            return Ok(service.handle(request).await);
        }
        let (message, _room) =
            request::read(request.body_mut(), method.lists, &self.large_requests).await?;
        let principal = self.authenticator.authenticate(request.headers());
        self.authenticator.admit(&principal, method.scope, from)?;
        let here = |request: &mut Request<Body>, message| {
            request.extensions_mut().insert(principal);
            *request.body_mut() = Body::new(Full::new(message));
            service.handle(request)
        };
        Ok(match self.forwarder.as_ref().filter(|_| method.scope.is_on_one_game()) {
            // Boxed, so that a server on its own does not carry its state in every call.
            Some(forwarder) => {
                Box::pin(forwarder.answer(request, message, method.streams_responses, here)).await
            }
            None => here(request, message).await,
        })
    }
}
