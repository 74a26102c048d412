//! What answers a request on the one port: gRPC, gRPC-Web, Connect, a probe or the page.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::SystemTime;

use bytes::Bytes;
use http::header::{ACCEPT, ACCEPT_ENCODING, ALLOW, CONTENT_TYPE, DATE, ORIGIN};
use http::{HeaderValue, Request, Response, StatusCode, Version};
use http_body_util::BodyExt;
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::CorsLayer;

use super::auth::{Origins, Source};
use super::call::{Limits, Method};
use super::http::page;
use super::net::{Client, Endpoint, Responding, proxies};
use super::plain::Api;
use super::wire::compression;
use super::wire::connect::Connect;
use super::wire::content_type::{self, Protocol};
use super::wire::encoding::Encoding;
use super::wire::framing::until_sent;
use crate::common::budget::{Account, Budget, Limit};
use crate::engine::Shared;

const BROWSER_REQUESTS: Limit =
    Limit { name: "browser_requests", message: "too many requests from browsers are under way" };
/// Requests for the page, beside the calls and streams that browsers make.
const MAX_PAGE_REQUESTS: usize = 1_024;

pub struct Router {
    api: Api,
    origins: Origins,
    cors: CorsLayer,
    page_config: page::PageConfig,
    browser_requests: Budget,
}

impl Router {
    pub fn new(
        api: Api,
        origins: Origins,
        page_config: page::PageConfig,
        shared: &Shared,
        limits: Limits,
    ) -> Self {
        let total = limits.calls.saturating_add(limits.streams).saturating_add(MAX_PAGE_REQUESTS);
        let browser_requests = shared.budget(&BROWSER_REQUESTS, total);
        Self { api, cors: origins.cors(), origins, page_config, browser_requests }
    }

    /// Over HTTP/2 a browser can make any number of requests and read no response, so each holds a
    /// permit until all of its response is sent.
    async fn answer_browser_over_http2(
        self: Arc<Self>,
        client: Arc<Client>,
        request: Request<Body>,
    ) -> Response<Body> {
        let gates = Arc::clone(&self.api.gates);
        let Source { account, address, .. } = gates.authenticator.source(&request, &client);
        let Ok(permit) = self.browser_requests.take(account, 1).map(Arc::new) else {
            gates.metrics.refusals.count(&BROWSER_REQUESTS, Some(address));
            let mut refusal = Response::new(Body::empty());
            *refusal.status_mut() = StatusCode::TOO_MANY_REQUESTS;
            return refusal;
        };
        let is_copied = is_answered_in_base64(&request);
        let charge = move |bytes: Bytes| {
            let copy = is_copied.then(|| gates.large_answers.overdraw(account, bytes.len()));
            until_sent(bytes, (Arc::clone(&permit), copy))
        };
        let response = self.answer_browser(client, request).await;
        response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&charge))))
    }

    /// Answers any request that a browser could have sent.
    async fn answer_browser(
        self: Arc<Self>,
        client: Arc<Client>,
        request: Request<Body>,
    ) -> Response<Body> {
        if let Err(reason) = self.check(&request) {
            return forbidden(reason);
        }
        let cors = self.cors.clone();
        let route = service_fn(move |request| {
            let routing = Arc::clone(&self).route(Arc::clone(&client), request);
            async move { Ok::<_, Infallible>(routing.await) }
        });
        let Ok(response) = cors.layer(route).oneshot(request).await;
        response
    }

    fn check(&self, request: &Request<Body>) -> Result<(), &'static str> {
        if !self.api.gates.authenticator.proxies.bar(request) {
            self.origins.check(request)
        } else if self.api.method(request.uri().path()).is_some() {
            // A call is refused later, with an error in its own protocol.
            Ok(())
        } else {
            Err(proxies::BARRED)
        }
    }

    fn route(self: Arc<Self>, client: Arc<Client>, mut request: Request<Body>) -> Responding {
        let (method, is_post) = (self.api.method(request.uri().path()), request.method() == "POST");
        let served = content_type::of(request.headers()).filter(|&(_, protocol)| {
            is_post
                && method.is_none_or(|method| protocol.carries(method.streams_responses))
                && (protocol != Protocol::Grpc || request.version() == Version::HTTP_2)
        });
        let Some((content_type, protocol)) = served else {
            let refusal = match method {
                None => {
                    let config = self.page_config_for(client.address, &request);
                    return Box::pin(page::serve(request.into_parts().0, config));
                }
                Some(method) if is_post => unsupported(method),
                Some(_) => not_a_post(),
            };
            return Box::pin(std::future::ready(refusal));
        };
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        match protocol {
            // As a proxy that has translated a page's gRPC-Web sends it.
            Protocol::Grpc => self.answer_grpc(client, request),
            Protocol::GrpcWeb => {
                let compresses = method
                    .is_some_and(|it| it.may_compress() && !it.streams_responses)
                    && compression::accepts_gzip(request.headers(), &ACCEPT_ENCODING)
                    && !is_answered_in_base64(&request);
                let api = service_fn(move |request| {
                    let answering = Arc::clone(&self).answer_grpc(Arc::clone(&client), request);
                    async move { Ok::<_, Infallible>(answering.await) }
                });
                Box::pin(async move {
                    let Ok(response) = GrpcWebLayer::new().layer(api).oneshot(request).await;
                    if !compresses {
                        return response;
                    }
                    compression::whole_body(response).await.unwrap_or_else(Status::into_http)
                })
            }
            Protocol::Connect { streams, json } => Box::pin(async move {
                let connect = Connect { content_type, streams, json };
                let response = match connect.to_grpc(&mut request) {
                    Ok(encoding) => self.api.call(&client, &mut request, encoding).await,
                    Err(refusal) => refusal.into_http(),
                };
                connect.response(response).await
            }),
        }
    }

    /// The server's private address is told only to a browser on its own machine. The host counts
    /// too, since a tunnel adds no header, and any site can point its name at 127.0.0.1.
    fn page_config_for(&self, peer: IpAddr, request: &Request<Body>) -> page::PageConfig {
        let is_local = peer.to_canonical().is_loopback()
            && self.api.gates.authenticator.proxies.is_direct(peer, request)
            && Origins::names_localhost(request);
        let lan = self.page_config.lan.filter(|_| is_local);
        page::PageConfig { lan, ..self.page_config }
    }

    fn answer_grpc(self: Arc<Self>, client: Arc<Client>, mut request: Request<Body>) -> Responding {
        Box::pin(async move { self.api.call(&client, &mut request, Encoding::default()).await })
    }
}

impl Endpoint for Router {
    fn account_at(&self, address: IpAddr) -> Account {
        self.api.gates.authenticator.account_of_peer(address)
    }

    fn respond(self: Arc<Self>, client: Arc<Client>, request: Request<Body>) -> Responding {
        // Whatever the load, and by whatever name the server is called.
        if let Some(answer) = self.api.readiness.answer(&request) {
            return Box::pin(std::future::ready(answer));
        }
        if request.version() != Version::HTTP_2 {
            return Box::pin(self.answer_browser(client, request));
        }
        // A browser sends Origin with every POST, so it cannot pass for a gRPC client.
        if content_type::is_grpc(request.headers()) && !request.headers().contains_key(ORIGIN) {
            return self.answer_grpc(client, request);
        }
        Box::pin(async move {
            let mut response = self.answer_browser_over_http2(client, request).await;
            // The page sets its clock by this. Nothing else adds it over HTTP/2, since gRPC has no use for it.
            let date = HeaderValue::try_from(httpdate::fmt_http_date(SystemTime::now()));
            response.headers_mut().extend(date.map(|date| (DATE, date)));
            response
        })
    }
}

/// gRPC-Web copies such an answer, which drops the permit that came with its bytes.
fn is_answered_in_base64(request: &Request<Body>) -> bool {
    (request.headers().get(ACCEPT))
        .is_some_and(|accept| accept.as_bytes().starts_with(b"application/grpc-web-text"))
}

/// A gRPC-Web client reads no body of such an answer, so the page learns the reason from a header.
fn forbidden(reason: &'static str) -> Response<Body> {
    let mut refusal = page::plain(StatusCode::FORBIDDEN, reason);
    refusal.headers_mut().insert(Status::GRPC_MESSAGE, HeaderValue::from_static(reason));
    refusal
}

fn unsupported(method: &Method) -> Response<Body> {
    let served = content_type::served_for(method.streams_responses);
    let sentence =
        format!("{} takes these content types: {served}. gRPC needs HTTP/2.", method.name);
    let mut refusal = page::plain(StatusCode::UNSUPPORTED_MEDIA_TYPE, &sentence);
    if let Ok(served) = HeaderValue::try_from(served) {
        refusal.headers_mut().insert("accept-post", served);
    }
    refusal
}

fn not_a_post() -> Response<Body> {
    let mut refusal = page::plain(StatusCode::METHOD_NOT_ALLOWED, "Only POST works here.");
    refusal.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
    refusal
}
