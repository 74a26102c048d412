//! One stream's open calls by their tags: where each runs, and its answers.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::stream::AbortHandle;
use http::request::Parts;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedSender;
use tonic::{Code, Status};

use super::inbox::Received;
use super::interruptions::Interruptions;
use super::lanes::Lanes;
use super::rpcs::{Describe, Reply, Rpcs};
use super::send_buffer::SendBuffer;
use super::shrink::{KEPT, shrink};
use super::upstream::Upstreams;
use super::watches::{Label, Watches};
use crate::common::budget::{Account, Limit, Permit};
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::Error;
use crate::transport::call::{Admitted, Arrival, CallId, InStream, MeteredMethod, OpenCall};
use crate::transport::forward::{FORWARDED, ForwardPermit, Forwarder, Owner};
use crate::transport::wire::status;
use crate::transport::wire::streaming::Messages;
use crate::v1::answer::Response;
use crate::v1::{self, ErrorReason, call};

const MAX_UNANSWERED: usize = 4_096;
/// So many calls may run here even when the limit on large answers has been reached.
const FEW_CALLS: usize = 64;
/// So many of a stream's watches may be building a message, or holding a large one. The rest wait
/// and are not refused, so a client that reads can open any number at once.
const RESERVATIONS: usize = 32;
/// No header is longer. A watch keeps its token after its request's permit has been given back.
const MAX_TOKEN_BYTES: usize = 16 << 10;
const DONE: Response = Response::Done(v1::CallDone {});

/// A call that is at the head of its lane, and ready for its handler.
pub struct Start {
    pub id: CallId,
    pub admitted: Arc<Admitted>,
    pub request: call::Request,
}

/// A call that has not had its last answer.
struct Entry {
    id: CallId,
    call: OpenCall,
    /// From when it is at the head of its lane.
    admitted: Option<Arc<Admitted>>,
    /// Kept until it runs, and in a cluster until it is known to run here.
    sent: v1::Call,
    sent_bytes: usize,
    request_permit: Option<Arc<Permit>>,
    forward_permit: Option<Arc<ForwardPermit>>,
    watch: Option<AbortHandle>,
    interruption: Option<AbortHandle>,
}

pub struct OpenCalls {
    stream: Arc<Admitted>,
    /// Another server sends the calls. Backpressure on this stream would hold up the other streams
    /// of its connection, so at a limit the stream ends instead.
    is_relayed: bool,
    /// `None` if every call must be answered here.
    forwarder: Option<Arc<Forwarder>>,
    describe: Describe,
    methods: Vec<Arc<MeteredMethod>>,
    entries: HashMap<u64, Box<Entry>>,
    serial: u64,
    /// How many of `entries` are not watches.
    pub unanswered: usize,
    lanes: Lanes,
    released_lanes: UnboundedSender<CallId>,
    pub starts: Vec<Start>,
    watches: Watches,
    reservations: Arc<Semaphore>,
    interruptions: Interruptions,
    upstreams: Upstreams,
    pub send_buffer: SendBuffer,
}

impl OpenCalls {
    pub fn new<R: Rpcs>(
        stream: Arc<Admitted>,
        mut head: Parts,
        send_buffer: SendBuffer,
        released_lanes: UnboundedSender<CallId>,
    ) -> Self {
        let Admitted { gates, source, .. } = &*stream;
        let metered = |(_, method)| MeteredMethod::new(method, Arc::clone(&gates.metrics));
        let forwarder = head.extensions.remove::<Arc<Forwarder>>();
        let is_forwarded = head.headers.contains_key(FORWARDED);
        Self {
            is_relayed: is_forwarded
                && forwarder.is_some()
                && (source.vouched || source.account == Account::Trusted),
            forwarder: forwarder.filter(|_| !is_forwarded),
            describe: R::describe,
            methods: R::methods().into_iter().map(metered).collect(),
            entries: HashMap::new(),
            serial: 0,
            unanswered: 0,
            lanes: Lanes::default(),
            released_lanes,
            starts: Vec::new(),
            watches: Watches::default(),
            reservations: Arc::new(Semaphore::new(RESERVATIONS)),
            interruptions: Interruptions::default(),
            upstreams: Upstreams::new(Arc::clone(&stream), &head),
            send_buffer,
            stream,
        }
    }

    /// If not, the stream is read no further: that is its backpressure.
    pub fn takes_calls(&self) -> bool {
        self.is_relayed
            || (self.unanswered < MAX_UNANSWERED
                && !self.send_buffer.is_full()
                && self.check_backlog().is_ok())
    }

    /// Updates and other servers' answers wait until the client reads. The answers of calls that run
    /// here cannot wait, so many such calls are taken only while there is memory for their answers.
    fn check_backlog(&self) -> Result<(), &'static Limit> {
        let elsewhere = self.watches.count() + self.upstreams.open_calls();
        if self.entries.len() < elsewhere + FEW_CALLS && !self.send_buffer.is_full() {
            return Ok(());
        }
        self.send_buffer.check_backlog_fits()
    }

    pub fn shrink(&mut self) {
        shrink(&mut self.entries);
        self.starts.shrink_to(KEPT);
        self.lanes.shrink();
        self.upstreams.shrink();
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Ends whatever is still open.
    pub fn close(self) -> SendBuffer {
        self.send_buffer
    }

    /// An error ends the stream.
    pub fn receive(&mut self, received: Received) -> Result<(), Status> {
        if self.is_relayed {
            self.check_backlog().map_err(Error::from)?;
        }
        let tag = received.call.tag;
        if self.entries.contains_key(&tag) {
            let problem = format_args!("{tag} is still in use; give each open call its own");
            return Err(Error::Invalid(Violations::one("calls.tag", problem)).into());
        }
        if let Some(call::Request::Unwatch(watch)) = received.call.request {
            self.end_watch(watch, Ok(DONE));
            self.send_buffer.push(tag, DONE);
            return Ok(());
        }
        match self.open(received) {
            Err(refusal) => self.send_buffer.push(tag, failure(&refusal)),
            Ok(id) if self.lanes.join(id) && !self.start(id) => self.release_lane(id),
            Ok(_) => {}
        }
        Ok(())
    }

    fn open(
        &mut self,
        Received { call: mut sent, bytes, permit: request_permit }: Received,
    ) -> Result<CallId, Status> {
        if let Some(token) = sent.token.as_mut().filter(|token| token.len() > MAX_TOKEN_BYTES) {
            *token = "too-long".into();
        }
        let (method, game) = (sent.request.as_ref().and_then(self.describe))
            .and_then(|(n, game)| Some((self.methods.get(n)?, game)))
            .ok_or_else(|| Status::unimplemented("this server knows no such kind of call"))?;
        self.serial += 1;
        let id = CallId { tag: sent.tag, serial: self.serial, game: GameId::parse(game) };
        let in_stream = InStream {
            id,
            released_lanes: self.released_lanes.clone(),
            reservations: Arc::clone(&self.reservations),
        };
        let (stream, token) = (&*self.stream, sent.token.as_deref());
        let arrival = Arrival::Multiplexed { stream, token, in_stream };
        let call = OpenCall::begin(&stream.gates, method, arrival)?;
        let sent_bytes = match bytes {
            Ok(bytes) => bytes,
            Err(too_many) => return Err(call.fail(Error::Invalid(*too_many).into())),
        };
        self.unanswered += usize::from(!call.streams());
        // A call with no token has the stream's key, whose withdrawal ends the whole stream.
        let interruption = token.and_then(|_| self.interruptions.add(id.tag, &call));
        let (admitted, forward_permit, watch) = (None, None, None);
        let entry = Entry {
            id,
            call,
            admitted,
            sent,
            sent_bytes,
            request_permit,
            forward_permit,
            watch,
            interruption,
        };
        self.entries.insert(id.tag, Box::new(entry));
        Ok(id)
    }

    /// Starts the calls behind `id`, up to the first that runs here.
    pub fn release_lane(&mut self, mut id: CallId) {
        while let Some(next) = self.lanes.after(id).filter(|&next| !self.start(next)) {
            id = next;
        }
    }

    /// Whether the call now runs here.
    fn start(&mut self, id: CallId) -> bool {
        let Some(entry) = self.entries.get_mut(&id.tag) else { return false };
        // Only now, so that a long lane does not set aside a large answer for each of its calls.
        let admitted = match entry.call.admit(entry.sent_bytes) {
            Ok(admitted) => Arc::clone(entry.admitted.insert(admitted)),
            Err(refusal) => {
                self.finish(id.tag, Err(refusal.into()));
                return false;
            }
        };
        let forwarder = self.forwarder.as_ref().filter(|_| id.game.is_some());
        let request = match forwarder.map(|it| it.known_owner(id.game)) {
            None => entry.sent.request.take(),
            Some(None) => entry.sent.request.clone(),
            Some(Some(owner)) => {
                self.forward(id, owner);
                return false;
            }
        };
        self.starts.extend(request.map(|request| Start { id, admitted, request }));
        true
    }

    /// What came of running a call here.
    pub fn replied(&mut self, id: CallId, reply: Result<Reply, Status>) {
        // A watch may have been ended while it was opening.
        if self.entries.get(&id.tag).is_some_and(|entry| entry.id == id) {
            match reply {
                Ok(Reply::One(response)) => self.finish(id.tag, Ok(response)),
                Ok(Reply::Many(field, updates)) => self.watch(id.tag, field, updates),
                Err(status) => {
                    let cause = status::cause_of(&status);
                    match self.forwarder.as_ref().and_then(|it| it.learn_owner(id.game, cause)) {
                        Some(owner) => self.forward(id, owner),
                        None => self.finish(id.tag, Err(status)),
                    }
                }
            }
        }
        self.release_lane(id);
    }

    fn forward(&mut self, id: CallId, owner: Arc<Owner>) {
        let Some(entry) = self.entries.get_mut(&id.tag) else { return };
        let Some(admitted) = &entry.admitted else { return };
        // Its answer waits at the owner for as long as the client here is behind.
        entry.call.answer_permit = None;
        match self.upstreams.send(id, std::mem::take(&mut entry.sent), admitted, owner) {
            Ok(_) if entry.call.streams() => entry.watch_has_opened(),
            Ok(permit) => entry.forward_permit = Some(permit),
            Err(refusal) => self.finish(id.tag, Err(refusal.into())),
        }
    }

    fn watch(&mut self, tag: u64, field: u32, updates: Messages) {
        if let Some(entry) = self.entries.get_mut(&tag) {
            entry.watch = Some(self.watches.add(Label { tag, field }, updates));
            entry.watch_has_opened();
        }
    }

    /// Whether it waits in its lane, is opening, or is open here or at another server.
    fn end_watch(&mut self, tag: u64, answer: Result<Response, Status>) {
        if let Some(entry) = self.entries.get(&tag).filter(|entry| entry.call.streams()) {
            self.lanes.leave(entry.id);
            self.finish(tag, answer);
        }
    }

    /// Passes on one update of a watch, or one answer of another server's, unless the client is behind.
    pub fn poll_update(&mut self, context: &mut Context<'_>) -> Poll<()> {
        // First, so that no watch gets another update once its key is gone.
        if let Poll::Ready((tag, status)) = self.interruptions.poll_next(context) {
            self.end_watch(tag, Err(status));
            return Poll::Ready(());
        }
        // Answers that have been read from another server count against no limit until they are relayed.
        if (!self.send_buffer.is_full() || self.upstreams.holds_answers())
            && let Poll::Ready((tag, answer)) = self.upstreams.poll_answer(context)
        {
            self.relay(tag, answer);
            return Poll::Ready(());
        }
        if self.send_buffer.is_full() {
            return Poll::Pending;
        }
        match ready!(self.watches.poll_next(context)) {
            (Label { tag, field }, Some(Ok(update))) => {
                self.update(tag, update.len(), |buffer| buffer.push_encoded(tag, field, &update));
            }
            (label, Some(Err(status))) => self.finish(label.tag, Err(status)),
            (label, None) => self.finish(label.tag, Ok(DONE)),
        }
        Poll::Ready(())
    }

    fn relay(&mut self, tag: u64, answer: Result<Response, Status>) {
        let is_watch = self.entries.get(&tag).is_some_and(|entry| entry.call.streams());
        match answer {
            Ok(last @ (Response::Done(_) | Response::Error(_))) => self.finish(tag, Ok(last)),
            Ok(update) if is_watch => {
                self.update(tag, update.encoded_len(), |buffer| buffer.push(tag, update));
            }
            last => self.finish(tag, last),
        }
    }

    /// Lets `push` send a watch's update, or ends the watch if the limits refuse one of that size.
    /// From then on the send buffer's own permit covers it.
    fn update(&mut self, tag: u64, bytes: usize, push: impl FnOnce(&mut SendBuffer)) {
        let Some(entry) = self.entries.get(&tag) else { return };
        match entry.call.charge(bytes).map(drop) {
            Ok(()) => push(&mut self.send_buffer),
            Err(refusal) => self.finish(tag, Err(refusal.into())),
        }
    }

    /// Gives a call its last answer.
    fn finish(&mut self, tag: u64, answer: Result<Response, Status>) {
        let Some(entry) = self.entries.remove(&tag) else { return };
        let Entry { id, call, watch, interruption, .. } = *entry;
        watch.iter().chain(&interruption).for_each(AbortHandle::abort);
        self.unanswered -= usize::from(!call.streams());
        let was_forwarded = self.upstreams.forget(id, call.streams());
        let response = match answer {
            Err(status) => failure(&call.fail(status)),
            Ok(Response::Error(relayed)) => {
                call.end(Code::from_i32(relayed.code), None);
                Response::Error(relayed)
            }
            Ok(response) => {
                call.end(Code::Ok, None);
                response
            }
        };
        if let (Some(forwarder), Response::Error(error)) = (&self.forwarder, &response)
            && was_forwarded
            && matches!(error.reason(), ErrorReason::OwnerChanged | ErrorReason::ShuttingDown)
        {
            forwarder.forget_owner(id.game);
        }
        self.send_buffer.push(tag, response);
    }
}

impl Entry {
    fn watch_has_opened(&mut self) {
        self.call.answered();
        (self.sent, self.request_permit) = (v1::Call::default(), None);
    }
}

fn failure(status: &Status) -> Response {
    Response::Error(status::call_error(status))
}
