//! Serving a connection that speaks HTTP/2. It uses h2 itself, since hyper gives no way to set h2's
//! budget for small frames, or to take a frame from h2 and leave it in its stream's window.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use bytes::Bytes;
use futures_util::FutureExt;
use h2::server::{Builder, SendResponse};
use h2::{Ping, PingPong, Reason, RecvStream, SendStream};
use http::header::CONTENT_LENGTH;
use http::{Request, Response};
use http_body::Body as _;
use http_body_util::BodyExt;
use tokio::time::{sleep_until, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;

use super::intake::{Intake, NO_FRAME_BUDGET};
use super::socket::{Io, Socket};
use crate::common::task;

/// What every such connection starts with.
pub const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
/// A client that has been silent for this long is pinged, and has as long again to answer.
pub const KEEPALIVE: Duration = Duration::from_secs(20);
/// Calls that are cancelled before the server has looked at them. After a stall, a caller's every
/// call may be one. More than a full server's worth is an attack, and ends the connection.
const MAX_UNSEEN_RESETS: usize = 16_384;
/// How much a client may send that the server has not read. One stream gets only a part of that,
/// so that the others go on while it is read no further.
const CONNECTION_WINDOW: u32 = 1 << 20;
const STREAM_WINDOW: u32 = CONNECTION_WINDOW / 4;
/// What waits in the server for a stream whose reader has stopped.
const SEND_BUFFER_BYTES: usize = 4 << 10;
const MAX_HEADER_BYTES: u32 = 16 << 10;

/// Once `closing` is done, it finishes the requests under way and takes no others.
pub async fn serve<Responding: Future<Output = Response<Body>> + Send + 'static>(
    socket: Socket<impl Io, Intake>,
    respond: impl Fn(Request<Body>) -> Responding,
    closing: impl Future,
) -> Option<()> {
    let intake = Arc::clone(&socket.observer);
    // No limit of streams: a client that reaches HTTP/2's waits in silence, and ours refuse at once.
    let handshake = Builder::new()
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_window_size(STREAM_WINDOW)
        .data_frame_budget(NO_FRAME_BUDGET)
        .max_header_list_size(MAX_HEADER_BYTES)
        .max_pending_accept_reset_streams(MAX_UNSEEN_RESETS)
        .max_send_buffer_size(SEND_BUFFER_BYTES)
        .handshake(socket)
        // Or the connection would keep the memory of its handshake for as long as it is open.
        .boxed();
    let mut connection = handshake.await.ok()?;
    let pinging = keep_alive(connection.ping_pong()?, Arc::clone(&intake));
    let mut vanished = AbortOnDropHandle::new(task::spawn(pinging));
    let (mut closing, mut unseen_resets) = (pin!(closing.fuse()), 0);
    poll_fn(|context| {
        if vanished.poll_unpin(context).is_ready() {
            return Poll::Ready(None);
        }
        if closing.poll_unpin(context).is_ready() {
            connection.graceful_shutdown();
        }
        while let Poll::Ready(accepted) = connection.poll_accept(context) {
            let Some(Ok((request, mut reply))) = accepted else { return Poll::Ready(None) };
            if reply.poll_reset(&mut Context::from_waker(Waker::noop())).is_pending() {
                task::spawn(answer(respond(received(request, &intake)), reply));
            } else if unseen_resets < MAX_UNSEEN_RESETS {
                unseen_resets += 1;
            } else {
                connection.abrupt_shutdown(Reason::ENHANCE_YOUR_CALM);
            }
        }
        // Unless the intake stopped it, the connection has read all that has come.
        if !intake.resume() {
            unseen_resets = 0;
        }
        Poll::Pending
    })
    .await
}

/// Returns when the client has stopped answering.
async fn keep_alive(mut pings: PingPong, intake: Arc<Intake>) -> Option<()> {
    loop {
        let heard = intake.heard();
        sleep_until(heard + KEEPALIVE).await;
        if intake.heard() == heard {
            timeout(KEEPALIVE, pings.ping(Ping::opaque())).await.ok()?.ok()?;
        }
    }
}

fn received(request: Request<RecvStream>, intake: &Arc<Intake>) -> Request<Body> {
    let length = request.headers().get(CONTENT_LENGTH);
    let announced = length.and_then(|length| length.to_str().ok()?.parse().ok());
    request.map(|body| intake.body(body, announced.unwrap_or(0)))
}

/// Gives up as soon as the client cancels.
async fn answer(
    responding: impl Future<Output = Response<Body>>,
    mut reply: SendResponse<Bytes>,
) -> Option<()> {
    let (mut stream, mut body) = {
        let (mut head, body) = tokio::select! {
            biased;
            response = responding => response.into_parts(),
            _ = poll_fn(|context| reply.poll_reset(context)) => return None,
        };
        if let Some(length) = body.size_hint().exact().filter(|&length| length > 0) {
            head.headers.insert(CONTENT_LENGTH, length.into());
        }
        (reply.send_response(Response::from_parts(head, ()), body.is_end_stream()).ok()?, body)
    };
    let mut has_ended = body.is_end_stream();
    while !has_ended {
        let frame = tokio::select! {
            biased;
            _ = poll_fn(|context| stream.poll_reset(context)) => return None,
            frame = body.frame() => frame,
        };
        let data = match frame.map(|frame| frame.map(|frame| frame.into_data())) {
            None => return stream.send_data(Bytes::new(), true).ok(),
            Some(Ok(Ok(data))) => data,
            Some(Ok(Err(last))) => return stream.send_trailers(last.into_trailers().ok()?).ok(),
            Some(Err(_)) => {
                stream.send_reset(Reason::INTERNAL_ERROR);
                return None;
            }
        };
        has_ended = body.is_end_stream();
        if !data.is_empty() {
            until_capacity(&mut stream).await?;
        }
        stream.send_data(data, has_ended).ok()?;
    }
    Some(())
}

/// h2 would queue any amount, so a slow reader is waited for here. Capacity that a quiet stream asked
/// for would be lost to the others, so it is asked for only with data in hand.
async fn until_capacity(stream: &mut SendStream<Bytes>) -> Option<()> {
    stream.reserve_capacity(1);
    while stream.capacity() == 0 {
        poll_fn(|context| stream.poll_capacity(context)).await?.ok()?;
    }
    Some(())
}
