//! What an HTTP/2 connection has received and nobody has read yet.
//!
//! An unread frame costs h2 about 256 bytes however short it is, and flow control counts only its
//! length. h2's own defence is to close the connection, which a few thousand ordinary calls bring
//! about. So that is turned off, and the connection stops reading now and then while the unread
//! frames are packed together here. They stay in their stream's window until they are read.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker, ready};

use bytes::Bytes;
use h2::{FlowControl, RecvStream};
use http_body::{Frame, SizeHint};
use slab::Slab;
use tokio::time::Instant;
use tonic::Status;
use tonic::body::Body;

use super::socket::Observer;
use crate::common::lock::lock;

/// The `data_frame_budget` of a connection that has an intake. h2 never gives back what it charges
/// for a frame of a stream that has ended, so a long connection would use up any smaller one.
pub const NO_FRAME_BUDGET: usize = usize::MAX;
/// How much is read between packings.
const INTERVAL_BYTES: usize = 32 << 10;
/// A packing visits every open body, so each of them lengthens the interval by this much.
const INTERVAL_BYTES_EACH: usize = 256;
/// A reader gets about this much at a time, and the sender may then send as much again.
const PACK_BYTES: usize = 8 << 10;
/// h2 resets a stream that is answered before all of its request has come, and curl then reports an
/// error in place of the answer. So the newest few such streams are left for their clients to end,
/// if those have announced so little more that they can send it with nobody reading.
const MAX_LEFT_OPEN: usize = 8;
const LEFT_OPEN_BYTES: u64 = 64 << 10;

pub struct Intake(Mutex<State>);

struct State {
    bodies: Slab<Unread>,
    /// Each keeps its stream open, and what comes on that is thrown away.
    left_open: VecDeque<FlowControl>,
    /// What may still be read before the next packing.
    allowance: usize,
    heard: Instant,
}

struct Unread {
    /// These come before whatever `source` holds.
    packs: VecDeque<Vec<u8>>,
    source: RecvStream,
    /// h2 wakes only whoever asked last, so a packing polls with the reader's waker.
    reader: Waker,
}

impl Default for Intake {
    fn default() -> Self {
        let (bodies, left_open) = Default::default();
        Self(State { bodies, left_open, allowance: INTERVAL_BYTES, heard: Instant::now() }.into())
    }
}

impl Observer for Intake {
    fn may_read(&self) -> bool {
        lock(&self.0).allowance > 0
    }

    fn has_read(&self, bytes: usize) {
        let mut state = lock(&self.0);
        (state.allowance, state.heard) = (state.allowance.saturating_sub(bytes), Instant::now());
    }
}

impl Intake {
    /// When bytes last came.
    pub fn heard(&self) -> Instant {
        lock(&self.0).heard
    }

    /// `announced` is the length that its headers give, or 0.
    pub fn body(self: &Arc<Self>, source: RecvStream, announced: u64) -> Body {
        if source.is_end_stream() {
            return Body::empty();
        }
        let unread = Unread { packs: VecDeque::new(), source, reader: Waker::noop().clone() };
        let key = lock(&self.0).bodies.insert(unread);
        Body::new(Incoming { intake: Arc::clone(self), key, to_come: announced })
    }

    /// Must follow each poll of the connection. If reading has stopped, it packs the unread frames,
    /// lets reading go on, and says so.
    pub fn resume(&self) -> bool {
        let mut state = lock(&self.0);
        let has_stopped = state.allowance == 0;
        if has_stopped {
            state.bodies.iter_mut().for_each(|(_, unread)| unread.pack());
            state.allowance = INTERVAL_BYTES.max(INTERVAL_BYTES_EACH * state.bodies.len());
        }
        has_stopped
    }
}

impl Unread {
    /// An end or an error stays in `source`, where the reader finds it after the packs.
    fn pack(&mut self) {
        let mut context = Context::from_waker(&self.reader);
        while let Poll::Ready(Some(Ok(data))) = self.source.poll_data(&mut context) {
            match self.packs.back_mut().filter(|last| last.len() + data.len() <= PACK_BYTES) {
                Some(last) => last.extend_from_slice(&data),
                None => self.packs.push_back(data.to_vec()),
            }
        }
    }

    fn poll_frame(
        &mut self,
        context: &mut Context<'_>,
    ) -> Poll<Result<Option<Frame<Bytes>>, h2::Error>> {
        self.reader.clone_from(context.waker());
        let data = match self.packs.pop_front() {
            Some(pack) => Some(pack.into()),
            None => ready!(self.source.poll_data(context)).transpose()?,
        };
        let Some(data) = data else {
            return self.source.poll_trailers(context).map_ok(|last| last.map(Frame::trailers));
        };
        self.source.flow_control().release_capacity(data.len()).ok();
        Poll::Ready(Ok(Some(Frame::data(data))))
    }
}

struct Incoming {
    intake: Arc<Intake>,
    key: usize,
    to_come: u64,
}

impl http_body::Body for Incoming {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let frame = ready!(lock(&self.intake.0).bodies[self.key].poll_frame(context))
            .map_err(|cause| Status::cancelled(format!("the stream was broken off: {cause}")))?;
        let length = frame.as_ref().and_then(Frame::data_ref).map_or(0, Bytes::len);
        self.to_come = self.to_come.saturating_sub(length as u64);
        Poll::Ready(frame.map(Ok))
    }

    fn size_hint(&self) -> SizeHint {
        let mut hint = SizeHint::new();
        hint.set_lower(self.to_come);
        hint
    }
}

impl Drop for Incoming {
    fn drop(&mut self) {
        let mut state = lock(&self.intake.0);
        let Unread { packs, mut source, .. } = state.bodies.remove(self.key);
        if (1..=LEFT_OPEN_BYTES).contains(&self.to_come) {
            state.left_open.truncate(MAX_LEFT_OPEN - 1);
            state.left_open.push_front(source.flow_control().clone());
        }
        // The connection's other streams need that part of its window, and this one may stay open.
        if !packs.is_empty() {
            source.flow_control().release_capacity(packs.iter().map(Vec::len).sum()).ok();
        }
    }
}
