//! What answers a request on the one port: gRPC, gRPC-Web or the page.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use http::header::{ACCEPT, CONTENT_TYPE, ORIGIN};
use http::{Request, Response, StatusCode, Version};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::CorsLayer;

use super::Api;
use super::admission::Client;
use super::connection::{Endpoint, Responding};
use super::origins::Origins;
use super::page;
use crate::common::budget::Account;

pub struct Router {
    api: Api,
    origins: Origins,
    cors: CorsLayer,
    loopback: bool,
}

impl Router {
    pub fn new(api: Api, origins: Origins, loopback: bool) -> Self {
        Self { api, cors: origins.cors(), origins, loopback }
    }

    async fn answer_browser(
        self: Arc<Self>,
        client: Arc<Client>,
        request: Request<Body>,
    ) -> Response<Body> {
        if let Err(sentence) = self.origins.check(&request) {
            return page::plain(StatusCode::FORBIDDEN, sentence);
        }
        let cors = self.cors.clone();
        let route = service_fn(move |request: Request<Body>| {
            let (router, client) = (Arc::clone(&self), Arc::clone(&client));
            async move {
                if !content_type(&request).starts_with(b"application/grpc-web") {
                    return Ok(page::serve(
                        request.method(),
                        request.uri().path(),
                        router.loopback,
                    ));
                }
                let api = service_fn(move |mut request| {
                    let (router, client) = (Arc::clone(&router), Arc::clone(&client));
                    async move { Ok::<_, Infallible>(router.api.call(&client, &mut request).await) }
                });
                GrpcWebLayer::new().layer(api).oneshot(request).await
            }
        });
        let Ok(response) = cors.layer(route).oneshot(request).await;
        response
    }
}

impl Endpoint for Router {
    fn account_at(&self, address: IpAddr) -> Account {
        self.api.gates.authenticator.account_at(address)
    }

    fn respond(self: Arc<Self>, client: Arc<Client>, mut request: Request<Body>) -> Responding {
        // A browser sends Origin with every POST, so it cannot pass for a gRPC client.
        let native = request.version() == Version::HTTP_2
            && matches!(
                content_type(&request).strip_prefix(b"application/grpc"),
                Some([] | [b'+' | b';', ..])
            )
            && !request.headers().contains_key(ORIGIN);
        if native {
            return Box::pin(async move { self.api.call(&client, &mut request).await });
        }
        // gRPC-Web passes a call's bytes on as they are, unless it puts them in base 64.
        let copied = request
            .headers()
            .get(ACCEPT)
            .is_some_and(|accept| accept.as_bytes().starts_with(b"application/grpc-web-text"));
        if request.version() != Version::HTTP_2 {
            return Box::pin(self.answer_browser(client, request));
        }
        Box::pin(async move {
            let responding = Arc::clone(&self).answer_browser(Arc::clone(&client), request);
            self.api.meter(&client, copied, responding).await
        })
    }
}

fn content_type(request: &Request<Body>) -> &[u8] {
    request.headers().get(CONTENT_TYPE).map_or(b"", |value| value.as_bytes())
}
