//! One stream's open calls: admitting each, where it runs, and its answers.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_util::stream::AbortHandle;
use http::request::Parts;
use tokio::sync::mpsc::UnboundedSender;
use tokio::time::Instant;
use tonic::{Code, Status};

use super::calls::{Calls, Describe, Opening, Reply};
use super::inbox::Received;
use super::lanes::Lanes;
use super::outbox::Outbox;
use super::shrink::{KEPT, shrink};
use super::upstream::Upstreams;
use super::watches::{Label, Watches};
use super::withdrawals::Withdrawals;
use crate::common::budget::{Account, Limit, Permit};
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::Error;
use crate::store::Peer;
use crate::transport::forward::FORWARDED;
use crate::transport::place::{CallId, Place, Turn};
use crate::transport::policy::Admitted;
use crate::transport::principal::WITHDRAWN;
use crate::transport::response::LARGE_BYTES;
use crate::transport::streaming::Messages;
use crate::transport::tally::{Meter, Tally};
use crate::transport::{Method, Principal, Staging, status};
use crate::v1::answer::Response;
use crate::v1::{self, ErrorReason, call};

const MAX_UNANSWERED: usize = 4_096;
/// So many calls may run here when there is no room for large answers.
const FEW_CALLS: usize = 64;
/// No header is longer. A watch keeps its token after its request's room has been given back.
const MAX_TOKEN_BYTES: usize = 16 << 10;
const DONE: Response = Response::Done(v1::CallDone {});

/// A call whose turn has come.
pub struct Start {
    pub id: CallId,
    pub admitted: Admitted,
    pub request: call::Request,
}

/// A call that has not had its last answer.
struct Open {
    id: CallId,
    method: Method,
    principal: Principal,
    tally: Tally,
    began: Instant,
    /// Kept until it runs, and in a cluster until it is known to run here.
    call: v1::Call,
    place: Option<Place>,
    request_room: Option<Arc<Permit>>,
    /// For its answer, or for its wait on another server.
    room: Option<Arc<Permit>>,
    watch: Option<AbortHandle>,
    withdrawal: Option<AbortHandle>,
}

pub struct Ledger {
    opening: Opening,
    /// Another server sends the calls. It must never find this stream unread, since that would
    /// hold up its connection's other streams, so want of room ends the stream instead.
    is_relayed: bool,
    may_forward: bool,
    describe: Describe,
    methods: Vec<(Method, Arc<Meter>)>,
    open: HashMap<u64, Box<Open>>,
    serial: u64,
    /// How many of `open` are not watches.
    pub unanswered: usize,
    lanes: Lanes,
    turns: UnboundedSender<CallId>,
    pub starts: Vec<Start>,
    watches: Watches,
    staging: Staging,
    withdrawals: Withdrawals,
    upstreams: Upstreams,
    pub outbox: Outbox,
}

impl Ledger {
    pub fn new<C: Calls>(
        opening: Opening,
        head: Parts,
        outbox: Outbox,
        turns: UnboundedSender<CallId>,
    ) -> Self {
        let Opening { gates, source, .. } = &opening;
        let metered =
            |method: Method| (method, Meter::new(Arc::clone(&gates.metrics), method.name));
        let is_forwarded = head.headers.contains_key(FORWARDED);
        Self {
            is_relayed: is_forwarded
                && gates.forwarder.is_some()
                && (source.vouched || source.account == Account::Trusted),
            may_forward: !is_forwarded && gates.forwarder.is_some(),
            describe: C::describe,
            methods: C::methods().into_iter().map(metered).collect(),
            open: HashMap::new(),
            serial: 0,
            unanswered: 0,
            lanes: Lanes::default(),
            turns,
            starts: Vec::new(),
            watches: Watches::default(),
            staging: Staging::multiplexed(gates.large_answers.clone()),
            withdrawals: Withdrawals::default(),
            upstreams: Upstreams::new(opening.clone(), head),
            outbox,
            opening,
        }
    }

    pub fn takes_calls(&self) -> bool {
        self.is_relayed
            || (self.unanswered < MAX_UNANSWERED
                && !self.outbox.is_full()
                && self.check_room().is_ok())
    }

    /// Updates and other servers' answers wait for the client, but those of calls made here cannot.
    fn check_room(&self) -> Result<(), &'static Limit> {
        let here =
            self.open.len().saturating_sub(self.watches.count() + self.upstreams.open_calls());
        if here < FEW_CALLS && !self.outbox.is_full() {
            return Ok(());
        }
        self.outbox.check_room_for_backlog()
    }

    pub fn shrink(&mut self) {
        shrink(&mut self.open);
        self.starts.shrink_to(KEPT);
        self.lanes.shrink();
        self.upstreams.shrink();
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Ends whatever is still open.
    pub fn close(self) -> Outbox {
        self.outbox
    }

    /// An error ends the stream.
    pub fn receive(&mut self, (mut call, request_room): Received) -> Result<(), Status> {
        if self.is_relayed {
            self.check_room().map_err(Error::from)?;
        }
        let tag = call.tag;
        if self.open.contains_key(&tag) {
            let problem = format_args!("{tag} is still in use; give each open call its own");
            return Err(Error::Invalid(Violations::one("calls.tag", problem)).into());
        }
        if let Some(call::Request::Unwatch(watch)) = call.request {
            self.end_watch(watch, Ok(DONE));
            self.outbox.push(tag, DONE);
            return Ok(());
        }
        if let Some(token) = call.token.as_mut().filter(|token| token.len() > MAX_TOKEN_BYTES) {
            *token = "too-long".into();
        }
        let described = call.request.as_ref().and_then(self.describe);
        let Some(((method, meter), game)) =
            described.and_then(|(n, game)| Some((self.methods.get(n)?, game)))
        else {
            self.outbox.push(
                tag,
                failure(&Status::unimplemented("this server knows no such kind of call")),
            );
            return Ok(());
        };
        let Opening { gates, principal, source, .. } = &self.opening;
        let principal = match call.token.as_deref() {
            Some(token) => {
                gates.authenticator.identify(Some(token).filter(|token| !token.is_empty()), *source)
            }
            None => principal.clone(),
        };
        self.serial += 1;
        let id = CallId { tag, serial: self.serial, game: GameId::parse(game) };
        let admitted = gates.admit(method, principal.account).map_err(Error::from);
        let admitted = admitted.and_then(|permit| {
            gates.authenticator.authorize(&principal, method.scope).and(Ok(permit))
        });
        let (place, refusal) = match admitted {
            Ok(permit) => (Some(Place::in_turn(permit, Turn(self.turns.clone(), id))), None),
            Err(refusal) => (None, Some(refusal)),
        };
        let (method, tally, began) = (*method, Tally::new(Arc::clone(meter)), Instant::now());
        self.unanswered += usize::from(!method.streams_responses);
        // The withdrawal of the stream's own key ends the whole stream.
        let has_own_token = method.streams_responses && call.token.is_some();
        let withdrawal = if has_own_token { self.withdrawals.add(tag, &principal) } else { None };
        let open = Open {
            id,
            method,
            principal,
            tally,
            began,
            call,
            place,
            request_room,
            room: None,
            watch: None,
            withdrawal,
        };
        self.open.insert(tag, Box::new(open));
        match refusal {
            Some(refusal) => self.finish(tag, Err(refusal.into())),
            None if self.lanes.join(id) && !self.begin(id) => self.end_turn(id),
            None => {}
        }
        Ok(())
    }

    /// Lets the calls behind `id` begin, up to the first that runs here.
    pub fn end_turn(&mut self, mut id: CallId) {
        while let Some(next) = self.lanes.after(id).filter(|&next| !self.begin(next)) {
            id = next;
        }
    }

    /// Whether the call now runs here.
    fn begin(&mut self, id: CallId) -> bool {
        let gates = &self.opening.gates;
        let forwarder = gates.forwarder.as_ref().filter(|_| self.may_forward);
        if let Some(owner) =
            forwarder.zip(id.game).and_then(|(forwarder, game)| forwarder.known_owner(game))
        {
            self.forward(id, owner);
            return false;
        }
        let Some(open) = self.open.get_mut(&id.tag) else { return false };
        match gates.room_for_answer(&open.method, open.principal.account, 0) {
            Ok(room) => open.room = room.map(Arc::new),
            Err(refusal) => {
                self.finish(id.tag, Err(refusal.into()));
                return false;
            }
        }
        let request =
            if self.may_forward { open.call.request.clone() } else { open.call.request.take() };
        let start = request.zip(open.place.clone()).map(|(request, place)| Start {
            id,
            admitted: Admitted {
                principal: open.principal.clone(),
                place,
                staging: self.staging.clone(),
            },
            request,
        });
        self.starts.extend(start);
        true
    }

    /// What came of running a call here.
    pub fn replied(&mut self, id: CallId, reply: Result<Reply, Status>) {
        // A watch may have been ended while it was opening.
        if self.open.get(&id.tag).is_some_and(|open| open.id == id) {
            match reply {
                Ok(Reply::One(response)) => self.finish(id.tag, Ok(response)),
                Ok(Reply::Many(field, updates)) => self.watch(id.tag, field, updates),
                Err(status) => match status::cause_of(&status) {
                    Some(Error::NotOwner(owner)) if self.may_forward => {
                        self.forward(id, Arc::clone(owner))
                    }
                    _ => self.finish(id.tag, Err(status)),
                },
            }
        }
        self.end_turn(id);
    }

    fn forward(&mut self, id: CallId, owner: Arc<Peer>) {
        let Some(open) = self.open.get_mut(&id.tag) else { return };
        match self.upstreams.send(id, std::mem::take(&mut open.call), open.principal.account, owner)
        {
            Ok(_) if open.method.streams_responses => open.request_room = None,
            // The wait is the owner's to limit, and must not keep calls on other games out of here.
            Ok(room) => (open.place, open.room) = (None, Some(room)),
            Err(refusal) => self.finish(id.tag, Err(refusal.into())),
        }
    }

    fn watch(&mut self, tag: u64, field: u32, updates: Messages) {
        let Some(open) = self.open.get_mut(&tag) else { return };
        let watch =
            self.watches.add(Label { tag, field, account: open.principal.account }, updates);
        open.tally.answered(open.began.elapsed());
        (open.watch, open.call, open.request_room) = (Some(watch), v1::Call::default(), None);
    }

    /// Whether it waits for its turn, is opening, or is open here or at another server.
    fn end_watch(&mut self, tag: u64, answer: Result<Response, Status>) {
        if let Some(open) = self.open.get(&tag).filter(|open| open.method.streams_responses) {
            self.lanes.leave(open.id);
            self.finish(tag, answer);
        }
    }

    /// Passes on one update of a watch, or one answer of another server's, if the client has room.
    pub fn poll_update(&mut self, context: &mut Context<'_>) -> Poll<()> {
        // First, so that no watch gets another update once its key is gone.
        if let Poll::Ready(tag) = self.withdrawals.poll_next(context) {
            self.end_watch(tag, Err(WITHDRAWN.into()));
            return Poll::Ready(());
        }
        // Answers that have been read from another server count against no limit until they are relayed.
        if (!self.outbox.is_full() || self.upstreams.holds_answers())
            && let Poll::Ready((tag, answer)) = self.upstreams.poll_answer(context)
        {
            self.relay(tag, answer);
            return Poll::Ready(());
        }
        if self.outbox.is_full() {
            return Poll::Pending;
        }
        match ready!(self.watches.poll_next(context)) {
            (Label { tag, field, account }, Some(Ok(update))) => {
                match self.check_update(account, update.len()) {
                    Ok(()) => self.outbox.push_encoded(tag, field, &update),
                    Err(refusal) => self.finish(tag, Err(refusal)),
                }
            }
            (label, Some(Err(status))) => self.finish(label.tag, Err(status)),
            (label, None) => self.finish(label.tag, Ok(DONE)),
        }
        Poll::Ready(())
    }

    fn relay(&mut self, tag: u64, answer: Result<Response, Status>) {
        let Some(open) = self.open.get(&tag) else { return };
        match answer {
            Ok(last @ (Response::Done(_) | Response::Error(_))) => self.finish(tag, Ok(last)),
            Ok(update) if open.method.streams_responses => {
                match self.check_update(open.principal.account, update.encoded_len()) {
                    Ok(()) => self.outbox.push(tag, update),
                    Err(refusal) => self.finish(tag, Err(refusal)),
                }
            }
            last => self.finish(tag, last),
        }
    }

    fn check_update(&self, account: Account, bytes: usize) -> Result<(), Status> {
        if bytes > LARGE_BYTES {
            self.opening.gates.large_answers.take(account, bytes).map_err(Error::from)?;
        }
        Ok(())
    }

    /// Gives a call its last answer.
    fn finish(&mut self, tag: u64, answer: Result<Response, Status>) {
        let Some(mut open) = self.open.remove(&tag) else { return };
        if let Some(Error::LimitReached(limit)) = answer.as_ref().err().and_then(status::cause_of) {
            open.tally.refused(limit, self.opening.source.address);
        }
        let response = answer.unwrap_or_else(|status| failure(&status));
        let error = if let Response::Error(error) = &response { Some(error) } else { None };
        let has_moved = error.is_some_and(|error| {
            matches!(error.reason(), ErrorReason::OwnerChanged | ErrorReason::ShuttingDown)
        });
        self.upstreams.forget(open.id, open.method.streams_responses, has_moved);
        open.tally.end(error.map_or(Code::Ok, |error| Code::from_i32(error.code)));
        if let Some(withdrawal) = &open.withdrawal {
            withdrawal.abort();
        }
        match &open.watch {
            Some(watch) => watch.abort(),
            None => open.tally.answered(open.began.elapsed()),
        }
        self.unanswered -= usize::from(!open.method.streams_responses);
        self.outbox.push(tag, response);
    }
}

fn failure(status: &Status) -> Response {
    let (code, reason) = (status.code().into(), status::reason(status).into());
    Response::Error(v1::CallError { code, reason, message: status.message().into() })
}
