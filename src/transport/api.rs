//! What every call must pass on its way to its handler.

use std::pin::pin;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use tokio::time::{sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;

use super::admission::Client;
use super::forward::Forwarder;
use super::place::Place;
use super::policy::Admitted;
use super::response::{ResponseBody, until_sent};
use super::tally::{Meter, Tally};
use super::{
    Authenticator, Method, Principal, Route, Scope, Service, deadline, health, reflection, request,
    status,
};
use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::common::metrics::Metrics;
use crate::engine::{Engine, Error};

const CALLS: Limit = Limit { name: "calls", message: "too many calls are under way" };
const STREAMS: Limit = Limit { name: "streams", message: "too many streams are open" };
const HEALTH_CHECKS: Limit =
    Limit { name: "health_checks", message: "too many health checks are under way" };
const BROWSER_REQUESTS: Limit =
    Limit { name: "browser_requests", message: "too many requests from browsers are under way" };
const LARGE_REQUESTS: Limit =
    Limit { name: "large_requests", message: "too many large requests are under way" };
const LARGE_ANSWERS: Limit =
    Limit { name: "large_answers", message: "too many large answers are under way" };

/// Requests for the page, beside the calls and streams that browsers make.
const MAX_PAGE_REQUESTS: usize = 1_024;
const MAX_HEALTH_CHECKS: usize = 1_024;
/// The room for large requests, and for large answers. Each is copied a few times on its way.
const LARGE_REQUESTS_BYTES: usize = 24 << 20;
const LARGE_ANSWERS_BYTES: usize = 48 << 20;

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    pub calls: usize,
    pub streams: usize,
}

pub struct Api {
    /// Each with a meter for each of its methods.
    services: Vec<(Service, Vec<Arc<Meter>>)>,
    pub(super) authenticator: Authenticator,
    calls: Budget,
    streams: Budget,
    health_checks: Budget,
    browser_requests: Budget,
    large_requests: Budget,
    large_answers: Budget,
    forwarder: Option<Forwarder>,
    metrics: Arc<Metrics>,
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
        services.push(health::service(&services, engine.health(), stopping.clone()));
        services.extend(reflection::services()?);
        let shared = &engine.shared;
        let metered = |service: Service| {
            let meter = |method: &Method| Meter::new(Arc::clone(&shared.metrics), method.name);
            let meters = service.methods.iter().map(meter).collect();
            (service, meters)
        };
        Ok(Self {
            services: services.into_iter().map(metered).collect(),
            authenticator,
            calls: shared.budget(&CALLS, limits.calls),
            streams: shared.budget(&STREAMS, limits.streams),
            health_checks: shared.budget(&HEALTH_CHECKS, MAX_HEALTH_CHECKS),
            browser_requests: shared.budget(
                &BROWSER_REQUESTS,
                limits.calls.saturating_add(limits.streams).saturating_add(MAX_PAGE_REQUESTS),
            ),
            large_requests: shared.budget(&LARGE_REQUESTS, LARGE_REQUESTS_BYTES),
            large_answers: shared.budget(&LARGE_ANSWERS, LARGE_ANSWERS_BYTES),
            forwarder: shared.store.is_shared().then(|| Forwarder::new(stopping, shared)),
            metrics: Arc::clone(&shared.metrics),
        })
    }

    /// Answers one gRPC request, and leaves it empty. It is lent, not given, since each async fn
    /// on the way would otherwise keep room for two of it.
    pub async fn call(&self, client: &Client, request: &mut Request<Body>) -> Response<Body> {
        let Some((service, method, meter)) = self.find(request.uri().path()) else {
            return Status::unimplemented("this server has no such method").into_http();
        };
        let (began, deadline) = (Instant::now(), deadline::of(request.headers()));
        let mut tally = Tally::new(Arc::clone(meter));
        let principal = self.authenticator.authenticate(request.headers(), client);
        let account = principal.account;

        let place = self.admit(client, &principal, method).map(Place::new);
        let answered = match &place {
            &Err(limit) => Err(Error::from(limit).into()),
            Ok(place) => {
                let admitted = Admitted { principal, place: place.clone() };
                let dispatching = pin!(self.dispatch(service, method, admitted, request));
                match deadline {
                    None => dispatching.await,
                    Some(at) => timeout_at(at, dispatching)
                        .await
                        .unwrap_or_else(|_| Err(deadline::exceeded())),
                }
            }
        };
        let response = answered.unwrap_or_else(Status::into_http);
        tally.answered(began.elapsed());

        let ended = tally.see(response.headers());
        let Some(place) = place.ok().filter(|_| !ended) else {
            if let Some(Error::LimitReached(limit)) = status::cause(&response) {
                tally.refused(limit, client.address);
            }
            return response;
        };
        let deadline = deadline.filter(|_| method.streams_responses);
        response.map(|body| {
            Body::new(ResponseBody {
                body,
                tally,
                place,
                large_answers: self.large_answers.clone(),
                account,
                address: client.address,
                owed: method.scope.changes_a_game(),
                deadline: deadline.map(|at| Box::pin(sleep_until(at))),
            })
        })
    }

    /// Holds a browser's request to a place until all of its response is sent, since over HTTP/2
    /// a client can ask for any number and read none. A response that is `copied` on its way has
    /// left its room behind, and takes it again.
    pub async fn meter(
        &self,
        client: &Client,
        copied: bool,
        responding: impl Future<Output = Response<Body>>,
    ) -> Response<Body> {
        let (large_answers, account) = (self.large_answers.clone(), client.account);
        let Ok(permit) = self.browser_requests.take(account, 1).map(Arc::new) else {
            self.metrics.refusals.count(&BROWSER_REQUESTS, Some(client.address));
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
        principal: &Principal,
        method: &Method,
    ) -> Result<Permit, &'static Limit> {
        if method.scope == Scope::HealthCheck {
            return self.health_checks.take(principal.account, 1);
        }
        client.admit(if principal.vouched { Account::Trusted } else { principal.account })?;
        let budget = if method.streams_responses { &self.streams } else { &self.calls };
        budget.take(principal.account, 1)
    }

    async fn dispatch(
        &self,
        service: &Service,
        method: &Method,
        admitted: Admitted,
        request: &mut Request<Body>,
    ) -> Result<Response<Body>, Status> {
        if method.streams_requests {
            return Ok(service.handle(request).await);
        }
        let account = admitted.principal.account;
        let (message, _request_room) =
            request::read(request.body_mut(), method.lists, &self.large_requests, account).await?;
        self.authenticator.authorize(&admitted.principal, method.scope)?;
        let _answer_room = self.room_for_answer(method, account, message.len())?;
        let here = |request: &mut Request<Body>, admitted, message| {
            request.extensions_mut().insert::<Admitted>(admitted);
            *request.body_mut() = Body::new(Full::new(message));
            service.handle(request)
        };
        let Some(forwarder) = self.forwarder.as_ref().filter(|_| method.route != Route::Here)
        else {
            return Ok(here(request, admitted, message).await);
        };
        let voucher = || match account {
            Account::Guest(guest) => self.authenticator.guests.voucher(guest),
            Account::Trusted => None,
        };
        // Boxed, so that a server on its own does not carry its state in every call.
        Ok(Box::pin(forwarder.answer(request, method, admitted, message, voucher, here)).await)
    }

    /// A change that may have a large answer is refused now or never. A guest sets aside room for
    /// the worst. A trusted caller only needs there to be some, so that it can make many at once.
    fn room_for_answer(
        &self,
        method: &Method,
        account: Account,
        request_bytes: usize,
    ) -> Result<Option<Permit>, Error> {
        let bytes = if account == Account::Trusted { 1 } else { request_bytes + method.adds };
        Ok((method.adds > 0).then(|| self.large_answers.take(account, bytes)).transpose()?)
    }
}
