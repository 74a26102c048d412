//! Another server of the cluster, and how a call is sent to it.

use std::sync::Arc;

use bytes::Bytes;
use h2::SendStream;
use http::header::{AUTHORIZATION, CONTENT_TYPE, TE};
use http::{HeaderMap, HeaderName, HeaderValue, Response, Uri};
use prometheus_client::metrics::counter::Counter;
use tonic::body::Body;

use super::link::{Link, Unanswered};
use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;
use crate::store::Peer;
use crate::transport::auth::VOUCHER;
use crate::transport::call::{Admitted, Suspended};
use crate::transport::wire::deadline::TIMEOUT;

/// It only keeps a call from being forwarded again, so a caller gains nothing by sending it.
pub const FORWARDED: HeaderName = HeaderName::from_static("snakepit-forwarded");
/// No cancellation is passed on until the answer begins, so the owner needs the deadline too.
const PASSED_ON: [HeaderName; 2] = [AUTHORIZATION, TIMEOUT];
/// Headers too long for the owner would cost all callers their connection to it.
const MAX_HEADER_BYTES: usize = 4 << 10;
/// What a waiting call counts for, beside its request.
const CALL_BYTES: usize = 4 << 10;

pub struct Owner {
    pub peer: Arc<Peer>,
    pub forwarded: Counter,
    pub(super) calls: Link,
    /// Streams have a connection of their own, which stopping cuts while calls finish.
    pub(super) streams: Link,
    pub(super) unanswered: Budget,
}

/// Counts a call among those that wait for other servers. A unary one is suspended here meanwhile:
/// its wait is the owner's to limit, and must not keep calls on other games out of this server.
pub type ForwardPermit = (Permit, Option<Suspended>);

/// What an owner is told of a call, beside its messages.
#[derive(Clone)]
pub struct Head {
    pub uri: Uri,
    pub headers: HeaderMap,
}

impl Owner {
    pub fn permit(
        &self,
        call: &Arc<Admitted>,
        request_bytes: usize,
    ) -> Result<ForwardPermit, Error> {
        let permit = self.unanswered.take(call.principal.account, CALL_BYTES + request_bytes)?;
        Ok((permit, (!call.method.streams_responses).then(|| call.suspend())))
    }

    /// Makes `call` at this owner, against the share of `account`. With no `message`, its requests
    /// are streamed once the answer has begun.
    pub async fn send(
        &self,
        call: &Arc<Admitted>,
        account: Account,
        Head { uri, mut headers }: Head,
        message: Option<Bytes>,
    ) -> Result<(Response<Body>, SendStream<Bytes>), Unanswered> {
        let permit = self.permit(call, message.as_ref().map_or(0, Bytes::len));
        let permit = permit.map_err(Unanswered::Refused)?;
        if let Account::Guest(guest) = account {
            let voucher = call.gates.authenticator.guests.voucher(guest);
            headers.extend(voucher.map(|voucher| (VOUCHER, sensitive(voucher))));
        }
        let link = if call.method.streams_responses { &self.streams } else { &self.calls };
        link.send(uri.path(), headers, message, permit).await
    }
}

impl Head {
    pub fn of(uri: &Uri, received: &HeaderMap) -> Self {
        let mut headers = HeaderMap::with_capacity(6);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
        headers.insert(TE, HeaderValue::from_static("trailers"));
        headers.insert(FORWARDED, HeaderValue::from_static("1"));
        for name in PASSED_ON {
            if let Some(value) = received.get(&name) {
                let fits = value.len() <= MAX_HEADER_BYTES;
                let value = if fits { value.clone() } else { HeaderValue::from_static("too-long") };
                headers.insert(name, sensitive(value));
            }
        }
        Self { uri: uri.clone(), headers }
    }
}

/// Keeps a value out of the compression table that all callers share on the way to the owner.
fn sensitive(mut value: HeaderValue) -> HeaderValue {
    value.set_sensitive(true);
    value
}
