//! What answers a request on the one port: gRPC, gRPC-Web, Connect, a probe or the page.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::SystemTime;

use http::header::{ACCEPT, ALLOW, CONTENT_TYPE, DATE, ORIGIN};
use http::{HeaderValue, Request, Response, StatusCode, Version};
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::CorsLayer;

use super::admission::Client;
use super::connection::{Endpoint, Responding};
use super::content_type::{self, Protocol};
use super::form::Form;
use super::origins::Origins;
use super::{Api, Method, connect, page, proxies};
use crate::common::budget::Account;

pub struct Router {
    api: Api,
    origins: Origins,
    cors: CorsLayer,
    facts: page::Facts,
}

impl Router {
    pub fn new(api: Api, origins: Origins, facts: page::Facts) -> Self {
        Self { api, cors: origins.cors(), origins, facts }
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
                && method.is_none_or(|method| protocol.carries(method))
                && (protocol != Protocol::Grpc || request.version() == Version::HTTP_2)
        });
        let Some((content_type, protocol)) = served else {
            return Box::pin(std::future::ready(match method {
                None => page::serve(request.method(), request.uri().path(), self.facts),
                Some(method) if is_post => unsupported(method),
                Some(_) => not_a_post(),
            }));
        };
        request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
        match protocol {
            // As a proxy that has translated a page's gRPC-Web sends it.
            Protocol::Grpc => self.answer_grpc(client, request),
            Protocol::GrpcWeb => Box::pin(async move {
                let api = service_fn(move |request| {
                    let answering = Arc::clone(&self).answer_grpc(Arc::clone(&client), request);
                    async move { Ok::<_, Infallible>(answering.await) }
                });
                let Ok(response) = GrpcWebLayer::new().layer(api).oneshot(request).await;
                response
            }),
            Protocol::Connect { streams, json } => Box::pin(async move {
                let call = connect::Call { content_type, streams, json };
                call.answer(&self.api, &client, request).await
            }),
        }
    }

    fn answer_grpc(self: Arc<Self>, client: Arc<Client>, mut request: Request<Body>) -> Responding {
        Box::pin(async move { self.api.call(&client, &mut request, Form::default()).await })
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
        // gRPC-Web passes a call's bytes on as they are, unless it puts them in base 64.
        let copied = request
            .headers()
            .get(ACCEPT)
            .is_some_and(|accept| accept.as_bytes().starts_with(b"application/grpc-web-text"));
        Box::pin(async move {
            let source = self.api.gates.authenticator.source(&request, &client);
            let responding = Arc::clone(&self).answer_browser(client, request);
            let mut response = self.api.meter(source, copied, responding).await;
            // The page sets its clock by this. Over HTTP/2 hyper adds none, which spares gRPC's calls.
            let date = HeaderValue::try_from(httpdate::fmt_http_date(SystemTime::now()));
            response.headers_mut().extend(date.map(|date| (DATE, date)));
            response
        })
    }
}

/// A gRPC-Web client reads no body of such an answer, so the page learns the reason from a header.
fn forbidden(reason: &'static str) -> Response<Body> {
    let mut refusal = page::plain(StatusCode::FORBIDDEN, reason);
    refusal.headers_mut().insert(Status::GRPC_MESSAGE, HeaderValue::from_static(reason));
    refusal
}

fn unsupported(method: &Method) -> Response<Body> {
    let served = content_type::served_for(method);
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
