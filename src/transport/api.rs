//! What every call must pass on its way to its handler.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::{HeaderName, HeaderValue, Request, Response, StatusCode, Version};
use http_body_util::{BodyExt, Full};
use tokio::time::{sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;

use super::admission::Client;
use super::credentials::Source;
use super::form::Form;
use super::gates::{Gates, Limits};
use super::multiplex::Opening;
use super::place::Place;
use super::policy::Admitted;
use super::response::{ResponseBody, until_sent};
use super::tally::{Meter, Tally};
use super::{
    Authenticator, Method, Principal, Readiness, Route, Scope, Service, Staging, deadline, health,
    reflection, request, status,
};
use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::engine::{Engine, Error};

const HEALTH_CHECKS: Limit =
    Limit { name: "health_checks", message: "too many health checks are under way" };
const BROWSER_REQUESTS: Limit =
    Limit { name: "browser_requests", message: "too many requests from browsers are under way" };

/// Tells nginx to pass each message of a stream on at once.
const PROXY_BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

/// Requests for the page, beside the calls and streams that browsers make.
const MAX_PAGE_REQUESTS: usize = 1_024;
const MAX_HEALTH_CHECKS: usize = 1_024;

pub struct Api {
    /// Each with a meter for each of its methods.
    services: Vec<(Service, Vec<Arc<Meter>>)>,
    pub(super) gates: Arc<Gates>,
    pub readiness: Readiness,
    staging: Staging,
    health_checks: Budget,
    browser_requests: Budget,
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
            let meter = |method: &Method| Meter::new(Arc::clone(&shared.metrics), method.name);
            let meters = service.methods.iter().map(meter).collect();
            (service, meters)
        };
        let gates = Arc::new(Gates::new(shared, authenticator, limits, stopping));
        Ok(Self {
            services: services.into_iter().map(metered).collect(),
            readiness,
            staging: Staging::plain(gates.large_answers.clone()),
            health_checks: shared.budget(&HEALTH_CHECKS, MAX_HEALTH_CHECKS),
            browser_requests: shared.budget(
                &BROWSER_REQUESTS,
                limits.calls.saturating_add(limits.streams).saturating_add(MAX_PAGE_REQUESTS),
            ),
            gates,
        })
    }

    /// Answers one gRPC request, and leaves it empty. It is lent, not given, since each async fn
    /// on the way would otherwise keep room for two of it.
    pub async fn call(
        &self,
        client: &Client,
        request: &mut Request<Body>,
        form: Form,
    ) -> Response<Body> {
        let Some((service, method, meter)) = self.find(request.uri().path()) else {
            return Status::unimplemented("this server has no such method").into_http();
        };
        let (began, deadline) = (Instant::now(), deadline::of(request.headers()));
        let mut tally = Tally::new(Arc::clone(meter));
        let source = self.gates.authenticator.source(request, client);
        let principal = self.gates.authenticator.authenticate(request.headers(), source);
        let account = principal.account;

        if method.scope == Scope::Multiplex {
            let (gates, principal) = (Arc::clone(&self.gates), principal.clone());
            request.extensions_mut().insert(Opening { gates, principal, source });
        }
        let withdrawal = method.streams_responses.then(|| principal.withdrawal().map(Box::pin));
        let place =
            self.admit(client, source, request.version(), &principal, method).map(Place::new);
        let answered = match &place {
            &Err(limit) => Err(Error::from(limit).into()),
            Ok(place) => {
                let admitted =
                    Admitted { principal, place: place.clone(), staging: self.staging.clone() };
                let dispatching = pin!(self.dispatch(service, method, admitted, request, form));
                match deadline {
                    None => dispatching.await,
                    Some(at) => timeout_at(at, dispatching)
                        .await
                        .unwrap_or_else(|_| Err(deadline::exceeded())),
                }
            }
        };
        let mut response = answered.unwrap_or_else(Status::into_http);
        tally.answered(began.elapsed());

        let ended = tally.see(response.headers());
        let Some(place) = place.ok().filter(|_| !ended) else {
            if let Some(Error::LimitReached(limit)) = status::cause(&response) {
                tally.refused(limit, source.address);
            }
            return response;
        };
        if method.streams_responses {
            response.headers_mut().insert(PROXY_BUFFERING, HeaderValue::from_static("no"));
        }
        let deadline = deadline.filter(|_| method.streams_responses);
        response.map(|body| {
            Body::new(ResponseBody {
                body: form.responses(body),
                tally,
                place,
                large_answers: self.gates.large_answers.clone(),
                account,
                address: source.address,
                owed: method.scope.changes_a_game(),
                deadline: deadline.map(|at| Box::pin(sleep_until(at))),
                withdrawal: withdrawal.flatten(),
            })
        })
    }

    /// Holds a browser's request to a place until all of its response is sent, since over HTTP/2
    /// a client can ask for any number and read none. A response that is `copied` on its way has
    /// left its room behind, and takes it again.
    pub async fn meter(
        &self,
        Source { account, address, .. }: Source,
        copied: bool,
        responding: impl Future<Output = Response<Body>>,
    ) -> Response<Body> {
        let large_answers = self.gates.large_answers.clone();
        let Ok(permit) = self.browser_requests.take(account, 1).map(Arc::new) else {
            self.gates.metrics.refusals.count(&BROWSER_REQUESTS, Some(address));
            let mut refusal = Response::new(Body::empty());
            *refusal.status_mut() = StatusCode::TOO_MANY_REQUESTS;
            return refusal;
        };
        let charge = move |bytes: Bytes| {
            let room = copied.then(|| large_answers.overdraw(account, bytes.len()));
            until_sent(bytes, (Arc::clone(&permit), room))
        };
        responding.await.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&charge))))
    }

    /// The policy of the RPC at `path`.
    pub fn method(&self, path: &str) -> Option<&Method> {
        self.find(path).map(|(_, method, _)| method)
    }

    fn find(&self, path: &str) -> Option<(&Service, &Method, &Arc<Meter>)> {
        let (service, method) = path.strip_prefix('/')?.split_once('/')?;
        let (service, meters) = self.services.iter().find(|(known, _)| known.name == service)?;
        let (method, meter) =
            service.methods.iter().zip(meters).find(|(known, _)| known.name == method)?;
        Some((service, method, meter))
    }

    /// The call's place, on a connection that has one too. A health check needs neither.
    fn admit(
        &self,
        client: &Client,
        source: Source,
        version: Version,
        principal: &Principal,
        method: &Method,
    ) -> Result<Permit, &'static Limit> {
        if method.scope == Scope::HealthCheck {
            return self.health_checks.take(principal.account, 1);
        }
        if source.proxied && version < Version::HTTP_2 {
            client.lend(principal.account)?;
        } else {
            let is_shared = source.vouched || source.proxied;
            client.admit(if is_shared { Account::Trusted } else { principal.account })?;
        }
        self.gates.admit(method, principal.account)
    }

    async fn dispatch(
        &self,
        service: &Service,
        method: &Method,
        admitted: Admitted,
        request: &mut Request<Body>,
        form: Form,
    ) -> Result<Response<Body>, Status> {
        let form = form.compressed_as(request.headers_mut())?;
        let (account, room) = (admitted.principal.account, &self.gates.large_requests);
        if method.streams_requests {
            self.gates.authenticator.authorize(&admitted.principal, method.scope)?;
            if !form.is_plain() {
                let body = std::mem::take(request.body_mut());
                *request.body_mut() = form.requests(body, room.clone(), account);
            }
            return Ok(service.handle(request).await);
        }
        let (message, _request_room) = if form.is_plain() {
            request::limited(request::collect(request.body_mut(), room, account), method.lists)
                .await?
        } else {
            Box::pin(form.read(request.body_mut(), method.lists, room, account)).await?
        };
        self.gates.authenticator.authorize(&admitted.principal, method.scope)?;
        let _answer_room = self.gates.room_for_answer(method, account, message.len())?;
        let here = |request: &mut Request<Body>, admitted, message| {
            request.extensions_mut().insert::<Admitted>(admitted);
            *request.body_mut() = Body::new(Full::new(message));
            service.handle(request)
        };
        let Some(forwarder) = self.gates.forwarder.as_ref().filter(|_| method.route != Route::Here)
        else {
            return Ok(here(request, admitted, message).await);
        };
        let voucher = || self.gates.voucher(account);
        // Boxed, so that a server on its own does not carry its state in every call.
        Ok(Box::pin(forwarder.answer(request, method, admitted, message, voucher, here)).await)
    }
}
