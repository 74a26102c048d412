//! A client of one server: TLS, credentials, deadlines and retries.

use std::error::Error;
use std::time::Duration;

use bytes::Bytes;
use http::HeaderValue;
use tokio::time::timeout;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use super::api_key::{KEY_VARIABLE, SERVER_VARIABLE};
use super::channel::AuthChannel;
use super::retry::Attempts;
use super::rpc::{EncodedRequest, Rpc};
use crate::cli::failure::{Failure, Result};
use crate::v1;

/// A server without this service also ignores filters and rules that the commands send, so its
/// answers would be wrong with no sign of it.
const REQUIRED_SERVICE: &str = v1::feed_service_server::SERVICE_NAME;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(30);
/// Enough for a server to restart.
const RETRY_FOR: Duration = Duration::from_mins(2);
/// Three of the server's heartbeats.
const MAX_SILENCE: Duration = Duration::from_secs(15);
/// The source of a token that the server gave out.
const ITS_OWN_ANSWER: &str = "its own answer";

/// Does `work` on a server of its own, which writes no file.
pub async fn in_memory<T>(work: impl AsyncFnOnce(Remote) -> Result<T>) -> Result<T> {
    let server = crate::Server::start(crate::Config::in_memory()).await.map_err(Failure::new)?;
    let outcome = work(Remote::connect(&server.url(), None).await?).await;
    server.stop().await;
    outcome
}

#[derive(Clone)]
pub struct Remote {
    pub(super) url: String,
    pub(super) channel: AuthChannel,
    /// Where the bearer's key or token came from, for error messages.
    source: Option<&'static str>,
    /// The environment holds a key, but not for this server.
    pub(super) key_withheld: bool,
    pub(super) retry_for: Duration,
    pub(super) max_silence: Duration,
}

impl Remote {
    /// Fails at once if nothing answers: retries are for a server that was seen to work.
    pub(super) async fn connect(url: &str, ca: Option<Vec<u8>>) -> Result<Self> {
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

    /// A client of the same server, with a token that the server gave out.
    pub fn with_token(&self, token: &str) -> Result<Self> {
        self.with_credential(token, ITS_OWN_ANSWER)
    }

    /// A client of the same server, with a key or a token. An empty one changes nothing.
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
        let answer = self.retry(EncodedRequest::new(&mut request)).await;
        R::decode_response(answer.map_err(|status| self.failure(status))?)
    }

    /// As `call`, for work that may take any time and that a repeat finishes. No attempt is cut
    /// short, since HTTP/2's pings notice a dead server, and `retry_for` starts at the first failure.
    pub async fn call_until_done<R: Rpc>(&self, mut request: R) -> Result<R::Response> {
        const { assert!(R::IDEMPOTENT) };
        let (request, mut attempts) = (EncodedRequest::new(&mut request), None);
        loop {
            let status = match self.channel.unary(request.clone()).await {
                Ok(answer) => return R::decode_response(answer),
                Err(status) => status,
            };
            let attempts = attempts.get_or_insert_with(|| self.attempts());
            attempts.failed(status).map_err(|status| self.failure(status))?;
            attempts.next().await.map_err(|status| {
                let failure = self.failure(status);
                Failure::new(format_args!("{failure}; part may be done, so run this command again"))
            })?;
        }
    }

    /// Sends `request` once, and fails only if the server does not have its method.
    pub async fn check_serves(&self, mut request: impl Rpc) -> Result {
        match timeout(CONNECT_TIMEOUT, self.channel.unary(EncodedRequest::new(&mut request))).await
        {
            Ok(Err(status)) if status.code() == Code::Unimplemented => Err(too_old(&self.url)),
            _ => Ok(()),
        }
    }

    async fn retry(&self, request: EncodedRequest) -> Result<Bytes, Status> {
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

    /// Turns a status into a message that says what the user can do.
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
            (Code::Unauthenticated, Some(ITS_OWN_ANSWER)) => Status::unauthenticated(
                "the server no longer takes the token that it gave; its user may have been banned or forgotten",
            )
            .into(),
            (Code::Unauthenticated, Some(source)) => rejected(source),
            (Code::Unimplemented, _) => too_old(&self.url),
            _ => status.into(),
        }
    }
}

pub(super) fn with_scheme(url: &str, has_ca: bool) -> String {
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

fn rejected(source: &str) -> Failure {
    let or_void = match source {
        KEY_VARIABLE => "",
        _ => "; a token may also have expired, or its user been banned or forgotten",
    };
    Failure::new(format_args!(
        "the server rejected the key or token in {source}; check that it is whole, and for this server or game{or_void}"
    ))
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
