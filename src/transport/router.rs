//! What answers a request on the one port: gRPC, gRPC-Web or the page.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;

use http::header::{CONTENT_TYPE, ORIGIN};
use http::{Request, Response, StatusCode, Version};
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt, service_fn};
use tower_http::cors::CorsLayer;

use super::connection::{Client, Endpoint, Responding};
use super::origins::Origins;
use super::page;
use super::{Api, status};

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

    async fn call(
        &self,
        address: IpAddr,
        admitted: bool,
        request: &mut Request<Body>,
    ) -> Response<Body> {
        if admitted {
            self.api.call(address, request).await
        } else {
            status::refusal("too many connections are open")
        }
    }

    async fn answer_browser(
        self: Arc<Self>,
        Client { address, admitted }: Client,
        request: Request<Body>,
    ) -> Response<Body> {
        if let Err(sentence) = self.origins.check(&request) {
            return page::plain(StatusCode::FORBIDDEN, sentence);
        }
        let cors = self.cors.clone();
        let route = service_fn(move |request: Request<Body>| {
            let router = Arc::clone(&self);
            async move {
                if !content_type(&request).starts_with(b"application/grpc-web") {
                    return Ok(page::serve(
                        request.method(),
                        request.uri().path(),
                        router.loopback,
                    ));
                }
                let api = service_fn(move |mut request| {
                    let router = Arc::clone(&router);
                    async move {
                        Ok::<_, Infallible>(router.call(address, admitted, &mut request).await)
                    }
                });
                GrpcWebLayer::new().layer(api).oneshot(request).await
            }
        });
        let Ok(response) = cors.layer(route).oneshot(request).await;
        response
    }
}

impl Endpoint for Router {
    fn respond(self: Arc<Self>, client: Client, mut request: Request<Body>) -> Responding {
        // A browser sends Origin with every POST, so it cannot pass for a gRPC client.
        let native = request.version() == Version::HTTP_2
            && matches!(
                content_type(&request).strip_prefix(b"application/grpc"),
                Some([] | [b'+' | b';', ..])
            )
            && !request.headers().contains_key(ORIGIN);
        if native {
            Box::pin(async move { self.call(client.address, client.admitted, &mut request).await })
        } else {
            Box::pin(self.answer_browser(client, request))
        }
    }
}

fn content_type(request: &Request<Body>) -> &[u8] {
    request.headers().get(CONTENT_TYPE).map_or(b"", |value| value.as_bytes())
}
