//! A call from its beginning to its end. Plain RPCs and `Multiplex` both go through this file, so a
//! check or a metric that is added here holds for both.

use std::sync::Arc;

use futures_util::future::{BoxFuture, FutureExt, select};
use http::{Request, Version};
use tokio::time::{Instant, sleep_until};
use tonic::body::Body;
use tonic::{Code, Status};

use super::admitted::{Admitted, InStream};
use super::gates::{Gates, LARGE_BYTES};
use super::metrics::MeteredMethod;
use crate::common::budget::{Account, Permit};
use crate::engine::Error;
use crate::transport::auth::{Scope, WITHDRAWN};
use crate::transport::net::Client;
use crate::transport::wire::{deadline, status};

/// How a call has come in.
pub enum Arrival<'a> {
    Plain {
        request: &'a Request<Body>,
        client: &'a Client,
    },
    /// With no `token` it has the credentials of `stream`, and with an empty one it has none.
    Multiplexed {
        stream: &'a Admitted,
        token: Option<&'a str>,
        in_stream: InStream,
    },
}

/// One that is dropped before its `end` counts as cancelled.
pub struct OpenCall {
    /// A handler cannot run without it, and only `admit` gives it out.
    admitted: Arc<Admitted>,
    pub deadline: Option<Instant>,
    /// `None` once the answer has begun.
    began: Option<Instant>,
    /// What it has set aside for a large answer, until that begins.
    pub answer_permit: Option<Permit>,
    code: Code,
}

impl OpenCall {
    /// Learns who is calling, and takes the call's permit. It comes before the request is read, so
    /// that requests which arrive slowly count against the limits too.
    pub fn begin(
        gates: &Arc<Gates>,
        method: &Arc<MeteredMethod>,
        arrival: Arrival,
    ) -> Result<Self, Status> {
        let (began, authenticator) = (Some(Instant::now()), &gates.authenticator);
        let (source, principal, deadline, connection, in_stream) = match arrival {
            Arrival::Plain { request, client } => {
                let (headers, source) = (request.headers(), authenticator.source(request, client));
                let principal = authenticator.authenticate(headers, source);
                (source, principal, deadline::of(headers), Some((client, request.version())), None)
            }
            Arrival::Multiplexed { stream, token, in_stream } => {
                let principal = match token {
                    Some("") => authenticator.identify(None, stream.source),
                    Some(_) => authenticator.identify(token, stream.source),
                    None => stream.principal.clone(),
                };
                (stream.source, principal, None, None, Some(in_stream))
            }
        };
        let admitted =
            Admitted::new(Arc::clone(gates), Arc::clone(method), principal, source, in_stream);
        let call = Self { admitted, deadline, began, answer_permit: None, code: Code::Cancelled };
        match call.take_permits(connection) {
            Ok(()) => Ok(call),
            Err(refusal) => Err(call.fail(refusal.into())),
        }
    }

    /// A health check has a limit of its own, and is answered even on a connection past the limit.
    fn take_permits(&self, connection: Option<(&Client, Version)>) -> Result<(), Error> {
        let Admitted { gates, method, source, .. } = &*self.admitted;
        let account = self.account();
        if method.scope == Scope::HealthCheck {
            return self.admitted.take_permit(&gates.health_checks);
        }
        match connection {
            Some((client, version)) if source.proxied && version < Version::HTTP_2 => {
                client.lend(account)?;
            }
            Some((client, _)) if source.proxied || source.vouched => {
                client.admit(Account::Trusted)?
            }
            Some((client, _)) => client.admit(account)?,
            None => {}
        }
        self.admitted.take_permit(if method.streams_responses {
            &gates.streams
        } else {
            &gates.calls
        })
    }

    /// The checks that come once the request has been read, and what its handler then needs.
    ///
    /// A change that may have a large answer is refused now or never. A guest sets aside bytes for
    /// the worst. A trusted caller only needs some to be free, so that it can make many at once.
    pub fn admit(&mut self, request_bytes: usize) -> Result<Arc<Admitted>, Error> {
        let Admitted { gates, method, principal, .. } = &*self.admitted;
        gates.authenticator.authorize(principal, method.scope)?;
        if method.adds > 0 {
            let account = principal.account;
            let bytes = if account == Account::Trusted { 1 } else { request_bytes + method.adds };
            self.answer_permit = Some(gates.large_answers.take(account, bytes)?);
        }
        Ok(Arc::clone(&self.admitted))
    }

    pub fn account(&self) -> Account {
        self.admitted.principal.account
    }

    pub fn streams(&self) -> bool {
        self.admitted.method.streams_responses
    }

    /// What ends a stream early: its deadline, or the withdrawal of the key that opened it.
    pub fn interruption(&self) -> Option<BoxFuture<'static, Status>> {
        if !self.streams() {
            return None;
        }
        let late = self.deadline.map(|at| sleep_until(at).map(|()| deadline::exceeded()).boxed());
        let withdrawn = self.admitted.principal.withdrawal();
        let withdrawn = withdrawn.map(|wait| wait.map(|()| WITHDRAWN.into()).boxed());
        let first = |a, b| select(a, b).map(|either| either.factor_first().0).boxed();
        late.into_iter().chain(withdrawn).reduce(first)
    }

    /// The answer has begun. A stream's duration in the metrics ends here, and not with the stream.
    pub fn answered(&mut self) {
        self.answer_permit = None;
        if let Some(began) = self.began.take() {
            self.admitted.method.observe(began.elapsed());
        }
    }

    /// Charges an outgoing message to the call, until the result is dropped. The answer of a call
    /// that may have changed a game is never refused.
    pub fn charge(&self, bytes: usize) -> Result<impl Send + use<>, Error> {
        let Admitted { gates, method, .. } = &*self.admitted;
        let permit = match bytes {
            ..=LARGE_BYTES => None,
            _ if method.scope.changes_a_game() => {
                Some(gates.large_answers.overdraw(self.account(), bytes))
            }
            _ => Some(gates.large_answers.take(self.account(), bytes)?),
        };
        Ok((Arc::clone(&self.admitted), permit))
    }

    /// `cause` is the error, if it arose at this server.
    pub fn end(mut self, code: Code, cause: Option<&Error>) {
        if let Some(Error::LimitReached(limit)) = cause {
            self.admitted.gates.metrics.refusals.count(limit, Some(self.admitted.source.address));
        }
        self.answered();
        self.code = code;
    }

    /// Ends the call with `status`, and gives that back for the caller.
    pub fn fail(self, status: Status) -> Status {
        self.end(status.code(), status::cause_of(&status));
        status
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.admitted.method.count(self.code);
    }
}
