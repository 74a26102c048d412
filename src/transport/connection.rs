//! Accepting connections, and the life of each: its handshake, its keepalive and its end.

use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use http::{Request, Response};
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use prometheus_client::metrics::gauge::Gauge;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tonic::body::Body;

use super::admission::{Admission, Client};
use crate::common::budget::Account;
use crate::common::metrics::Counted;
use crate::common::task;

/// A connection has this long for its TLS handshake, and then for its first request.
const FIRST_REQUEST_WITHIN: Duration = Duration::from_secs(10);
/// A client that has been silent for this long is pinged, and has as long again to answer.
const KEEPALIVE: Duration = Duration::from_secs(20);
/// How long a connection that is told to close has to finish its calls.
const CLOSE_WITHIN: Duration = Duration::from_secs(3);
/// A connection that finds no room is closed after this long, unless it has found some.
const TURN_AWAY_AFTER: Duration = Duration::from_secs(1);
/// Calls that are cancelled before the server has looked at them. After a stall, a caller's every
/// call may be one. More than a full server's worth is an attack, and ends the connection.
const MAX_UNSEEN_RESETS: usize = 16_384;
/// What waits in the server for a stream whose reader has stopped.
const SEND_BUFFER_BYTES: usize = 4 << 10;
const HTTP1_BUFFER_BYTES: usize = 32 << 10;

/// Boxed, so that a stream does not keep the room that answering it took.
pub type Responding = Pin<Box<dyn Future<Output = Response<Body>> + Send>>;

/// What responds to the requests on a port.
pub trait Endpoint: Send + Sync + 'static {
    /// Whose share a connection from `address` counts against, until it shows a key.
    fn account_at(&self, _address: IpAddr) -> Account {
        Account::Trusted
    }

    fn respond(self: Arc<Self>, client: Arc<Client>, request: Request<Body>) -> Responding;
}

/// Tells connections to close, and waits for them.
#[derive(Clone, Default)]
pub struct Lifetime {
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
}

pub struct Port<E> {
    endpoint: Arc<E>,
    http: Builder<TokioExecutor>,
    tls: Option<TlsAcceptor>,
    admission: Admission,
    open: Gauge,
    lifetime: Lifetime,
}

impl<E: Endpoint> Port<E> {
    pub fn new(
        endpoint: Arc<E>,
        tls: Option<TlsAcceptor>,
        admission: Admission,
        open: Gauge,
        lifetime: Lifetime,
    ) -> Arc<Self> {
        let mut http = Builder::new(TokioExecutor::new());
        http.http1()
            .timer(TokioTimer::new())
            .header_read_timeout(KEEPALIVE)
            .max_buf_size(HTTP1_BUFFER_BYTES);
        // A client that reaches HTTP/2's own limit of streams waits in silence. Ours refuse at once.
        http.http2()
            .timer(TokioTimer::new())
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .max_concurrent_streams(None)
            .max_pending_accept_reset_streams(MAX_UNSEEN_RESETS)
            .max_send_buf_size(SEND_BUFFER_BYTES)
            .auto_date_header(false);
        Arc::new(Self { endpoint, http, tls, admission, open, lifetime })
    }

    pub fn listen(self: &Arc<Self>, listener: TcpListener) {
        let port = Arc::clone(self);
        self.lifetime.tasks.spawn(async move {
            while let Some(accepted) =
                port.lifetime.stopping.run_until_cancelled(listener.accept()).await
            {
                match accepted {
                    Ok((socket, address)) => {
                        // HTTP/1.1, which browsers use without TLS, has no ping of its own.
                        let keepalive = TcpKeepalive::new()
                            .with_time(KEEPALIVE)
                            .with_interval(KEEPALIVE / 4)
                            .with_retries(4);
                        SockRef::from(&socket)
                            .set_tcp_keepalive(&keepalive)
                            .and(socket.set_nodelay(true))
                            .ok();
                        port.accept(socket, address.ip());
                    }
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(Duration::from_millis(100)).await;
                    }
                }
            }
        });
    }

    pub fn accept(
        self: &Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        address: IpAddr,
    ) {
        let (port, tasks) = (Arc::clone(self), &self.lifetime.tasks);
        self.admission.arrive(address, self.endpoint.account_at(address), |client| {
            match &self.tls {
                None => tasks.spawn(task::erase(port.serve(io, client))).abort_handle(),
                Some(tls) => {
                    let handshake = Box::pin(timeout(FIRST_REQUEST_WITHIN, tls.accept(io)));
                    let serving = async move {
                        if let Some(Ok(Ok(io))) =
                            port.lifetime.stopping.run_until_cancelled(handshake).await
                        {
                            port.serve(io, client).await;
                        }
                    };
                    tasks.spawn(task::erase(serving)).abort_handle()
                }
            }
        });
    }

    async fn serve(
        self: Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        client: Arc<Client>,
    ) {
        let _counted = Counted::new(&self.open);
        let used = Arc::new(AtomicBool::new(false));
        let service = hyper::service::service_fn({
            let (endpoint, used, client) =
                (Arc::clone(&self.endpoint), Arc::clone(&used), Arc::clone(&client));
            move |request: Request<Incoming>| {
                used.store(true, Relaxed);
                let responding =
                    Arc::clone(&endpoint).respond(Arc::clone(&client), request.map(Body::new));
                async move { Ok::<_, Infallible>(responding.await) }
            }
        });
        let mut connection = pin!(self.http.serve_connection(TokioIo::new(io), service));
        let port = Arc::clone(&self);
        let unwanted = async move {
            sleep(if client.is_admitted() { FIRST_REQUEST_WITHIN } else { TURN_AWAY_AFTER }).await;
            match (client.is_admitted(), used.load(Relaxed)) {
                (true, true) => std::future::pending().await,
                (false, false) => port.admission.count_refusal(client.address),
                _ => {}
            }
        };
        // In a task of its own, which spares the connection a look at a timer and a lock whenever it is woken.
        let closing = AbortOnDropHandle::new(task::spawn(
            self.lifetime.stopping.child_token().run_until_cancelled_owned(unwanted),
        ));
        tokio::select! {
            biased;
            _ = connection.as_mut() => return,
            _ = closing => {}
        }
        connection.as_mut().graceful_shutdown();
        timeout(CLOSE_WITHIN, connection).await.ok();
    }
}
