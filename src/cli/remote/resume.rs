//! Keeps a stream going across lost connections, restarts and silences.

use std::mem::replace;
use std::time::Duration;

use bytes::Bytes;
use tokio::time::timeout;
use tonic::{Status, Streaming};

use super::client::Remote;
use super::retry::Attempts;
use super::rpc::{Encoded, Rpc};
use crate::cli::failure::Result;
use crate::cli::text::output::eprint;

/// The request of a stream that can be resumed. It keeps the place to resume from.
pub trait Watch: Rpc {
    type Update;
    /// Whether the status OK means that there is no more to come.
    const ENDS: bool = true;
    /// How many times `--max-silence` the stream may be silent.
    const PATIENCE: u32 = 1;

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
    /// The update. News of the connection goes to standard error, and so stays out of the output.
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
    link: Link,
    over: bool,
}

impl<W: Watch> Watcher<W> {
    pub fn new(remote: &Remote, request: W) -> Self {
        let link = Link {
            remote: remote.clone(),
            max_silence: remote.max_silence.saturating_mul(W::PATIENCE),
            attempts: remote.attempts(),
            stream: None,
            lost: false,
        };
        Self { request, link, over: false }
    }

    /// `None` after the last update.
    pub async fn next(&mut self) -> Result<Option<StreamItem<W::Update>>> {
        while !self.over {
            let step = match self.link.stream.take() {
                Some(stream) => self.link.read(stream).await,
                None => self.link.open(Encoded::new(&mut self.request)).await,
            };
            match step.map_err(|status| self.link.remote.failure(status))? {
                Step::Response(bytes) => {
                    if let Some(update) = self.request.read(W::decode_response(bytes)?)? {
                        self.over = W::is_last(&update);
                        return Ok(Some(StreamItem::Update(update)));
                    }
                }
                Step::Lost => return Ok(Some(StreamItem::Disconnected)),
                Step::Found => return Ok(Some(StreamItem::Reconnected)),
                Step::Ended => self.over = W::ENDS,
                Step::NoNews => {}
            }
        }
        Ok(None)
    }
}

enum Step {
    Response(Bytes),
    Lost,
    Found,
    Ended,
    NoNews,
}

/// The part of a watcher that is the same for every kind of stream.
struct Link {
    remote: Remote,
    max_silence: Duration,
    attempts: Attempts,
    stream: Option<Streaming<Bytes>>,
    lost: bool,
}

impl Link {
    async fn open(&mut self, request: Encoded) -> Result<Step, Status> {
        let allowed = self.attempts.next().await?.min(self.max_silence);
        match timeout(allowed, self.remote.channel.open(request)).await {
            Ok(Ok(stream)) => self.stream = Some(stream),
            Ok(Err(status)) => return self.attempts.failed(status).map(|()| self.lose()),
            Err(_) => return Ok(self.lose()),
        }
        self.attempts.lift_limit();
        Ok(if replace(&mut self.lost, false) { Step::Found } else { Step::NoNews })
    }

    async fn read(&mut self, mut stream: Streaming<Bytes>) -> Result<Step, Status> {
        match timeout(self.max_silence, stream.message()).await {
            Ok(Ok(Some(response))) => {
                self.stream = Some(stream);
                self.attempts.reset_pause();
                Ok(Step::Response(response))
            }
            Ok(Ok(None)) => Ok(Step::Ended),
            Ok(Err(status)) => self.attempts.failed(status).map(|()| self.lose()),
            Err(_) => Ok(self.lose()),
        }
    }

    fn lose(&mut self) -> Step {
        if replace(&mut self.lost, true) { Step::NoNews } else { Step::Lost }
    }
}
