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

use super::calls::{Calls, Opening};
use super::inbox;
use super::ledger::{Ledger, Start};
use super::outbox::Outbox;
use crate::engine::Error;

/// How much the task does before it lets others run.
const STEPS_AT_ONCE: usize = 1_024;

pub async fn run<C: Calls>(
    calls: Arc<C>,
    opening: Opening,
    request: Request<Body>,
    outbox: Outbox,
) {
    // Only the outbox waits for the client. A watch that was still opening would keep its game's lock.
    if let Some((outbox, end)) = serve(calls, opening, request, outbox).await {
        outbox.end(end).await;
    }
}

/// Gives what is left to send, unless the client has gone.
async fn serve<C: Calls>(
    calls: Arc<C>,
    opening: Opening,
    request: Request<Body>,
    outbox: Outbox,
) -> Option<(Outbox, Status)> {
    let ((head, body), (turns, mut ended_turns)) = (request.into_parts(), unbounded_channel());
    let room = opening.gates.large_requests.clone();
    let wants_heartbeats = AtomicBool::new(false);
    let on_heartbeats = || wants_heartbeats.store(true, Relaxed);
    let mut inbox = pin!(Some(inbox::calls(body, room, opening.principal.account, on_heartbeats)));
    let mut stopping = pin!(opening.gates.stopping.clone().cancelled_owned());
    let mut gone = pin!(outbox.closed());
    let mut ledger = Ledger::new::<C>(opening, head, outbox, turns);
    let mut running = FuturesUnordered::new();
    let begin = |Start { id, admitted, request }| {
        let answering = AssertUnwindSafe(calls.answer(admitted, request)).catch_unwind();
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
                && ledger.takes_calls()
                && let Some(mut inbox) = inbox.as_mut().as_pin_mut()
                && let Poll::Ready(next) = inbox.poll_next_unpin(context)
            {
                let next = next.unwrap_or_else(|| Err(Status::ok("")));
                end = next.and_then(|received| ledger.receive(received)).err();
                steps += 1;
            }
            running.extend(ledger.starts.drain(..).map(begin));
            while let Poll::Ready(Some((id, reply))) = running.poll_next_unpin(context) {
                ledger.replied(id, reply);
                steps += 1;
            }
            while let Poll::Ready(Some(id)) = ended_turns.poll_recv(context) {
                ledger.end_turn(id);
                steps += 1;
            }
            while steps < STEPS_AT_ONCE && ledger.poll_update(context).is_ready() {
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
        ledger.shrink();
        if wants_heartbeats.load(Relaxed) {
            ledger.outbox.poll_heartbeat(context);
        }
        let was_full = ledger.outbox.is_full();
        if ledger.outbox.poll_flush(context) == Poll::Ready(Err(())) {
            return Poll::Ready(None);
        }
        if was_full && !ledger.outbox.is_full() {
            context.waker().wake_by_ref();
        }
        // An error waits for the calls under way, so that every call that was made is answered.
        let is_done = |end: &mut Status| {
            if end.code() == Code::Ok { ledger.is_empty() } else { ledger.unanswered == 0 }
        };
        end.take_if(is_done).map_or(Poll::Pending, |end| Poll::Ready(Some(end)))
    });
    // Tokio's own rationing would have each yield poll every call that is ready, in vain.
    let end = unconstrained(session).await?;
    Some((ledger.close(), end))
}
