//! The host in a URL.

use std::net::IpAddr;

/// Whether it is `localhost` or a loopback address. `host` is in lower case.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.to_canonical().is_loopback())
}
