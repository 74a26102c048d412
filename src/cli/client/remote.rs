//! The way to a server: its flags, TLS, credentials, deadlines and retries.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use bytes::Bytes;
use http::HeaderValue;
use tokio::time::timeout;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::api_key::{self, KEY_VARIABLE, SERVER_VARIABLE};
use super::channel::AuthChannel;
use super::failure::{Failure, Result};
use super::retry::Attempts;
use super::rpc::{Encoded, Rpc};
use super::text_file;
use crate::v1;

const LOCAL_SERVER: &str = "http://127.0.0.1:50051";
/// A server without this service also ignores filters and rules that the commands send, so its
/// answers would be wrong with no sign of it.
const REQUIRED_SERVICE: &str = v1::feed_service_server::SERVICE_NAME;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(30);
/// Enough for a server to restart.
const RETRY_FOR: Duration = Duration::from_mins(2);
/// Three of the server's heartbeats.
const MAX_SILENCE: Duration = Duration::from_secs(15);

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

fn some_time(text: &str) -> Result<Duration, &'static str> {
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

    /// The server that was named, or else the local one.
    pub async fn connect(&self) -> Result<Remote> {
        let url = self.url().unwrap_or(LOCAL_SERVER);
        let ca = self.tls_ca.as_deref().map(|path| text_file::read(path, 4 * text_file::MIB));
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
            Ok(Remote { key_withheld: true, ..remote })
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

    /// The flags that take another command to the same server, each after a space.
    pub fn as_arguments(&self) -> String {
        let server = self.url().map(|url| format!(" --server {url}"));
        let ca = self.tls_ca.as_ref().map(|path| format!(" --tls-ca {path:?}"));
        server.into_iter().chain(ca).collect()
    }
}

/// Does `work` on a server of its own, which writes no file.
pub async fn in_memory<T>(work: impl AsyncFnOnce(Remote) -> Result<T>) -> Result<T> {
    let server = crate::Server::start(crate::Config::in_memory()).await.map_err(Failure::new)?;
    let outcome = work(Remote::connect(&server.url(), None).await?).await;
    server.stop().await;
    outcome
}

#[derive(Clone)]
pub struct Remote {
    url: String,
    pub channel: AuthChannel,
    /// Where the bearer's key or token came from, for error messages.
    source: Option<&'static str>,
    /// The environment holds a key, but not for this server.
    key_withheld: bool,
    retry_for: Duration,
    pub max_silence: Duration,
}

impl Remote {
    /// Fails at once if nothing answers: retries are for a server that was seen to work.
    async fn connect(url: &str, ca: Option<Vec<u8>>) -> Result<Self> {
        let url = with_scheme(url, ca.is_some());
        let channel = endpoint(&url, ca)?.connect_lazy();
        let mut health = HealthClient::new(channel.clone());
        let check = HealthCheckRequest { service: REQUIRED_SERVICE.to_owned() };
        match timeout(CONNECT_TIMEOUT, health.check(check)).await {
            Err(_) => {
                Err(Failure::new(format_args!("no answer from {url} in {CONNECT_TIMEOUT:?}")))
            }
            Ok(Err(status)) if status.source().is_some() => Err(unreachable(&url, &status)),
            Ok(Err(status)) if status.code() == Code::NotFound => Err(too_old(&url)),
            Ok(_) => Ok(Self {
                url,
                channel: AuthChannel { channel, bearer: None },
                source: None,
                key_withheld: false,
                retry_for: RETRY_FOR,
                max_silence: MAX_SILENCE,
            }),
        }
    }

    /// The same server, called with a token that it gave out.
    pub fn with_token(&self, token: &str) -> Result<Self> {
        self.with_credential(token, "its own answer")
    }

    /// The same server, called with a key or a token. An empty one changes nothing.
    pub fn with_credential(&self, credential: &str, source: &'static str) -> Result<Self> {
        let credential = credential.trim();
        if credential.is_empty() {
            return Ok(self.clone());
        }
        if let Some(bad) = credential.chars().find(|c| !c.is_ascii_graphic()) {
            return Err(Failure::new(format_args!(
                "the key or token in {source} has the character {bad:?}, which no key or token has"
            )));
        }
        let mut value =
            HeaderValue::try_from(format!("Bearer {credential}")).map_err(Failure::new)?;
        value.set_sensitive(true);
        let channel = AuthChannel { bearer: Some(value), ..self.channel.clone() };
        Ok(Self { channel, source: Some(source), ..self.clone() })
    }

    /// Calls the request's method, with a `request_id` and retries where the contract allows them.
    pub async fn call<R: Rpc>(&self, mut request: R) -> Result<R::Response> {
        let answer = self.retry(Encoded::new(&mut request)).await;
        R::decode_response(answer.map_err(|status| self.failure(status))?)
    }

    async fn retry(&self, request: Encoded) -> Result<Bytes, Status> {
        let mut attempts = self.attempts();
        loop {
            let allowed = attempts.next().await?.min(ATTEMPT_TIMEOUT);
            match timeout(allowed, self.channel.unary(request.clone())).await {
                Ok(Err(status)) if request.repeatable => attempts.failed(status)?,
                Ok(outcome) => return outcome,
                Err(_) if request.repeatable => {}
                Err(_) => return Err(self.unanswered()),
            }
        }
    }

    pub fn attempts(&self) -> Attempts {
        Attempts::new(self.retry_for, self.unanswered())
    }

    fn unanswered(&self) -> Status {
        Status::deadline_exceeded(format!("no answer from {}", self.url))
    }

    /// The status in words that say what to do.
    pub fn failure(&self, status: Status) -> Failure {
        match (status.code(), self.source) {
            _ if status.source().is_some() => unreachable(&self.url, &status),
            (Code::Unauthenticated | Code::PermissionDenied, None) if self.key_withheld => {
                Failure::new(format_args!(
                    "{}; {KEY_VARIABLE} is sent only to loopback and to the server in {SERVER_VARIABLE}, so name this server there or use --token",
                    status.message()
                ))
            }
            (Code::Unauthenticated, None) => {
                Failure::new("the server needs a key or a token for this; give one with --token")
            }
            (Code::Unauthenticated, Some(source)) => Failure::new(format_args!(
                "the server rejected the key or token in {source}; check that it is whole, and for this server or game"
            )),
            (Code::Unimplemented, _) => too_old(&self.url),
            _ => status.into(),
        }
    }
}

fn with_scheme(url: &str, has_ca: bool) -> String {
    match (url.contains("://"), has_ca) {
        (true, _) => url.to_owned(),
        (false, false) => format!("http://{url}"),
        (false, true) => format!("https://{url}"),
    }
}

fn endpoint(url: &str, ca: Option<Vec<u8>>) -> Result<Endpoint> {
    let not_a_url =
        || Failure::new(format_args!("--server {url}: use http://HOST:PORT or https://HOST:PORT"));
    let endpoint = Endpoint::from_shared(url.to_owned())
        .map_err(|_| not_a_url())?
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(Duration::from_secs(20));
    let tls = match (endpoint.uri().scheme_str(), ca) {
        (Some("http"), None) => return Ok(endpoint),
        (Some("http"), Some(_)) => {
            return Err(Failure::new(format_args!("--tls-ca needs an https:// server, not {url}")));
        }
        (Some("https"), None) => ClientTlsConfig::new().with_native_roots(),
        (Some("https"), Some(pem)) => {
            if !String::from_utf8_lossy(&pem).contains("-----BEGIN CERTIFICATE-----") {
                return Err(Failure::new("--tls-ca: the file has no certificate in PEM form"));
            }
            ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem))
        }
        _ => return Err(not_a_url()),
    };
    // An IPv6 address has brackets in a URL and none in a certificate.
    let host = endpoint.uri().host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
    endpoint.tls_config(tls.domain_name(host)).map_err(|error| {
        Failure::new(format_args!("cannot set up TLS: {}; check --tls-ca", root_cause(&error)))
    })
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error.source().map_or(error, root_cause)
}

fn too_old(url: &str) -> Failure {
    Failure::new(format_args!("the server at {url} is too old for this command; upgrade it"))
}

fn unreachable(url: &str, status: &Status) -> Failure {
    let cause = root_cause(status);
    let kind = cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
    let connected = status.code() != Code::Unavailable;
    let advice = match (kind, url.starts_with("https")) {
        (Some(std::io::ErrorKind::ConnectionRefused), _) => {
            return Failure::new(format_args!(
                "no server at {url}; start one with `snakepit serve`, or name another with --server"
            ));
        }
        (Some(std::io::ErrorKind::InvalidData), true) => {
            "give its CA's certificate with --tls-ca, or use http:// if it serves no TLS"
        }
        (_, false) if connected => "if it serves TLS, use https://",
        _ => "check --server",
    };
    Failure::new(format_args!("cannot reach {url}: {cause}; {advice}"))
}
