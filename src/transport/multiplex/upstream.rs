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

use super::shrink::{KEPT, shrink};
use crate::common::task;
use crate::engine::Error;
use crate::transport::call::{Admitted, CallId};
use crate::transport::forward::{ForwardPermit, Head, Owner, Unanswered};
use crate::transport::wire::framing::{next_message, put_message, until_sent};
use crate::transport::wire::request::SMALL_REQUEST_BYTES;
use crate::v1::answer::Response;
use crate::v1::{Answer, Call, MultiplexRequest, MultiplexResponse, call};

/// Few enough to make a small request as a rule, which needs no permit at the owner. If they make a
/// large one, each goes alone.
const CALLS_A_MESSAGE: usize = 24;
/// No serial is 0, so the answer to this tag is nobody's.
const UNHEARD: u64 = 0;

/// A call keeps its permit until the connection has sent it, even if it is a watch that has ended.
type Queued = (Call, Option<Arc<ForwardPermit>>);

enum Heard {
    Answers(Vec<Answer>),
    /// The stream to this server has ended, and its open calls get this.
    Ended(Uuid, Status),
}

pub struct Upstreams {
    stream: Arc<Admitted>,
    head: Head,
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
    pub fn new(stream: Arc<Admitted>, head: &Parts) -> Self {
        let (queues, heard, answers, sent, failed) = Default::default();
        Self {
            stream,
            head: Head::of(&head.uri, &head.headers),
            queues,
            heard,
            answers,
            sent,
            failed,
        }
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

    /// Gives the permit that the call has for its wait.
    pub fn send(
        &mut self,
        id: CallId,
        call: Call,
        admitted: &Arc<Admitted>,
        owner: Arc<Owner>,
    ) -> Result<Arc<ForwardPermit>, Error> {
        let permit = Arc::new(owner.permit(admitted, call.encoded_len())?);
        owner.forwarded.inc();
        self.sent.insert(id.serial, (id.tag, owner.peer.id));
        let queue = self.queues.entry(owner.peer.id).or_insert_with(|| {
            let (queue, heard) = open(Arc::clone(&self.stream), self.head.clone(), owner);
            self.heard.push(heard);
            queue
        });
        queue.send((Call { tag: id.serial, ..call }, Some(Arc::clone(&permit)))).ok();
        Ok(permit)
    }

    /// For a call that has had its last answer. Gives whether it had been forwarded.
    pub fn forget(&mut self, id: CallId, is_watch: bool) -> bool {
        let Some((_, server)) = self.sent.remove(&id.serial) else { return false };
        if let Some(queue) = self.queues.get(&server).filter(|_| is_watch) {
            let request = Some(call::Request::Unwatch(id.serial));
            queue.send((Call { tag: UNHEARD, token: None, request }, None)).ok();
        }
        true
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
    stream: Arc<Admitted>,
    head: Head,
    owner: Arc<Owner>,
) -> (UnboundedSender<Queued>, BoxStream<'static, Heard>) {
    let ((calls, queue), (opened, answers), server) =
        (unbounded_channel(), oneshot::channel(), owner.peer.id);
    // Opening takes a lock that other streams share. So it gets a task of its own, since `heard`
    // is not polled while the client is behind.
    task::spawn(async move {
        // The owner works out each call's account from that call's token, or else from this one.
        let sent = owner.send(&stream, stream.source.account, head, None).await;
        drop(stream);
        let refusal = match sent {
            Ok((response, requests)) => match Status::from_header_map(response.headers()) {
                Some(refusal) => refusal,
                None => {
                    opened.send(Ok(response.into_body())).ok()?;
                    return write(queue, requests).await;
                }
            },
            Err(Unanswered::Refused(refusal)) => refusal.into(),
            Err(Unanswered::NotSent | Unanswered::Lost(_)) => Error::OwnerChanged.into(),
        };
        opened.send(Err(refusal)).ok()
    });
    let heard = stream! {
        let mut end = Status::from(Error::OwnerChanged);
        match answers.await {
            // Each frame of data is whole messages.
            Ok(Ok(mut body)) => while let Some(Ok(frame)) = body.frame().await {
                let said = frame.trailers_ref().and_then(Status::from_header_map);
                end = said.filter(|said| said.code() != Code::Ok).unwrap_or(end);
                yield Heard::Answers(answers_in(&frame.into_data().unwrap_or_default()));
            },
            Ok(Err(refusal)) => end = refusal,
            Err(_) => {}
        }
        yield Heard::Ended(server, end);
    };
    (calls, heard.boxed())
}

fn answers_in(mut messages: &[u8]) -> Vec<Answer> {
    let mut all = MultiplexResponse::default();
    while let Some(message) = next_message(&mut messages) {
        all.merge(message).ok();
    }
    all.answers
}

async fn write(
    mut queue: UnboundedReceiver<Queued>,
    mut requests: SendStream<Bytes>,
) -> Option<()> {
    let mut queued = Vec::new();
    while queue.recv_many(&mut queued, CALLS_A_MESSAGE).await > 0 {
        let (calls, permits): (_, Vec<_>) = queued.drain(..).unzip();
        let (mut request, mut framed) = (MultiplexRequest { calls, heartbeats: false }, Vec::new());
        if request.encoded_len() <= SMALL_REQUEST_BYTES {
            put_message(&request, &mut framed);
            request.calls.clear();
        }
        for call in request.calls.drain(..) {
            put_message(&MultiplexRequest { calls: vec![call], heartbeats: false }, &mut framed);
        }
        requests.send_data(until_sent(framed.into(), permits), false).ok()?;
    }
    None
}
