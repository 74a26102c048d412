//! The web page, embedded in the binary.

use std::borrow::Cow;
use std::collections::HashMap;

use bytes::Bytes;
use http::header::{self, HeaderValue};
use http::request::Parts;
use http::{Method, Response, StatusCode};
use http_body_util::Full;
use tokio::sync::OnceCell;
use tonic::body::Body;

use crate::common::task;
use crate::transport::net::Lan;
use crate::transport::wire::compression;
use crate::transport::wire::compression::gzip::{self, Level};

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; \
                      connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const INDEX: &str = "index.html";

/// What the page is told of its server, in place of marks in its index.
#[derive(Clone, Copy)]
pub struct PageConfig {
    /// No phone could reach the server.
    pub loopback: bool,
    /// It takes a key or a user token to create a game or to ask for a match.
    pub needs_key: bool,
    /// Where phones can reach it, if the page may know.
    pub lan: Option<Lan>,
}

impl PageConfig {
    fn lan_url(&self) -> Option<String> {
        self.lan?.urls().into_iter().next()
    }
}

#[derive(rust_embed::Embed)]
#[folder = "clients/web/dist"]
struct Files;

/// The file as gzip, if that is worth sending. All are compressed together, at the first request.
async fn gzipped(name: &str) -> Option<Bytes> {
    static ALL: OnceCell<HashMap<Cow<str>, Bytes>> = OnceCell::const_new();
    let compress = |name: Cow<'static, str>| {
        let compressed = gzip::compress(&Files::get(&name)?.data, Level::Best)?;
        Some((name, compressed.into()))
    };
    // The index is filled in for each request.
    let all = move || Files::iter().filter(|name| name != INDEX).filter_map(compress).collect();
    ALL.get_or_try_init(|| task::blocking(all)).await.ok()?.get(name).cloned()
}

pub async fn serve(request: Parts, config: PageConfig) -> Response<Body> {
    let (method, path) = (&request.method, request.uri.path());
    let name = if path == "/" { INDEX } else { path.strip_prefix('/').unwrap_or(path) };
    let Some(file) = Files::get(name) else {
        return plain(StatusCode::NOT_FOUND, "Not found. The page is at /");
    };
    if method != Method::GET && method != Method::HEAD {
        let mut refusal = plain(StatusCode::METHOD_NOT_ALLOWED, "Only GET and HEAD work here.");
        refusal.headers_mut().insert(header::ALLOW, HeaderValue::from_static("GET, HEAD"));
        return refusal;
    }
    let bytes = match file.data {
        data if name == INDEX => String::from_utf8_lossy(&data)
            .replace("__SNAKEPIT_REACH__", if config.loopback { "loopback" } else { "network" })
            .replace("__SNAKEPIT_ADMITS__", if config.needs_key { "keys" } else { "anybody" })
            .replace("__SNAKEPIT_LAN__", &config.lan_url().unwrap_or_default())
            .into(),
        Cow::Borrowed(data) => Bytes::from_static(data),
        Cow::Owned(data) => data.into(),
    };
    let accepts_gzip = compression::accepts_gzip(&request.headers, &header::ACCEPT_ENCODING);
    let compressed = if accepts_gzip { gzipped(name).await } else { None };
    let encoding = compressed.is_some().then_some((header::CONTENT_ENCODING, compression::GZIP));
    let bytes = compressed.unwrap_or(bytes);
    let length = bytes.len();
    let mut response = respond(
        StatusCode::OK,
        file.metadata.mimetype(),
        if method == Method::HEAD { Bytes::new() } else { bytes },
    );
    // The names under assets/ carry a hash of their contents.
    let cache = if name.starts_with("assets/") {
        "public, max-age=31536000, immutable"
    } else {
        "no-cache"
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(cache));
    headers.insert(header::CONTENT_LENGTH, length.into());
    headers.insert(header::VARY, header::ACCEPT_ENCODING.into());
    headers.extend(encoding);
    response
}

pub fn plain(status: StatusCode, sentence: &str) -> Response<Body> {
    respond(status, "text/plain", format!("{sentence}\n").into())
}

pub fn respond(status: StatusCode, media_type: &str, bytes: Bytes) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(bytes)));
    *response.status_mut() = status;
    let charset = if media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    let headers = response.headers_mut();
    headers.extend(
        HeaderValue::try_from(format!("{media_type}{charset}"))
            .map(|value| (header::CONTENT_TYPE, value)),
    );
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    response
}
