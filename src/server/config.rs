//! How a server is set up, and why one may fail to start.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use http::Uri;
use http::uri::Authority;

const LEASES: RangeInclusive<Duration> = Duration::from_secs(2)..=Duration::from_mins(10);

/// Where a server keeps its games.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// A SQLite database in this folder, which is made if need be.
    Sqlite(PathBuf),
    /// Nothing survives the process.
    Memory,
    /// The PostgreSQL database at this `postgres://` URL, which other servers may share.
    Postgres(String),
}

/// A server's settings. Each is a flag of `snakepit serve`, and has the same default.
#[derive(Clone)]
#[non_exhaustive]
pub struct Config {
    /// Port 0 picks a free one.
    pub listen: SocketAddr,
    pub storage: Storage,
    /// Deletes a game this long after its last record.
    pub retain: Option<Duration>,
    /// Any one of these admits a caller to everything.
    pub api_keys: Vec<String>,
    /// A file with more such keys, one on each line. It is read again when it changes.
    pub api_key_file: Option<PathBuf>,
    /// Lets anyone create games, which then require tokens.
    pub guests: bool,
    /// With neither a key nor guests, trusts callers from beyond this machine too, as through a proxy.
    pub insecure: bool,
    /// Other sites whose pages may call the server, such as `https://example.com`.
    pub allow_origins: Vec<String>,
    /// The addresses or networks, such as `10.0.0.0/8`, whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<String>,
    /// The PEM files of a certificate chain and of its private key. They are read again when they change.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// Where to serve Prometheus metrics, at `/metrics`.
    pub metrics: Option<SocketAddr>,
    /// The URL at which the other servers of a cluster reach this one. By default, where it listens.
    pub advertise: Option<String>,
    /// In a cluster, how long a server that is frozen or cut off keeps its games.
    pub lease: Duration,
    pub max_connections: usize,
    pub max_streams: usize,
    /// Calls under way at once, streams apart.
    pub max_calls: usize,
    /// Bytes of memory for the loaded games of each kind.
    pub max_game_memory: usize,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 50051).into(),
            storage: Storage::Sqlite("snakepit-data".into()),
            retain: None,
            api_keys: Vec::new(),
            api_key_file: None,
            guests: false,
            insecure: false,
            allow_origins: Vec::new(),
            trusted_proxies: Vec::new(),
            tls: None,
            metrics: None,
            advertise: None,
            lease: Duration::from_secs(6),
            max_connections: 4_096,
            max_streams: 12_000,
            max_calls: 4_096,
            max_game_memory: 64 << 20,
        }
    }
}

impl Config {
    /// A throwaway server: games in memory, on a free loopback port.
    pub fn in_memory() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            storage: Storage::Memory,
            ..Self::default()
        }
    }

    /// Whether it trusts every caller, on the grounds that all are on its own machine.
    pub(super) fn is_local_only(&self) -> bool {
        !self.has_keys() && !self.guests && !self.insecure
    }

    pub(super) fn has_keys(&self) -> bool {
        !self.api_keys.is_empty() || self.api_key_file.is_some()
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.listen.ip().to_canonical().is_loopback()
    }

    pub(super) fn check(&self) -> Result<(), StartError> {
        if self.is_local_only() && !self.is_loopback() {
            return Err(StartError::new(format_args!(
                "on {} anyone on the network could list and play every game; add --api-key or --guests, or --insecure to allow that",
                self.listen
            )));
        }
        let keys = self.api_keys.iter().try_for_each(|key| check_key(key));
        keys.map_err(|problem| StartError::new(format_args!("an --api-key {problem}")))?;
        if !LEASES.contains(&self.lease) {
            return Err(StartError::new("--lease must be from 2s to 10m"));
        }
        if self.retain.is_some_and(|retain| retain < Duration::from_secs(1)) {
            return Err(StartError::new(
                "--retain must be a second or more; leave it out to keep games for ever",
            ));
        }
        if self.advertise.is_some() && !self.is_in_cluster() {
            return Err(StartError::new(
                "--advertise is for a cluster; add --store postgres://…, or leave it out",
            ));
        }
        Ok(())
    }

    fn is_in_cluster(&self) -> bool {
        matches!(self.storage, Storage::Postgres(_))
    }

    pub(super) fn scheme(&self) -> &'static str {
        if self.tls.is_some() { "https" } else { "http" }
    }

    /// `bound` is where the server listens, with the real port.
    pub(super) fn advertised(&self, bound: SocketAddr) -> Result<String, StartError> {
        let scheme = self.scheme();
        let text = self.advertise.clone().unwrap_or_else(|| bound.to_string());
        let text = if text.contains("://") { text } else { format!("{scheme}://{text}") };
        let refuse = |problem: &str| {
            StartError::new(format_args!(
                "{problem}; give --advertise the URL at which the other servers reach this one, such as {scheme}://10.0.0.5:{}",
                bound.port()
            ))
        };
        let url = text.parse::<Uri>().unwrap_or_default();
        let plain = |authority: &&Authority| {
            let has_port = authority.as_str() != authority.host();
            !authority.as_str().contains('@')
                && authority.port_u16().map_or(!has_port, |port| port != 0)
        };
        let (Some(given @ ("http" | "https")), Some(authority), "/", None) =
            (url.scheme_str(), url.authority().filter(plain), url.path(), url.query())
        else {
            return Err(refuse("--advertise is not a scheme, a host and a port"));
        };
        let host = authority.host().trim_matches(['[', ']']);
        if ["", "*"].contains(&host)
            || host.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_unspecified())
        {
            return Err(refuse(&format!("no server can be reached at {authority}")));
        }
        if self.tls.is_some() && given == "http" {
            return Err(refuse("this server speaks TLS only"));
        }
        Ok(format!("{given}://{authority}"))
    }
}

/// A key travels in a header. The error names the character at fault, and never the key.
pub(super) fn check_key(key: &str) -> Result<(), String> {
    Err(match key.chars().find(|c| !c.is_ascii_graphic()) {
        None if key.is_empty() => "is empty; look for a space too many".to_owned(),
        None => return Ok(()),
        Some('\n' | '\r') if !key.trim_end().contains(['\n', '\r']) => {
            "ends with a newline; remove it".to_owned()
        }
        Some(other) => {
            format!("has the character {other:?}; use ASCII letters, digits and punctuation")
        }
    })
}

/// Why a server did not start, as one line for its operator.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

impl StartError {
    pub(super) fn new(line: impl fmt::Display) -> Self {
        Self(line.to_string())
    }
}
