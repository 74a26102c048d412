//! Finds a request's method, reads its message and runs its handler.

use std::pin::pin;
use std::sync::Arc;

use http::{HeaderName, HeaderValue, Request, Response};
use http_body_util::Full;
use tokio::time::timeout_at;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;

use super::response::ResponseBody;
use super::{health, reflection};
use crate::engine::Engine;
use crate::transport::auth::Authenticator;
use crate::transport::call::{
    Arrival, Gates, Limits, MeteredMethod, Method, OpenCall, Route, Service,
};
use crate::transport::forward::Forwarder;
use crate::transport::http::probes::Readiness;
use crate::transport::net::Client;
use crate::transport::wire::compression::{self, ACCEPT_ENCODING};
use crate::transport::wire::encoding::Encoding;
use crate::transport::wire::request::Allowance;
use crate::transport::wire::{deadline, request, status};

/// Tells nginx to pass each message of a stream on at once.
const PROXY_BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

pub struct Api {
    services: Vec<(Service, Vec<Arc<MeteredMethod>>)>,
    pub gates: Arc<Gates>,
    /// `None` outside a cluster.
    forwarder: Option<Arc<Forwarder>>,
    pub readiness: Readiness,
}

impl Api {
    /// Serves `services`, and health and reflection beside them.
    pub fn new(
        mut services: Vec<Service>,
        engine: &Engine,
        authenticator: Authenticator,
        limits: Limits,
        stopping: CancellationToken,
    ) -> Result<Self, tonic_reflection::server::Error> {
        let shared = &engine.shared;
        let readiness = Readiness { up_since: engine.health(), draining: shared.draining.clone() };
        services.push(health::service(&services, readiness.clone(), stopping.clone()));
        services.extend(reflection::services()?);
        let metered = |service: Service| {
            let meter = |&method| MeteredMethod::new(method, Arc::clone(&shared.metrics));
            let methods = service.methods.iter().map(meter).collect();
            (service, methods)
        };
        let forwarder = || Arc::new(Forwarder::new(stopping.clone(), shared));
        Ok(Self {
            services: services.into_iter().map(metered).collect(),
            forwarder: shared.store.is_shared().then(forwarder),
            gates: Arc::new(Gates::new(shared, authenticator, limits, stopping)),
            readiness,
        })
    }

    /// The policy of the RPC at `path`.
    pub fn method(&self, path: &str) -> Option<&Method> {
        self.find(path).map(|(_, method)| &***method)
    }

    fn find(&self, path: &str) -> Option<(&Service, &Arc<MeteredMethod>)> {
        let (service, method) = path.strip_prefix('/')?.split_once('/')?;
        let (service, methods) = self.services.iter().find(|(known, _)| known.name == service)?;
        Some((service, methods.iter().find(|known| known.name == method)?))
    }

    /// Answers one gRPC request, and leaves it empty. It is lent, not given, since the future of
    /// each async fn on the way would otherwise hold two copies of it.
    pub async fn call(
        &self,
        client: &Client,
        request: &mut Request<Body>,
        encoding: Encoding,
    ) -> Response<Body> {
        let path = request.uri().path();
        let Some((service, method)) = self.find(path) else {
            let problem = format!("this server has no method {}", status::clipped(path));
            return Status::unimplemented(problem).into_http();
        };
        let mut call =
            match OpenCall::begin(&self.gates, method, Arrival::Plain { request, client }) {
                Ok(call) => call,
                Err(refusal) => return refusal.into_http(),
            };
        let compresses =
            method.may_compress() && compression::accepts_gzip(request.headers(), &ACCEPT_ENCODING);
        let answered = {
            let deadline = call.deadline;
            let dispatching = pin!(self.dispatch(service, method, &mut call, request, encoding));
            match deadline {
                None => dispatching.await,
                Some(at) => {
                    timeout_at(at, dispatching).await.unwrap_or_else(|_| Err(deadline::exceeded()))
                }
            }
        };
        let mut response = answered.unwrap_or_else(Status::into_http);
        if let Some(code) = status::code_in(response.headers()) {
            call.end(code, status::cause(&response));
            return response;
        }
        call.answered();
        if call.streams() {
            response.headers_mut().insert(PROXY_BUFFERING, HeaderValue::from_static("no"));
        }
        let response =
            response.map(|body| Body::new(ResponseBody::new(call, encoding.responses(body))));
        if compresses { compression::each_message(response) } else { response }
    }

    /// Reads the request, and has it answered here or by its game's owner.
    async fn dispatch(
        &self,
        service: &Service,
        method: &Method,
        call: &mut OpenCall,
        request: &mut Request<Body>,
        encoding: Encoding,
    ) -> Result<Response<Body>, Status> {
        let encoding = encoding.compressed_as(request.headers_mut())?;
        let (account, budget) = (call.account(), &self.gates.large_requests);
        if method.streams_requests {
            request.extensions_mut().insert(call.admit(0)?);
            // A multiplexed stream forwards its calls one by one.
            if let Some(forwarder) = &self.forwarder {
                request.extensions_mut().insert(Arc::clone(forwarder));
            }
            if !encoding.is_plain() {
                let body = std::mem::take(request.body_mut());
                *request.body_mut() = encoding.requests(body, budget.clone(), account);
            }
            return Ok(service.handle(request).await);
        }
        let (body, allowance) = (request.body_mut(), Allowance::new(budget, account));
        let (message, _request_permit) = if encoding.is_plain() {
            request::limited(request::collect(body, allowance), method.lists).await?
        } else {
            Box::pin(encoding.read(body, method.lists, method.max_json_bytes, allowance)).await?
        };
        let admitted = call.admit(message.len())?;
        let here = |request: &mut Request<Body>, message| {
            request.extensions_mut().insert(Arc::clone(&admitted));
            *request.body_mut() = Body::new(Full::new(message));
            service.handle(request)
        };
        Ok(match self.forwarder.as_ref().filter(|_| method.route != Route::Here) {
            None => here(request, message).await,
            // Boxed, so that a server on its own does not carry its state in every call.
            Some(forwarder) => Box::pin(forwarder.answer(request, &admitted, message, here)).await,
        })
    }
}
