//! Keeps a stream going across lost connections, restarts and silences.

use std::mem::replace;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::timeout;
use tonic::{Status, Streaming};

use super::client::Remote;
use super::retry::Attempts;
use super::rpc::{EncodedRequest, Rpc};
use crate::cli::failure::Result;
use crate::cli::text::output::eprint;

/// The request of a stream that can be resumed. It holds the position to resume from.
pub trait Watch: Rpc {
    type Update;
    /// Whether the status OK means that there is no more to come.
    const ENDS: bool = true;
    /// How many times `--max-silence` the stream may be silent.
    const SILENCE_FACTOR: u32 = 1;

    /// Moves the request past this response, and gives its update if it has a new one.
    fn read(&mut self, response: Self::Response) -> Result<Option<Self::Update>>;

    fn is_last(update: &Self::Update) -> bool;
}

pub enum StreamItem<T> {
    Update(T),
    /// The stream broke, and is being opened again.
    Disconnected,
    Reconnected,
}

impl<T> StreamItem<T> {
    /// The update. A lost or restored connection is reported on standard error instead.
    pub fn or_report(self) -> Option<T> {
        match self {
            Self::Update(update) => return Some(update),
            Self::Disconnected => eprint("Lost the server; trying again"),
            Self::Reconnected => eprint("Connected again"),
        }
        None
    }
}

pub struct Watcher<W> {
    request: W,
    raw: RawWatcher,
    over: bool,
}

impl<W: Watch> Watcher<W> {
    pub fn new(remote: &Remote, request: W) -> Self {
        let raw = RawWatcher {
            remote: remote.clone(),
            max_silence: remote.max_silence.saturating_mul(W::SILENCE_FACTOR),
            attempts: remote.attempts(),
            stream: None,
            lost: false,
        };
        Self { request, raw, over: false }
    }

    /// `None` after the last update.
    pub async fn next(&mut self) -> Result<Option<StreamItem<W::Update>>> {
        while !self.over {
            let event = match self.raw.stream.take() {
                Some(stream) => self.raw.read(stream).await,
                None => self.raw.open(EncodedRequest::new(&mut self.request)).await,
            };
            match event.map_err(|status| self.raw.remote.failure(status))? {
                StreamEvent::Response(bytes) => {
                    if let Some(update) = self.request.read(W::decode_response(bytes)?)? {
                        self.over = W::is_last(&update);
                        return Ok(Some(StreamItem::Update(update)));
                    }
                }
                StreamEvent::Lost => return Ok(Some(StreamItem::Disconnected)),
                StreamEvent::Restored => return Ok(Some(StreamItem::Reconnected)),
                StreamEvent::Ended => self.over = W::ENDS,
                StreamEvent::Nothing => {}
            }
        }
        Ok(None)
    }
}

enum StreamEvent {
    Response(Bytes),
    Lost,
    Restored,
    Ended,
    Nothing,
}

/// The part of a watcher that handles encoded messages, and so is compiled only once.
struct RawWatcher {
    remote: Remote,
    max_silence: Duration,
    attempts: Attempts,
    stream: Option<Streaming<Bytes>>,
    lost: bool,
}

impl RawWatcher {
    async fn open(&mut self, request: EncodedRequest) -> Result<StreamEvent, Status> {
        let allowed = self.attempts.next().await?.min(self.max_silence);
        match timeout(allowed, self.remote.channel.open(request)).await {
            Ok(Ok(stream)) => self.stream = Some(stream),
            Ok(Err(status)) => return self.attempts.failed(status).map(|()| self.lose()),
            Err(_) => return Ok(self.lose()),
        }
        self.attempts.lift_limit();
        Ok(if replace(&mut self.lost, false) {
            StreamEvent::Restored
        } else {
            StreamEvent::Nothing
        })
    }

    async fn read(&mut self, mut stream: Streaming<Bytes>) -> Result<StreamEvent, Status> {
        match timeout(self.max_silence, stream.message()).await {
            Ok(Ok(Some(response))) => {
                self.stream = Some(stream);
                self.attempts.reset_pause();
                Ok(StreamEvent::Response(response))
            }
            Ok(Ok(None)) => Ok(StreamEvent::Ended),
            Ok(Err(status)) => self.attempts.failed(status).map(|()| self.lose()),
            Err(_) => Ok(self.lose()),
        }
    }

    /// Reports each outage once, however many attempts fail.
    fn lose(&mut self) -> StreamEvent {
        if replace(&mut self.lost, true) { StreamEvent::Nothing } else { StreamEvent::Lost }
    }
}
