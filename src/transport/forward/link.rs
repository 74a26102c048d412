//! One HTTP/2 connection to another server, made when first needed and again when it breaks.

use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use h2::SendStream;
use h2::client::{ResponseFuture, SendRequest};
use http::uri::Scheme;
use http::{HeaderMap, Request, Response, Uri};
use tokio::net::TcpStream;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;

use super::relay::{Relay, broken};
use crate::common::task;
use crate::common::tls::{self, LenientVerifier};
use crate::common::unstoppable::Unstoppable;
use crate::engine::Error;
use crate::store::Peer;
use crate::transport::net::{Intake, Io, NO_FRAME_BUDGET, Socket};

const CONNECT_WITHIN: Duration = Duration::from_secs(2);
/// After a failure, calls are turned back for this long without another try.
const BACK_OFF: Duration = Duration::from_millis(100);
/// An owner that keeps its lease may still be out of this server's reach.
const PING_EVERY: Duration = Duration::from_secs(2);
const PONG_WITHIN: Duration = Duration::from_secs(5);
/// What waits in this server for a stream whose reader has stopped.
const STREAM_WINDOW: u32 = 8 << 10;
/// The most that HTTP/2 allows, so that such streams never hold up the others.
const CONNECTION_WINDOW: u32 = (1 << 31) - 1;

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub struct Link {
    peer: Arc<Peer>,
    base: Uri,
    stopping: CancellationToken,
    intake: Arc<Intake>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    sender: Option<SendRequest<Bytes>>,
    failed: Option<Instant>,
}

pub enum Unanswered {
    /// By a limit of this server's.
    Refused(Error),
    NotSent,
    /// The call may have taken effect.
    Lost(Error),
}

impl Link {
    /// The connection is cut when the peer is gone, or when `stopping` is cancelled.
    pub fn new(peer: Arc<Peer>, stopping: CancellationToken) -> Self {
        let base = peer.contact.url.parse().unwrap_or_default();
        Self { peer, base, stopping, intake: Arc::default(), state: Mutex::default() }
    }

    /// Gives the start of the answer, and where to send further messages unless `message` is the only one.
    pub async fn send(
        &self,
        path: &str,
        headers: HeaderMap,
        message: Option<Bytes>,
        permit: impl Send + 'static,
    ) -> Result<(Response<Body>, SendStream<Bytes>), Unanswered> {
        let (response, mut requests) = self.open(path, headers).await.ok_or(Unanswered::NotSent)?;
        if let Some(message) = message {
            requests.send_data(message, true).map_err(|_| Unanswered::NotSent)?;
        }
        // It is waited for even if the caller hangs up. An HTTP/2 server takes many calls cancelled
        // unseen for an attack, and would close the connection that all callers share.
        let Ok(Ok(response)) = Unstoppable::new(async move { (response.await, permit).0 }).await
        else {
            return Err(Unanswered::Lost(broken(&self.stopping)));
        };
        let response = response.map(|body| match body.is_end_stream() {
            true => Body::empty(),
            false => Body::new(Relay::new(self.intake.body(body, 0), self.stopping.clone())),
        });
        Ok((response, requests))
    }

    async fn open(
        &self,
        path: &str,
        headers: HeaderMap,
    ) -> Option<(ResponseFuture, SendStream<Bytes>)> {
        let mut uri = self.base.clone().into_parts();
        uri.path_and_query = path.parse().ok();
        let mut head = Request::post(Uri::from_parts(uri).ok()?).body(()).ok()?;
        *head.headers_mut() = headers;
        let mut state = self.state.lock().await;
        self.ready(&mut state).await?.send_request(head, false).ok()
    }

    async fn ready<'a>(&self, state: &'a mut State) -> Option<&'a mut SendRequest<Bytes>> {
        // A server that wakes from a freeze must not pass on the stale calls in its sockets.
        if self.peer.may_be_gone() {
            return None;
        }
        let usable = match &mut state.sender {
            Some(sender) => poll_fn(|context| sender.poll_ready(context)).await.is_ok(),
            None => false,
        };
        if !usable {
            state.sender = None;
            if state.failed.is_some_and(|at| at.elapsed() < BACK_OFF) {
                return None;
            }
            match timeout(CONNECT_WITHIN, Box::pin(self.connect()))
                .await
                .unwrap_or_else(|late| Err(late.into()))
            {
                Ok(sender) => *state = State { sender: Some(sender), failed: None },
                Err(cause) if state.failed.replace(Instant::now()).is_none() => {
                    tracing::warn!(url = self.peer.contact.url, %cause, "cannot reach another server");
                }
                Err(_) => {}
            }
        }
        state.sender.as_mut()
    }

    async fn connect(&self) -> Result<SendRequest<Bytes>, Failure> {
        let secure = self.base.scheme() == Some(&Scheme::HTTPS);
        let host = self.base.host().ok_or("its URL has no host")?.trim_matches(['[', ']']);
        let port = self.base.port_u16().unwrap_or(if secure { 443 } else { 80 });
        let socket = TcpStream::connect((host, port)).await?;
        socket.set_nodelay(true)?;
        if !secure {
            return self.handshake(socket).await;
        }
        // The certificate that it put in the database vouches for it, whatever names that bears.
        let public =
            task::blocking(|| tls::standard_verifier(tls::system_roots(), Vec::new())).await?;
        let trust = LenientVerifier::Pinned(
            self.peer.contact.certificate.get().map(Into::into),
            public.ok(),
        );
        let mut config = tls::client(Arc::new(trust))?.with_no_client_auth();
        config.alpn_protocols = vec![b"h2".into()];
        let name = ServerName::try_from(host.to_owned())?;
        self.handshake(TlsConnector::from(Arc::new(config)).connect(name, socket).await?).await
    }

    async fn handshake(&self, io: impl Io) -> Result<SendRequest<Bytes>, Failure> {
        let intake = Arc::clone(&self.intake);
        let (sender, mut connection) = h2::client::Builder::new()
            .initial_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .data_frame_budget(NO_FRAME_BUDGET)
            .max_local_error_reset_streams(None)
            .enable_push(false)
            .handshake(Socket { peeked: Bytes::new(), io, observer: Arc::clone(&intake) })
            .await?;
        let mut pings = connection.ping_pong().ok_or("the connection cannot be pinged")?;
        let connection = poll_fn(move |context| {
            let ended = connection.poll_unpin(context);
            intake.resume();
            ended
        });
        let connection = task::spawn(connection).abort_handle();
        let answering = async move {
            while let Ok(Ok(_)) = timeout(PONG_WITHIN, pings.ping(h2::Ping::opaque())).await {
                sleep(PING_EVERY).await;
            }
        };
        let (gone, stopping) = (self.peer.gone.clone(), self.stopping.clone());
        task::spawn(async move {
            gone.run_until_cancelled(stopping.run_until_cancelled(answering)).await;
            connection.abort();
        });
        Ok(sender)
    }
}
