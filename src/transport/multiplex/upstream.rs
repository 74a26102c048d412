//! In a cluster: one stream's own streams to other servers, for the calls on their games.

use std::collections::HashMap;
use std::sync::Arc;
use std::task::{Context, Poll};

use async_stream::stream;
use bytes::Bytes;
use futures_util::stream::{BoxStream, SelectAll, StreamExt};
use h2::SendStream;
use http::request::Parts;
use http_body_util::BodyExt;
use prost::Message;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tonic::{Code, Status};
use uuid::Uuid;

use super::calls::Opening;
use super::shrink::{KEPT, shrink};
use crate::common::budget::{Account, Permit};
use crate::common::task;
use crate::engine::Error;
use crate::store::Peer;
use crate::transport::place::CallId;
use crate::transport::request::{PREFIX, SMALL_REQUEST_BYTES, message_length};
use crate::transport::response::until_sent;
use crate::transport::streaming;
use crate::v1::answer::Response;
use crate::v1::{Answer, Call, MultiplexRequest, MultiplexResponse, call};

/// So few that they usually make a small request, which the owner never lacks room for. If not, each
/// goes alone.
const CALLS_A_MESSAGE: usize = 24;
/// No serial is 0, so the answer to this tag is nobody's.
const UNHEARD: u64 = 0;

/// A call keeps its room until the connection has sent it, even if it is a watch that has ended.
type Queued = (Call, Option<Arc<Permit>>);

enum Heard {
    Answers(Vec<Answer>),
    /// The stream to this server has ended, and its open calls get this.
    Ended(Uuid, Status),
}

pub struct Upstreams {
    opening: Opening,
    head: Arc<Parts>,
    queues: HashMap<Uuid, UnboundedSender<Queued>>,
    heard: SelectAll<BoxStream<'static, Heard>>,
    /// The rest of what was last heard.
    answers: std::vec::IntoIter<Answer>,
    /// By serial, which is its tag at its server: each open call's own tag, and that server.
    sent: HashMap<u64, (u64, Uuid)>,
    /// The serials of calls whose stream has ended.
    failed: Vec<(u64, Status)>,
}

impl Upstreams {
    pub fn new(opening: Opening, head: Parts) -> Self {
        let (queues, heard, answers, sent, failed) = Default::default();
        Self { opening, head: head.into(), queues, heard, answers, sent, failed }
    }

    pub fn open_calls(&self) -> usize {
        self.sent.len()
    }

    pub fn holds_answers(&self) -> bool {
        self.answers.len() > 0
    }

    pub fn shrink(&mut self) {
        if !self.holds_answers() {
            self.answers = Default::default();
        }
        shrink(&mut self.sent);
        if self.failed.is_empty() {
            self.failed.shrink_to(KEPT);
        }
    }

    /// Gives the room that the call takes while it waits.
    pub fn send(
        &mut self,
        id: CallId,
        call: Call,
        account: Account,
        owner: Arc<Peer>,
    ) -> Result<Arc<Permit>, Error> {
        let forwarder = self.opening.gates.forwarder.as_ref().ok_or(Error::OwnerChanged)?;
        let room = Arc::new(forwarder.room(account, call.encoded_len())?);
        forwarder.note_forwarded(id.game, &owner);
        self.sent.insert(id.serial, (id.tag, owner.id));
        let queue = self.queues.entry(owner.id).or_insert_with(|| {
            let (queue, heard) = open(self.opening.clone(), Arc::clone(&self.head), owner);
            self.heard.push(heard);
            queue
        });
        queue.send((Call { tag: id.serial, ..call }, Some(Arc::clone(&room)))).ok();
        Ok(room)
    }

    /// For a call that has had its last answer, wherever it ran.
    pub fn forget(&mut self, id: CallId, is_watch: bool, has_moved: bool) {
        let Some((_, server)) = self.sent.remove(&id.serial) else { return };
        if let Some(queue) = self.queues.get(&server).filter(|_| is_watch) {
            let request = Some(call::Request::Unwatch(id.serial));
            queue.send((Call { tag: UNHEARD, token: None, request }, None)).ok();
        }
        if let Some((forwarder, game)) =
            self.opening.gates.forwarder.as_ref().zip(id.game).filter(|_| has_moved)
        {
            forwarder.forget_owner(game);
        }
    }

    /// The next answer, under its call's own tag.
    pub fn poll_answer(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<(u64, Result<Response, Status>)> {
        loop {
            while let Some((serial, status)) = self.failed.pop() {
                if let Some(&(tag, _)) = self.sent.get(&serial) {
                    return Poll::Ready((tag, Err(status)));
                }
            }
            for Answer { tag: serial, response } in self.answers.by_ref() {
                if let Some((&(tag, _), response)) = self.sent.get(&serial).zip(response) {
                    return Poll::Ready((tag, Ok(response)));
                }
            }
            match self.heard.poll_next_unpin(context) {
                Poll::Ready(Some(Heard::Answers(answers))) => self.answers = answers.into_iter(),
                Poll::Ready(Some(Heard::Ended(server, status))) => {
                    self.queues.remove(&server);
                    let lost = self.sent.iter().filter(|(_, (_, at))| *at == server);
                    self.failed.extend(lost.map(|(&serial, _)| (serial, status.clone())));
                }
                Poll::Ready(None) | Poll::Pending => return Poll::Pending,
            }
        }
    }
}

fn open(
    opening: Opening,
    head: Arc<Parts>,
    owner: Arc<Peer>,
) -> (UnboundedSender<Queued>, BoxStream<'static, Heard>) {
    let ((calls, queue), (opened, answers), server) =
        (unbounded_channel(), oneshot::channel(), owner.id);
    // Opening takes a lock that other streams share, and a stream may be left at any await.
    task::spawn(async move {
        let Opening { gates, principal, source, .. } = opening;
        let voucher = gates.voucher(source.account);
        match gates.forwarder.as_ref()?.open(owner, &head, principal.account, voucher).await {
            Ok((requests, body)) => {
                opened.send(Ok(body)).ok()?;
                write(queue, requests).await
            }
            Err(refusal) => opened.send(Err(refusal)).ok(),
        }
    });
    let heard = stream! {
        let mut end = Status::from(Error::OwnerChanged);
        match answers.await {
            // Each frame of data is whole messages.
            Ok(Ok(mut body)) => while let Some(Ok(frame)) = body.frame().await {
                let said = frame.trailers_ref().and_then(Status::from_header_map);
                end = said.filter(|said| said.code() != Code::Ok).unwrap_or(end);
                yield Heard::Answers(answers_in(frame.into_data().unwrap_or_default()));
            },
            Ok(Err(refusal)) => end = refusal,
            Err(_) => {}
        }
        yield Heard::Ended(server, end);
    };
    (calls, heard.boxed())
}

fn answers_in(mut messages: Bytes) -> Vec<Answer> {
    let mut all = MultiplexResponse::default();
    while let Some(length) = message_length(&messages) {
        all.merge(messages.split_to(PREFIX + length).split_off(PREFIX)).ok();
    }
    all.answers
}

async fn write(
    mut queue: UnboundedReceiver<Queued>,
    mut requests: SendStream<Bytes>,
) -> Option<()> {
    let mut queued = Vec::new();
    while queue.recv_many(&mut queued, CALLS_A_MESSAGE).await > 0 {
        let (calls, rooms): (_, Vec<_>) = queued.drain(..).unzip();
        let (mut request, mut framed) = (MultiplexRequest { calls, heartbeats: false }, Vec::new());
        if request.encoded_len() <= SMALL_REQUEST_BYTES {
            streaming::frame(&request, &mut framed);
            request.calls.clear();
        }
        for call in request.calls.drain(..) {
            streaming::frame(
                &MultiplexRequest { calls: vec![call], heartbeats: false },
                &mut framed,
            );
        }
        requests.send_data(until_sent(framed.into(), rooms), false).ok()?;
    }
    None
}
