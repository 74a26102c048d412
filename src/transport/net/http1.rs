//! Serving a connection that speaks HTTP/1.1.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use http::{Request, Response};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper::server::conn::http1::Builder;
use hyper_util::rt::TokioIo;
use tonic::body::Body;

use super::activity::Activity;
use super::socket::{Io, Observer, Socket};

const BUFFER_BYTES: usize = 32 << 10;

impl Observer for Activity {
    fn has_read(&self, _: usize) {
        self.hear();
    }
}

/// Once `closing` is done, it finishes the request under way and takes no other.
pub async fn serve<Responding: Future<Output = Response<Body>>>(
    socket: Socket<impl Io, Activity>,
    respond: impl Fn(Request<Body>) -> Responding,
    closing: impl Future,
) {
    let activity = Arc::clone(&socket.observer);
    let service = hyper::service::service_fn(move |request: Request<Incoming>| {
        let (busy, responding) = (activity.busy(), respond(request.map(Body::new)));
        // The body owns this, so the connection is busy until all of the body has been taken.
        let keep_busy = move |error| {
            let _ = &busy;
            error
        };
        async { Ok::<_, Infallible>(responding.await.map(|body| body.map_err(keep_busy))) }
    });
    // hyper's time for a request's headers would include the idle time before them.
    let connection = Builder::new()
        .header_read_timeout(None)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(socket), service);
    let mut connection = pin!(connection);
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        _ = closing => {}
    }
    connection.as_mut().graceful_shutdown();
    connection.await.ok();
}
