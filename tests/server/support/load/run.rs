//! What a scenario works with: calls that are retried until they are answered, and seeded chance.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use futures_util::future::BoxFuture;
use prost::Message;
use rand::prelude::*;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};
use tonic::client::Grpc;
use tonic::{Request, Streaming};
use tonic_prost::ProstCodec;
use tonic_types::StatusExt;

use super::Dial;
use crate::support::model::{Checked, violation};
use crate::support::{Code, Status};

/// An attempt at a server that has frozen is given up after this long.
const ATTEMPT: Duration = Duration::from_secs(2);

/// What the scenarios of one load have in common.
pub struct Shared {
    dial: Dial,
    pause: Duration,
    pub stopping: AtomicBool,
    /// One moment, by the server's clock and by Tokio's.
    pub epoch: Mutex<(SystemTime, Instant)>,
    pub expects_panics: AtomicBool,
    pub outages: Mutex<Vec<Range<SystemTime>>>,
    pub audits: Mutex<Vec<BoxFuture<'static, Checked>>>,
    pub covered: Mutex<BTreeSet<String>>,
}

impl Shared {
    pub fn new(dial: Dial, pause: Duration) -> Self {
        let (stopping, expects_panics, outages, audits, covered) = Default::default();
        let epoch = Mutex::new((SystemTime::now(), Instant::now()));
        Self { dial, pause, epoch, stopping, expects_panics, outages, audits, covered }
    }
}

/// An answer, or the reason of an error that the game's state may justify.
pub type Answer<T> = Result<T, String>;

/// What a stream gave next.
pub enum Next<T> {
    Message(T),
    /// It ended with OK.
    End,
    /// It failed or fell silent, and is to be opened again.
    Broken,
}

#[derive(Clone)]
pub struct Run {
    shared: Arc<Shared>,
    progress: watch::Sender<u32>,
    rng: Arc<Mutex<StdRng>>,
    token: Option<String>,
}

impl Run {
    pub(super) fn new(shared: Arc<Shared>, progress: watch::Sender<u32>, seed: u64) -> Self {
        Self { shared, progress, rng: Mutex::new(StdRng::seed_from_u64(seed)).into(), token: None }
    }

    /// The same run, for a caller who sends this token.
    pub fn bearing(&self, token: &str) -> Self {
        Self { token: Some(token.into()), ..self.clone() }
    }

    /// By the server's clock.
    pub fn now(&self) -> SystemTime {
        let (time, instant) = *self.shared.epoch.lock().unwrap();
        time + instant.elapsed()
    }

    pub fn goes_on(&self) -> bool {
        !self.shared.stopping.load(SeqCst)
    }

    pub fn advance(&self, steps: u32) {
        self.progress.send_modify(|progress| *progress += steps);
    }

    /// Leaves a check to be made when every scenario has stopped.
    pub fn audit_later(&self, audit: impl Future<Output = Checked> + Send + 'static) {
        self.shared.audits.lock().unwrap().push(Box::pin(audit));
    }

    /// Notes that a case came up, so that a test can tell if it never does.
    pub fn cover(&self, case: impl Into<String>) {
        self.shared.covered.lock().unwrap().insert(case.into());
    }

    pub fn outages(&self) -> Vec<Range<SystemTime>> {
        self.shared.outages.lock().unwrap().clone()
    }

    pub fn random(&self, range: Range<i32>) -> i32 {
        self.rng.lock().unwrap().random_range(range)
    }

    pub fn one_in(&self, n: i32) -> bool {
        self.random(0..n) == 0
    }

    /// Sleeps for some number of the load's pauses.
    pub async fn pause(&self, pauses: Range<i32>) {
        sleep(self.shared.pause * self.random(pauses) as u32).await;
    }

    pub fn request_id(&self) -> String {
        format!("{:x}", self.rng.lock().unwrap().random::<u128>())
    }

    /// Sends a call until a server answers it. `method` is such as `GameService/HoldDice`.
    pub async fn try_call<T: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + Clone + 'static,
    ) -> Checked<Answer<T>> {
        self.insist(method, || async {
            let mut answers = self.attempt(method, request.clone()).await?;
            let answer = answers.message().await?;
            answers.trailers().await?;
            answer.ok_or_else(|| Status::internal("OK with no message"))
        })
        .await
    }

    /// As [`Run::try_call`], for a call that no state of its game can make fail.
    pub async fn call<T: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + Clone + 'static,
    ) -> Checked<T> {
        let answer = self.try_call(method, request).await?;
        answer.map_err(|reason| violation!(TrueAnswers, "{method} fails with {reason}"))
    }

    pub async fn open<T: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + Clone + 'static,
    ) -> Checked<Streaming<T>> {
        let opened = self.insist(method, || self.attempt(method, request.clone())).await?;
        opened.map_err(|reason| violation!(WholeStreams, "{method} fails with {reason}"))
    }

    pub async fn next<T>(&self, stream: &mut Streaming<T>) -> Checked<Next<T>> {
        match timeout(ATTEMPT, stream.message()).await {
            Ok(Ok(message)) => Ok(message.map_or(Next::End, Next::Message)),
            Ok(Err(status)) => match self.judge(&status)? {
                Some(reason) => Err(violation!(WholeStreams, "a stream ends with {reason}")),
                None => Ok(Next::Broken),
            },
            Err(_) => Ok(Next::Broken),
        }
    }

    /// On the wire, a unary call is a stream of one answer.
    async fn attempt<T: Message + Default + 'static>(
        &self,
        method: &str,
        request: impl Message + 'static,
    ) -> Result<Streaming<T>, Status> {
        let mut grpc = Grpc::new((self.shared.dial)().channel);
        grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
        let path = format!("/snakepit.v1.{method}").parse().unwrap();
        let mut request = Request::new(request);
        if let Some(token) = &self.token {
            request
                .metadata_mut()
                .insert("authorization", format!("Bearer {token}").parse().unwrap());
        }
        let opened = grpc.server_streaming(request, path, ProstCodec::default());
        Ok(opened.await?.into_inner())
    }

    async fn insist<T, F: Future<Output = Result<T, Status>>>(
        &self,
        method: &str,
        attempt: impl Fn() -> F,
    ) -> Checked<Answer<T>> {
        let began = Instant::now();
        while began.elapsed() < Duration::from_mins(1) {
            match timeout(ATTEMPT, attempt()).await {
                Ok(Ok(answer)) => return Ok(Ok(answer)),
                Ok(Err(status))
                    if status.code() == Code::NotFound && method.ends_with("FindGame") =>
                {
                    return Ok(Err("GAME_NOT_FOUND".into()));
                }
                Ok(Err(status)) => {
                    if let Some(reason) = self.judge(&status)? {
                        return Ok(Err(reason));
                    }
                }
                Err(_) => self.cover("an attempt timed out"),
            }
            sleep(began.elapsed().clamp(ATTEMPT / 200, ATTEMPT / 8)).await;
        }
        Err(violation!(Recovery, "{method} went unanswered for a minute"))
    }

    /// Gives the reason of an error that is final, and nothing for one that is to be retried.
    fn judge(&self, status: &Status) -> Checked<Option<String>> {
        let reason = status.get_details_error_info().map(|info| info.reason).unwrap_or_default();
        self.cover(&reason);
        match (status.code(), &*reason) {
            (Code::Unavailable, _) => Ok(None),
            (Code::Internal, "SERVER_FAULT") if self.shared.expects_panics.load(SeqCst) => Ok(None),
            // A broken connection.
            _ if std::error::Error::source(status).is_some() => Ok(None),
            (Code::FailedPrecondition, _)
            | (_, "PLAYER_NOT_IN_GAME" | "ALREADY_SEATED" | "USER_BANNED") => Ok(Some(reason)),
            (_, "NOT_ALLOWED") if status.message().contains("has left") => Ok(Some(reason)),
            (_, "GAME_NOT_FOUND" | "GAME_CORRUPT" | "SEQUENCE_AHEAD") => {
                Err(violation!(Durable, "{status}"))
            }
            (_, "CURSOR_EXPIRED") => Err(violation!(WholeFeed, "{status}")),
            _ => Err(violation!(TrueAnswers, "{status}")),
        }
    }
}
