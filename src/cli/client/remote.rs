//! The way to a server: its flags, TLS, credentials, deadlines and retries.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::failure::{Failure, Result};
use super::text_file;
use crate::v1::arcade_service_client::ArcadeServiceClient;
use crate::v1::feed_service_client::FeedServiceClient;
use crate::v1::game_service_client::GameServiceClient;
use crate::v1::leaderboard_service_client::LeaderboardServiceClient;
use crate::v1::match_service_client::MatchServiceClient;

const LOCAL_SERVER: &str = "http://127.0.0.1:50051";
/// The server's own variable, which may hold several keys.
const KEY_VARIABLE: &str = "SNAKEPIT_API_KEY";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const CALL_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a call is retried: enough for a server to restart.
const RETRY_FOR: Duration = Duration::from_mins(2);
const FIRST_BACKOFF: Duration = Duration::from_millis(50);
const MAX_BACKOFF: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct ServerFlags {
    /// The server, such as https://games.example.com or localhost:50051
    #[arg(long, env = "SNAKEPIT_SERVER", value_name = "URL")]
    server: Option<String>,
    /// An API key, or a user's or a player's token [default: the first key in SNAKEPIT_API_KEY]
    #[arg(long, env = "SNAKEPIT_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Trust the certificates in this PEM file, instead of the system's
    #[arg(long, env = "SNAKEPIT_TLS_CA", value_name = "FILE")]
    tls_ca: Option<PathBuf>,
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
        let remote = Remote::connect(url, ca.transpose()?).await?;
        let keys = std::env::var(KEY_VARIABLE).unwrap_or_default();
        let first_key = keys.split_whitespace().next().unwrap_or_default();
        match self.token.as_deref().filter(|token| !token.trim().is_empty()) {
            Some(token) => remote.with_credential(token, "--token or SNAKEPIT_TOKEN"),
            None => remote.with_credential(first_key, KEY_VARIABLE),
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

pub fn request_id() -> String {
    uuid::Uuid::new_v4().to_string()
}

#[derive(Clone, Default)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> std::result::Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}

type AuthChannel = InterceptedService<Channel, Bearer>;
type RpcResult<T> = std::result::Result<Response<T>, Status>;

macro_rules! services {
    ($($name:ident: $client:ident,)*) => {$(
        /// Calls this service. The request must be safe to repeat, by nature or by its `request_id`.
        pub async fn $name<R: Clone, T>(
            &self,
            request: R,
            call: impl AsyncFn(&mut $client<AuthChannel>, R) -> RpcResult<T>,
        ) -> Result<T> {
            self.retry($client::new(self.auth_channel()), request, call).await
        }
    )*};
}

#[derive(Clone)]
pub struct Remote {
    url: String,
    channel: Channel,
    bearer: Bearer,
    /// Where the bearer's key or token came from, for error messages.
    source: Option<&'static str>,
}

impl Remote {
    /// Fails at once if nothing answers: retries are for a server that was seen to work.
    async fn connect(url: &str, ca: Option<Vec<u8>>) -> Result<Self> {
        let url = match (url.contains("://"), &ca) {
            (true, _) => url.to_owned(),
            (false, None) => format!("http://{url}"),
            (false, Some(_)) => format!("https://{url}"),
        };
        let channel = endpoint(&url, ca)?.connect_lazy();
        let mut health = HealthClient::new(channel.clone());
        match timeout(CONNECT_TIMEOUT, health.check(HealthCheckRequest::default())).await {
            Err(_) => {
                Err(Failure::new(format_args!("no answer from {url} in {CONNECT_TIMEOUT:?}")))
            }
            Ok(Err(status)) if status.source().is_some() => Err(unreachable(&url, &status)),
            Ok(_) => Ok(Self { url, channel, bearer: Bearer::default(), source: None }),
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
            AsciiMetadataValue::try_from(format!("Bearer {credential}")).map_err(Failure::new)?;
        value.set_sensitive(true);
        Ok(Self { bearer: Bearer(Some(value)), source: Some(source), ..self.clone() })
    }

    services! {
        ladders: GameServiceClient,
        arcade: ArcadeServiceClient,
        feed: FeedServiceClient,
        matches: MatchServiceClient,
        leaderboards: LeaderboardServiceClient,
    }

    fn auth_channel(&self) -> AuthChannel {
        InterceptedService::new(self.channel.clone(), self.bearer.clone())
    }

    async fn retry<C, R: Clone, T>(
        &self,
        mut client: C,
        request: R,
        call: impl AsyncFn(&mut C, R) -> RpcResult<T>,
    ) -> Result<T> {
        let give_up = Instant::now() + RETRY_FOR;
        let mut backoff = FIRST_BACKOFF;
        loop {
            let status = match timeout(CALL_TIMEOUT, call(&mut client, request.clone())).await {
                Ok(Ok(response)) => return Ok(response.into_inner()),
                Ok(Err(status)) => status,
                Err(_) => Status::deadline_exceeded(format!("no answer from {}", self.url)),
            };
            if !is_transient(&status) || Instant::now() >= give_up {
                return Err(self.failure(status));
            }
            sleep(backoff.mul_f64(rand::random_range(0.5..1.0))).await;
            backoff = MAX_BACKOFF.min(backoff * 2);
        }
    }

    fn failure(&self, status: Status) -> Failure {
        match (status.code(), self.source) {
            _ if status.source().is_some() => unreachable(&self.url, &status),
            (Code::Unauthenticated, None) => {
                Failure::new("the server needs a key or a token for this; give one with --token")
            }
            (Code::Unauthenticated, Some(source)) => Failure::new(format_args!(
                "the server rejected the key or token in {source}; check that it is whole, and for this server or game"
            )),
            (Code::Unimplemented, _) => {
                Failure::new(format_args!("the server at {} is too old for this", self.url))
            }
            _ => status.into(),
        }
    }
}

/// Whether trying again may help. Only a status that the transport made has a source.
pub fn is_transient(status: &Status) -> bool {
    let codes = [Code::Unavailable, Code::ResourceExhausted, Code::DeadlineExceeded];
    codes.contains(&status.code()) || status.source().is_some()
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
