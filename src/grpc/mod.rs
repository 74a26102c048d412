//! The gRPC services: what a call must pass before its handler, and the handlers.

mod access;
mod arcade_service;
mod budget;
mod forward;
mod game_service;
mod handlers;
mod health;
mod intake;
pub mod list_limits;
mod methods;
mod outflow;
mod rates;
mod status;
mod tokens;

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use http::{Request, Response};
use http_body_util::Full;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tower::ServiceExt;
use tower::util::BoxCloneSyncService;

pub use self::access::Access;
use self::access::Peer;
pub use self::budget::{Budget, Taken};
use self::forward::Forwarder;
use self::handlers::Handlers;
use self::intake::{MAX_REQUEST_BYTES, SMALL_REQUEST_BYTES};
use self::methods::{Method, Service};
use self::outflow::{Outflow, Tally};
use crate::engine::{Engine, Error};
use crate::metrics::{MethodLabel, Metrics};
use crate::v1;
use crate::v1::arcade_service_server::ArcadeServiceServer;
use crate::v1::game_service_server::GameServiceServer;

/// The room for large requests, and for large answers. Each is copied a few times on its way.
const LARGE_REQUESTS_BYTES: usize = 24 << 20;
const LARGE_ANSWERS_BYTES: usize = 48 << 20;

type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub calls: usize,
    pub streams: usize,
}

pub struct Api {
    game: GameServiceServer<Handlers>,
    arcade: ArcadeServiceServer<Handlers>,
    health: Boxed,
    reflection: Boxed,
    reflection_alpha: Boxed,
    calls: Arc<Budget>,
    streams: Arc<Budget>,
    large_requests: Arc<Budget>,
    large_answers: Arc<Budget>,
    forwarder: Option<Forwarder>,
    metrics: Arc<Metrics>,
}

impl Api {
    pub async fn new(
        engine: Arc<Engine>,
        access: Access,
        limits: Limits,
        in_cluster: bool,
        metrics: Arc<Metrics>,
        stopping: CancellationToken,
    ) -> Result<Self, tonic_reflection::server::Error> {
        let reporter = HealthReporter::new();
        health::follow(reporter.clone(), engine.health(), stopping.clone()).await;
        let health = HealthServer::new(HealthService::from_health_reporter(reporter));
        // Without the last two, grpcurl can neither call health nor print an error's details.
        let descriptors = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(v1::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let handlers = Arc::new(Handlers { engine, access });
        Ok(Self {
            game: GameServiceServer::from_arc(Arc::clone(&handlers))
                .max_decoding_message_size(MAX_REQUEST_BYTES),
            arcade: ArcadeServiceServer::from_arc(handlers)
                .max_decoding_message_size(MAX_REQUEST_BYTES),
            health: Boxed::new(health.max_decoding_message_size(SMALL_REQUEST_BYTES)),
            reflection: Boxed::new(
                descriptors().build_v1()?.max_decoding_message_size(SMALL_REQUEST_BYTES),
            ),
            reflection_alpha: Boxed::new(
                descriptors().build_v1alpha()?.max_decoding_message_size(SMALL_REQUEST_BYTES),
            ),
            calls: Budget::new(limits.calls),
            streams: Budget::new(limits.streams),
            large_requests: Budget::new(LARGE_REQUESTS_BYTES),
            large_answers: Budget::new(LARGE_ANSWERS_BYTES),
            forwarder: in_cluster.then(|| Forwarder::new(stopping, metrics.forwarded.clone())),
            metrics,
        })
    }

    /// Answers one gRPC request that came from `peer`, and leaves it empty. It is lent, not
    /// given, since each async fn on the way would otherwise keep room for two of it.
    pub async fn call(&self, peer: IpAddr, request: &mut Request<Body>) -> Response<Body> {
        let Some(method) = Method::at(request.uri().path()) else {
            return Status::unimplemented("this server has no such method").into_http();
        };
        if method.rated {
            request.extensions_mut().insert(Peer(peer));
        }
        let began = Instant::now();
        let mut tally = Tally::new(Arc::clone(&self.metrics), method.name);
        let (places, too_many) = if method.streams {
            (&self.streams, "too many streams are open")
        } else {
            (&self.calls, "too many calls are under way")
        };
        let place = places.take(1);
        let response = match place {
            Some(_) => self.dispatch(&method, request).await.unwrap_or_else(Status::into_http),
            None => refusal(too_many),
        };
        self.metrics
            .call_duration
            .get_or_create(&MethodLabel { method: method.name })
            .observe(began.elapsed().as_secs_f64());
        let ended = tally.see(response.headers());
        match place.filter(|_| !ended) {
            Some(place) => response.map(|body| {
                Body::new(Outflow::new(body, tally, place, Arc::clone(&self.large_answers)))
            }),
            None => response,
        }
    }

    async fn dispatch(
        &self,
        method: &Method,
        request: &mut Request<Body>,
    ) -> Result<Response<Body>, Status> {
        if matches!(method.service, Service::Reflection | Service::ReflectionAlpha) {
            return Ok(self.handle(method.service, request).await);
        }
        let (message, _room) =
            intake::read(request.body_mut(), method.repeated, &self.large_requests).await?;
        let here = |request: &mut Request<Body>, message| {
            *request.body_mut() = Body::new(Full::new(message));
            self.handle(method.service, request)
        };
        Ok(match self.forwarder.as_ref().filter(|_| method.on_game) {
            // Boxed, so that a server on its own does not carry its state in every call.
            Some(forwarder) => {
                Box::pin(forwarder.answer(request, message, method.streams, here)).await
            }
            None => here(request, message).await,
        })
    }

    fn handle(
        &self,
        service: Service,
        request: &mut Request<Body>,
    ) -> impl Future<Output = Response<Body>> + use<> {
        let request = std::mem::take(request);
        // Every one of these is always ready.
        let answering = match service {
            Service::Game => tower::Service::call(&mut self.game.clone(), request),
            Service::Arcade => tower::Service::call(&mut self.arcade.clone(), request),
            Service::Health => Box::pin(self.health.clone().oneshot(request)),
            Service::Reflection => Box::pin(self.reflection.clone().oneshot(request)),
            Service::ReflectionAlpha => Box::pin(self.reflection_alpha.clone().oneshot(request)),
        };
        async {
            let Ok(response) = answering.await;
            response
        }
    }
}

/// The answer to a call that a limit turns away.
pub fn refusal(limit: &'static str) -> Response<Body> {
    Status::from(Error::LimitReached(limit)).into_http()
}
