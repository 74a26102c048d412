//! Which pages a browser may call the server from.

use std::net::IpAddr;
use std::time::Duration;

use http::header::{HOST, HeaderName, HeaderValue, ORIGIN};
use http::uri::Authority;
use http::{Method, Request, Uri};
use tower_http::cors::{AllowHeaders, CorsLayer};

pub struct Origins {
    allowed: Vec<HeaderValue>,
    /// An open server trusts loopback, and a site that points its own name at 127.0.0.1 would
    /// pass for the server's own page.
    local_hosts_only: bool,
}

impl Origins {
    /// The error is a line for the operator.
    pub fn new(allowed: &[String], local_hosts_only: bool) -> Result<Self, String> {
        let parse = |text: &String| {
            as_browsers_send(text).ok_or_else(|| {
                format!("--allow-origin {text:?} is not an origin; give a scheme and a host, such as https://example.com")
            })
        };
        Ok(Self { allowed: allowed.iter().map(parse).collect::<Result<_, _>>()?, local_hosts_only })
    }

    /// The error is a sentence for the browser's user.
    pub fn check<B>(&self, request: &Request<B>) -> Result<(), &'static str> {
        let from_header = || Authority::try_from(request.headers().get(HOST)?.as_bytes()).ok();
        let host = request.uri().authority().cloned().or_else(from_header);
        if self.local_hosts_only && !host.as_ref().is_some_and(is_local) {
            return Err(
                "This server answers browsers only as localhost. To use another name, start it with --api-key or --guests.",
            );
        }
        let Some(origin) = request.headers().get(ORIGIN) else { return Ok(()) };
        let own_page = host.is_some()
            && Uri::try_from(origin.as_bytes()).is_ok_and(|origin| {
                origin.scheme().is_some() && origin.authority() == host.as_ref()
            });
        // Behind a proxy that changes the host, only the browser knows. No page can set this header.
        let says_so =
            request.headers().get("sec-fetch-site").is_some_and(|site| site == "same-origin");
        if own_page || says_so || self.allowed.contains(origin) {
            Ok(())
        } else {
            Err("Pages of other sites may not call this server, unless --allow-origin lists them.")
        }
    }

    pub fn cors(&self) -> CorsLayer {
        CorsLayer::new()
            .allow_origin(self.allowed.clone())
            .allow_methods([Method::POST])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers(
                ["grpc-status", "grpc-message", "grpc-status-details-bin", "date"]
                    .map(HeaderName::from_static),
            )
            .max_age(Duration::from_hours(2))
    }
}

/// In lower case, with no default port and no final slash.
fn as_browsers_send(text: &str) -> Option<HeaderValue> {
    let uri: Uri = text.to_ascii_lowercase().parse().ok()?;
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?);
    if uri.path_and_query().is_some_and(|rest| rest != "/")
        || authority.as_str().contains(['*', '@'])
    {
        return None;
    }
    let default_port =
        matches!((scheme, uri.port_u16()), ("http", Some(80)) | ("https", Some(443)));
    format!("{scheme}://{}", if default_port { authority.host() } else { authority.as_str() })
        .try_into()
        .ok()
}

fn is_local(authority: &Authority) -> bool {
    let host = authority.host().to_ascii_lowercase();
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost"
        || host.ends_with(".localhost")
        || address.is_ok_and(|address| address.to_canonical().is_loopback())
}
