//! How a server is set up, and why one may fail to start.

use std::fmt;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

/// Where a server keeps its games.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// A SQLite database in this folder, which is made if need be.
    Sqlite(PathBuf),
    /// Nothing survives the process.
    Memory,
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
    /// Lets anyone create games, which then require tokens.
    pub guests: bool,
    /// Allows listening beyond loopback with neither a key nor guests.
    pub insecure: bool,
    /// Other sites whose pages may call the server, such as `https://example.com`.
    pub allow_origins: Vec<String>,
    /// The PEM files of a certificate chain and of its private key.
    pub tls: Option<(PathBuf, PathBuf)>,
    /// Where to serve Prometheus metrics, at `/metrics`.
    pub metrics: Option<SocketAddr>,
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
            guests: false,
            insecure: false,
            allow_origins: Vec::new(),
            tls: None,
            metrics: None,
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

    /// Whether any caller may do anything that needs no token.
    pub(super) fn is_open(&self) -> bool {
        self.api_keys.is_empty() && !self.guests
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.listen.ip().to_canonical().is_loopback()
    }

    pub(super) fn check(&self) -> Result<(), StartError> {
        if self.is_open() && !self.is_loopback() && !self.insecure {
            return Err(StartError::new(format_args!(
                "on {} anyone on the network could list and play every game; add --api-key or --guests, or --insecure to allow that",
                self.listen
            )));
        }
        if self
            .api_keys
            .iter()
            .any(|key| key.is_empty() || !key.bytes().all(|byte| byte.is_ascii_graphic()))
        {
            return Err(StartError::new(
                "an --api-key is empty or cannot travel in a header; use ASCII letters, digits and punctuation",
            ));
        }
        if self.retain.is_some_and(|retain| retain < Duration::from_secs(1)) {
            return Err(StartError::new(
                "--retain must be a second or more; leave it out to keep games for ever",
            ));
        }
        Ok(())
    }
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
