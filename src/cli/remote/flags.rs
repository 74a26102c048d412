//! The flags that name a server, and say how to call it.

use std::path::PathBuf;
use std::time::Duration;

use super::api_key::{self, KEY_VARIABLE, SERVER_VARIABLE};
use super::client::{Remote, in_memory, with_scheme};
use crate::cli::failure::Result;
use crate::cli::text::file;

const LOCAL_SERVER: &str = "http://127.0.0.1:50051";

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct ServerFlags {
    /// The server, such as https://games.example.com or localhost:50051
    #[arg(long, env = SERVER_VARIABLE, value_name = "URL")]
    server: Option<String>,
    /// An API key, or a user's or a player's token [default: the first key in SNAKEPIT_API_KEY, if the server is on loopback or is the one in SNAKEPIT_SERVER]
    #[arg(long, env = "SNAKEPIT_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Trust the certificates in this PEM file, instead of the system's
    #[arg(long, env = "SNAKEPIT_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// How long a call is tried before it fails [default: 2m]
    #[arg(long, env = "SNAKEPIT_RETRY_FOR", value_name = "TIME", value_parser = some_time)]
    retry_for: Option<Duration>,
    /// How long a game's stream may be silent before it is opened again [default: 15s]
    #[arg(long, env = "SNAKEPIT_MAX_SILENCE", value_name = "TIME", value_parser = some_time)]
    max_silence: Option<Duration>,
}

pub fn some_time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|time| !time.is_zero());
    time.ok_or("give a number above 0 and a unit, such as 30s or 5m")
}

impl ServerFlags {
    fn url(&self) -> Option<&str> {
        self.server.as_deref().filter(|url| !url.is_empty())
    }

    pub fn names_a_server(&self) -> bool {
        self.url().is_some()
    }

    /// Connects to the server that was named, or else to the local one.
    pub async fn connect(&self) -> Result<Remote> {
        let url = self.url().unwrap_or(LOCAL_SERVER);
        let ca = self.tls_ca.as_deref().map(|path| file::read(path, 4 * file::MIB));
        let mut remote = Remote::connect(url, ca.transpose()?).await?;
        remote.retry_for = self.retry_for.unwrap_or(remote.retry_for);
        remote.max_silence = self.max_silence.unwrap_or(remote.max_silence);
        if let Some(token) = self.token.as_deref().filter(|token| !token.trim().is_empty()) {
            return remote.with_credential(token, "--token or SNAKEPIT_TOKEN");
        }
        let Some(key) = api_key::first() else { return Ok(remote) };
        let named = std::env::var(SERVER_VARIABLE).ok();
        let named = named.map(|url| with_scheme(&url, self.tls_ca.is_some()));
        if api_key::may_go_to(&remote.url, named.as_deref()) {
            remote.with_credential(&key, KEY_VARIABLE)
        } else {
            remote.key_withheld = true;
            Ok(remote)
        }
    }

    /// Does `work` on the server that was named, or else on one in memory.
    pub async fn connect_or_start<T>(
        &self,
        work: impl AsyncFnOnce(Remote) -> Result<T>,
    ) -> Result<T> {
        if self.names_a_server() {
            work(self.connect().await?).await
        } else {
            in_memory(work).await
        }
    }

    /// The flags that point a printed command at the same server, each after a space.
    pub fn as_arguments(&self) -> String {
        let server = self.url().map(|url| format!(" --server {url}"));
        let ca = self.tls_ca.as_ref().map(|path| format!(" --tls-ca {path:?}"));
        server.into_iter().chain(ca).collect()
    }
}
