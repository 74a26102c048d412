//! A stream's answers on their way out. Those that are ready together leave as one message.

use std::collections::VecDeque;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_util::StreamExt;
use http_body::Frame;
use http_body_util::StreamBody;
use prost::{Message, encoding};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::sync::PollSender;
use tonic::Status;
use tonic::body::Body;

use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::common::protobuf::{begin_field, field_bytes};
use crate::contract::fields::multiplex_response;
use crate::transport::call::{Admitted, LARGE_BYTES};
use crate::transport::wire::framing::{PREFIX, write_prefix};
use crate::transport::wire::heartbeat::Heartbeat;
use crate::transport::wire::status;
use crate::v1::{Answer, answer};

const ANSWERS: u32 = multiplex_response::ANSWERS.number();
/// A message ends with the answer that brings it to this size. No new call or update is taken
/// while one of that size waits.
const MESSAGE_BYTES: usize = 32 << 10;
/// About what the answers to all of a stream's unanswered calls take.
const BACKLOG_BYTES: usize = 256 << 10;

pub struct SendBuffer {
    /// Each starts with a blank prefix. Only the last may grow.
    messages: VecDeque<Vec<u8>>,
    bytes: usize,
    /// The size of the last that was sent, which may still be in the channel.
    sent: usize,
    /// Only a flush clears it. If it cleared as other callers gave permits back, nothing would wake
    /// the stream's task.
    is_full: bool,
    large_answers: (Budget, Account),
    permit: Permit,
    heartbeat: Option<Heartbeat>,
    channel: PollSender<Frame<Bytes>>,
}

pub fn open(Admitted { gates, principal, .. }: &Admitted) -> (SendBuffer, Body) {
    let (channel, frames) = mpsc::channel(1);
    let buffer = SendBuffer {
        messages: VecDeque::new(),
        bytes: 0,
        sent: 0,
        is_full: false,
        large_answers: (gates.large_answers.clone(), principal.account),
        permit: gates.large_answers.overdraw(principal.account, 0),
        heartbeat: None,
        channel: PollSender::new(channel),
    };
    (buffer, Body::new(StreamBody::new(ReceiverStream::new(frames).map(Ok::<_, Status>))))
}

impl SendBuffer {
    pub fn push(&mut self, tag: u64, response: answer::Response) {
        let answer = Answer { tag, response: Some(response) };
        self.append(|message| encoding::message::encode(ANSWERS, &answer, message));
    }

    /// The same for a response that is already encoded, and belongs in that field of `Answer`.
    pub fn push_encoded(&mut self, tag: u64, field: u32, response: &[u8]) {
        let tagged = Answer { tag, response: None };
        self.append(|message| {
            let length = tagged.encoded_len() + field_bytes(field, response.len());
            begin_field(ANSWERS, length, message);
            tagged.encode_raw(message);
            begin_field(field, response.len(), message);
            message.extend_from_slice(response);
        });
    }

    fn append(&mut self, answer: impl FnOnce(&mut Vec<u8>)) {
        if self.messages.back().is_none_or(|last| last.len() >= MESSAGE_BYTES) {
            self.messages.push_back(vec![0; PREFIX]);
        }
        if let Some(last) = self.messages.back_mut() {
            let before = last.len();
            answer(last);
            self.bytes += last.len() - before;
        }
        self.is_full = self.is_full || self.holds_too_much();
    }

    /// Adds a message with no answers if the stream has been quiet. A flush must follow.
    pub fn poll_heartbeat(&mut self, context: &mut Context<'_>) {
        let beat = self.heartbeat.get_or_insert_with(|| Heartbeat::first_after(Duration::ZERO));
        if self.messages.is_empty() && beat.poll_due(context).is_ready() {
            self.messages.push_back(vec![0; PREFIX]);
        }
        if !self.messages.is_empty() {
            beat.postpone();
            // Only so that the task is woken for the next.
            let _ = beat.poll_due(context);
        }
    }

    /// Whether the client should read before the stream takes on more.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Whether the limit on large answers has enough left for the answers to a full stream's calls.
    pub fn check_backlog_fits(&self) -> Result<(), &'static Limit> {
        let (budget, account) = &self.large_answers;
        budget.take(*account, BACKLOG_BYTES).map(drop)
    }

    fn holds_too_much(&self) -> bool {
        let (budget, account) = &self.large_answers;
        self.bytes >= MESSAGE_BYTES
            || (self.bytes > LARGE_BYTES && !budget.can_take(*account, self.bytes))
    }

    /// Ready when all has been sent. It is an error that the client has gone.
    pub fn poll_flush(&mut self, context: &mut Context<'_>) -> Poll<Result<(), ()>> {
        let flushed = self.poll_send(context);
        self.permit
            .resize(Some(self.bytes + self.sent).filter(|&bytes| bytes > LARGE_BYTES).unwrap_or(0));
        self.is_full = self.holds_too_much();
        flushed
    }

    /// Returns when the client has gone.
    pub fn closed(&self) -> impl Future<Output = ()> + use<> {
        let channel = self.channel.get_ref().cloned();
        async move {
            if let Some(channel) = channel {
                channel.closed().await;
            }
        }
    }

    pub async fn end(mut self, status: Status) -> Option<()> {
        std::future::poll_fn(|context| self.poll_flush(context)).await.ok()?;
        std::future::poll_fn(|context| self.channel.poll_reserve(context)).await.ok()?;
        self.channel.send_item(status::trailers(status).ok()?).ok()
    }

    fn poll_send(&mut self, context: &mut Context<'_>) -> Poll<Result<(), ()>> {
        while !self.messages.is_empty() || self.sent > LARGE_BYTES {
            ready!(self.channel.poll_reserve(context)).map_err(drop)?;
            self.sent = 0;
            let Some(mut message) = self.messages.pop_front() else { break };
            let length = message.len() - PREFIX;
            write_prefix(0, &mut message);
            (self.bytes, self.sent) = (self.bytes - length, length);
            self.channel.send_item(Frame::data(message.into())).map_err(drop)?;
        }
        Poll::Ready(Ok(()))
    }
}
