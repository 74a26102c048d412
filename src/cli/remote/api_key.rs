//! The API key in the environment, and which servers may be shown it.

use http::Uri;

use crate::common::host::is_loopback;

/// The server's own variable, which may hold several keys.
pub const KEY_VARIABLE: &str = "SNAKEPIT_API_KEY";
pub const SERVER_VARIABLE: &str = "SNAKEPIT_SERVER";

pub fn first() -> Option<String> {
    Some(std::env::var(KEY_VARIABLE).ok()?.split_whitespace().next()?.to_owned())
}

/// The key is for this machine, and for the server that is `named` beside it in the environment.
/// Any other `--server` may be a stranger's, pasted from an invitation. A name under `localhost`
/// does not count, since some systems ask DNS for it.
pub fn may_go_to(url: &str, named: Option<&str>) -> bool {
    Destination::of(url)
        .is_some_and(|to| is_loopback(&to.host) || named.and_then(Destination::of) == Some(to))
}

#[derive(PartialEq, Eq)]
struct Destination {
    tls: bool,
    host: String,
    port: u16,
}

impl Destination {
    fn of(url: &str) -> Option<Self> {
        let url: Uri = url.parse().ok()?;
        let tls = url.scheme_str()? == "https";
        let port = url.port_u16().unwrap_or(if tls { 443 } else { 80 });
        Some(Self { tls, host: url.host()?.to_ascii_lowercase(), port })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_goes_to_loopback_and_to_the_named_server_alone() {
        for (url, gets_it) in [
            ("http://127.0.0.1:50051", true),
            ("https://127.8.0.1", true),
            ("http://[::1]:1", true),
            ("http://[::ffff:127.0.0.1]:1", true),
            ("http://LocalHost:1", true),
            ("https://games.example", true),
            ("HTTPS://Games.Example:443/", true),
            ("http://games.example", false),
            ("http://games.example:443", false),
            ("https://games.example:8443", false),
            ("https://games.example.test", false),
            ("https://games.example@other.example", false),
            ("http://localhost:1@other.example", false),
            ("http://other.example/@localhost", false),
            ("http://localhost.example", false),
            ("http://other.localhost", false),
            ("http://127.0.0.1.example", false),
            ("http://192.0.2.1:50051", false),
            ("not a URL", false),
        ] {
            assert_eq!(may_go_to(url, Some("https://games.example")), gets_it, "{url}");
        }
        for named in [None, Some("http://"), Some("not a URL")] {
            assert!(!may_go_to("https://games.example", named), "{named:?}");
        }
    }
}
