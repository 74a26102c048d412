//! One stream's task: it takes calls, runs them and sends their answers. All the calls are futures of
//! this one task, so those that finish together share a wake-up and a write.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Poll;

use futures_util::FutureExt;
use futures_util::stream::{FuturesUnordered, StreamExt};
use http::Request;
use tokio::sync::mpsc::unbounded_channel;
use tokio::task::coop::unconstrained;
use tonic::body::Body;
use tonic::{Code, Status};

use super::inbox;
use super::open_calls::{OpenCalls, Start};
use super::rpcs::Rpcs;
use super::send_buffer::SendBuffer;
use crate::engine::Error;
use crate::transport::call::Admitted;

/// How much the task does before it lets others run.
const STEPS_AT_ONCE: usize = 1_024;

pub async fn run<R: Rpcs>(
    rpcs: Arc<R>,
    stream: Arc<Admitted>,
    request: Request<Body>,
    send_buffer: SendBuffer,
) {
    // The calls are dropped before the wait for the client to read the rest, since a watch that is
    // still opening holds its game's lock.
    if let Some((send_buffer, end)) = serve(rpcs, stream, request, send_buffer).await {
        send_buffer.end(end).await;
    }
}

/// Gives what is left to send, unless the client has gone.
async fn serve<R: Rpcs>(
    rpcs: Arc<R>,
    stream: Arc<Admitted>,
    request: Request<Body>,
    send_buffer: SendBuffer,
) -> Option<(SendBuffer, Status)> {
    let ((head, body), (released_lanes, mut releases)) =
        (request.into_parts(), unbounded_channel());
    let budget = stream.gates.large_requests.clone();
    let wants_heartbeats = AtomicBool::new(false);
    let on_heartbeats = || wants_heartbeats.store(true, Relaxed);
    let lists = R::methods().into_iter().map(|(field, method)| (field, method.lists));
    let lists = lists.filter(|(_, lists)| !lists.is_empty()).collect();
    let account = stream.principal.account;
    let mut inbox = pin!(Some(inbox::calls(body, lists, budget, account, on_heartbeats)));
    let mut stopping = pin!(stream.gates.stopping.clone().cancelled_owned());
    let mut gone = pin!(send_buffer.closed());
    let mut calls = OpenCalls::new::<R>(stream, head, send_buffer, released_lanes);
    let mut running = FuturesUnordered::new();
    let start = |Start { id, admitted, request }| {
        let answering = AssertUnwindSafe(rpcs.answer(admitted, request)).catch_unwind();
        answering.map(move |reply| (id, reply.unwrap_or_else(|_| Err(Error::Panicked.into()))))
    };
    // Set once no more calls are taken.
    let mut end: Option<Status> = None;

    let session = poll_fn(|context| {
        if gone.as_mut().poll(context).is_ready() {
            return Poll::Ready(None);
        }
        if end.as_ref().is_none_or(|end| end.code() == Code::Ok)
            && stopping.as_mut().poll(context).is_ready()
        {
            end = Some(Error::ShuttingDown.into());
        }
        let mut steps = 0;
        loop {
            let before = steps;
            while end.is_none()
                && steps < STEPS_AT_ONCE / 2
                && calls.takes_calls()
                && let Some(mut inbox) = inbox.as_mut().as_pin_mut()
                && let Poll::Ready(next) = inbox.poll_next_unpin(context)
            {
                let next = next.unwrap_or_else(|| Err(Status::ok("")));
                end = next.and_then(|received| calls.receive(received)).err();
                steps += 1;
            }
            running.extend(calls.starts.drain(..).map(start));
            while let Poll::Ready(Some((id, reply))) = running.poll_next_unpin(context) {
                calls.replied(id, reply);
                steps += 1;
            }
            while let Poll::Ready(Some(id)) = releases.poll_recv(context) {
                calls.release_lane(id);
                steps += 1;
            }
            while steps < STEPS_AT_ONCE && calls.poll_update(context).is_ready() {
                steps += 1;
            }
            if steps >= STEPS_AT_ONCE / 2 {
                context.waker().wake_by_ref();
                break;
            } else if steps == before {
                break;
            }
        }
        if end.is_some() {
            // What was left unread would take up the window of the connection's other streams.
            inbox.set(None);
        }
        calls.shrink();
        if wants_heartbeats.load(Relaxed) {
            calls.send_buffer.poll_heartbeat(context);
        }
        let was_full = calls.send_buffer.is_full();
        if calls.send_buffer.poll_flush(context) == Poll::Ready(Err(())) {
            return Poll::Ready(None);
        }
        if was_full && !calls.send_buffer.is_full() {
            context.waker().wake_by_ref();
        }
        // Even after an error the stream ends only once the calls under way have been answered.
        let is_done = |end: &mut Status| {
            if end.code() == Code::Ok { calls.is_empty() } else { calls.unanswered == 0 }
        };
        end.take_if(is_done).map_or(Poll::Pending, |end| Poll::Ready(Some(end)))
    });
    // The task yields by STEPS_AT_ONCE instead of Tokio's cooperative budget. Once that budget is
    // spent, `running` would still poll every ready call, and each would only be told to wait.
    let end = unconstrained(session).await?;
    Some((calls.close(), end))
}
