//! In a cluster: passing a call to the server that owns its game, and the answer back.

mod link;
mod relay;

use std::sync::Arc;

use bytes::Bytes;
use dashmap::DashMap;
use h2::SendStream;
use http::header::{AUTHORIZATION, CONTENT_TYPE, TE};
use http::{HeaderMap, HeaderName, HeaderValue, Request, Response, Uri};
use prometheus_client::metrics::counter::Counter;
use prost::Message;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::{Code, Status};
use uuid::Uuid;

use self::link::{Link, Unanswered};
use super::deadline::TIMEOUT;
use super::guests::VOUCHER;
use super::policy::Admitted;
use super::request::PREFIX;
use super::{Method, Route, status};
use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::common::ids::GameId;
use crate::engine::{Error, Shared};
use crate::store::Peer;
use crate::v1;

/// It only keeps a call from being forwarded again, so a caller gains nothing by sending it.
pub const FORWARDED: HeaderName = HeaderName::from_static("snakepit-forwarded");
/// No cancellation is passed on until the answer begins, so the owner needs the deadline too.
const PASSED_ON: [HeaderName; 2] = [AUTHORIZATION, TIMEOUT];
/// Headers too long for the owner would cost all callers their connection to it.
const MAX_HEADER_BYTES: usize = 4 << 10;
/// For requests that await the start of their answer, those whose callers have hung up included.
const UNANSWERED_BYTES: usize = 48 << 20;
const FORWARDED_CALLS: Limit =
    Limit { name: "forwarded_calls", message: "too many calls are waiting for other servers" };
const CALL_BYTES: usize = 4 << 10;
/// Past this many games the memory of owners starts afresh, at one query for each game in play.
const MAX_KNOWN_OWNERS: usize = 100_000;
/// How often a call may find that the game it needs has changed while it was on its way.
const MAX_HOPS: usize = 16;

pub struct Forwarder {
    owners: DashMap<GameId, Arc<Links>>,
    links: DashMap<Uuid, Arc<Links>>,
    stopping: CancellationToken,
    forwarded: Counter,
    unanswered: Budget,
}

/// Streams have a connection of their own, which stopping cuts while calls finish.
struct Links {
    peer: Arc<Peer>,
    calls: Link,
    streams: Link,
}

struct Outgoing {
    admitted: Admitted,
    streams: bool,
    uri: Uri,
    headers: HeaderMap,
    message: Bytes,
}

impl Forwarder {
    pub fn new(stopping: CancellationToken, shared: &Shared) -> Self {
        Self {
            owners: DashMap::new(),
            links: DashMap::new(),
            stopping,
            forwarded: shared.metrics.forwarded.clone(),
            unanswered: shared.budget(&FORWARDED_CALLS, UNANSWERED_BYTES),
        }
    }

    /// Answers a call, by `here` if the game that it needs is this server's.
    pub async fn answer<Handling: Future<Output = Response<Body>>>(
        &self,
        request: &mut Request<Body>,
        method: &Method,
        admitted: Admitted,
        message: Bytes,
        voucher: impl Fn() -> Option<HeaderValue>,
        here: impl Fn(&mut Request<Body>, Admitted, Bytes) -> Handling,
    ) -> Response<Body> {
        if request.headers().contains_key(FORWARDED) {
            return here(request, admitted, message).await;
        }
        let game = game_in(&message).filter(|_| method.route == Route::Owner);
        let (uri, headers) = (request.uri().clone(), passed_on(request.headers()));
        let call = Outgoing { admitted, streams: method.streams_responses, uri, headers, message };
        let known = game.and_then(|game| Some(Arc::clone(&*self.owners.get(&game)?)));
        if let Some(links) = known
            && let Some(response) = self.send(&call, game, &links, voucher()).await
        {
            return response;
        }
        let mut hops = if method.route == Route::Owner { 1 } else { MAX_HOPS };
        loop {
            let response = here(request, call.admitted.clone(), call.message.clone()).await;
            let Some(Error::NotOwner(owner)) = status::cause(&response) else { return response };
            let links = self.learn(game, Arc::clone(owner));
            hops -= 1;
            match self.send(&call, game, &links, voucher()).await {
                Some(answer) => return answer,
                None if hops == 0 => return response,
                None => {}
            }
            (*request.uri_mut(), *request.headers_mut()) = (call.uri.clone(), call.headers.clone());
        }
    }

    /// `None` if the call had no effect, because that server is out of reach or not the owner.
    async fn send(
        &self,
        call: &Outgoing,
        game: Option<GameId>,
        links: &Links,
        voucher: Option<HeaderValue>,
    ) -> Option<Response<Body>> {
        let link = if call.streams { &links.streams } else { &links.calls };
        let mut request = Request::post(link.uri(call.uri.path())?).body(()).ok()?;
        *request.headers_mut() = call.headers.clone();
        request.headers_mut().extend(voucher.map(|voucher| (VOUCHER, sensitive(voucher))));
        let room = match self.room(call.admitted.principal.account, call.message.len()) {
            Ok(room) => room,
            Err(limit) => return Some(Status::from(Error::from(limit)).into_http()),
        };
        // The wait is the owner's to limit, and must not keep calls on other games out of here.
        let _aside = (!call.streams).then(|| call.admitted.place.step_aside());
        let response = match link.send(request, call.message.clone(), room).await {
            Ok(response) => match Status::from_header_map(response.headers()) {
                Some(status) if owner_changed(&status) => None,
                Some(status) if status.code() == Code::Unavailable => Some(response),
                _ => {
                    self.forwarded.inc();
                    return Some(response);
                }
            },
            Err(Unanswered::NotSent) => None,
            Err(Unanswered::Lost(error)) => Some(Status::from(error).into_http()),
        };
        self.forwarded.inc_by(response.is_some().into());
        game.and_then(|game| self.owners.remove(&game));
        response
    }

    /// Counts a call of that many bytes among those that wait for other servers.
    pub fn room(&self, account: Account, bytes: usize) -> Result<Permit, &'static Limit> {
        self.unanswered.take(account, CALL_BYTES + bytes)
    }

    pub fn known_owner(&self, game: GameId) -> Option<Arc<Peer>> {
        Some(Arc::clone(&self.owners.get(&game)?.peer)).filter(|owner| !owner.may_be_gone())
    }

    pub fn note_forwarded(&self, game: Option<GameId>, owner: &Arc<Peer>) {
        self.forwarded.inc();
        if game.and_then(|game| self.known_owner(game)).as_ref() != Some(owner) {
            self.learn(game, Arc::clone(owner));
        }
    }

    pub fn forget_owner(&self, game: GameId) {
        self.owners.remove(&game);
    }

    /// Opens at `owner` the same call as `request`, whose own messages are then streamed.
    pub async fn open(
        &self,
        owner: Arc<Peer>,
        request: &http::request::Parts,
        account: Account,
        voucher: Option<HeaderValue>,
    ) -> Result<(SendStream<Bytes>, Body), Status> {
        let (links, room) = (self.learn(None, owner), self.room(account, 0).map_err(Error::from)?);
        let mut head = Request::new(());
        *head.method_mut() = http::Method::POST;
        *head.uri_mut() = links.streams.uri(request.uri.path()).ok_or(Error::OwnerChanged)?;
        *head.headers_mut() = passed_on(&request.headers);
        head.headers_mut().extend(voucher.map(|voucher| (VOUCHER, sensitive(voucher))));
        let (response, requests) = links.streams.open(head).await.ok_or(Error::OwnerChanged)?;
        let response =
            links.streams.receive(response, room).await.map_err(|_| Error::OwnerChanged)?;
        Status::from_header_map(response.headers())
            .map_or(Ok((requests, response.into_body())), Err)
    }

    fn learn(&self, game: Option<GameId>, owner: Arc<Peer>) -> Arc<Links> {
        self.links.retain(|_, links| !links.peer.may_be_gone());
        let links = self.links.entry(owner.id).or_insert_with(|| {
            Arc::new(Links {
                calls: Link::new(Arc::clone(&owner), CancellationToken::new()),
                streams: Link::new(Arc::clone(&owner), self.stopping.clone()),
                peer: owner,
            })
        });
        let links = Arc::clone(links.value());
        if self.owners.len() >= MAX_KNOWN_OWNERS {
            self.owners.clear();
        }
        game.and_then(|game| self.owners.insert(game, Arc::clone(&links)));
        links
    }
}

/// Every request about one game has its id as field 1.
#[derive(Message)]
struct OnOneGame {
    #[prost(string, tag = "1")]
    game_id: String,
}

fn game_in(framed: &[u8]) -> Option<GameId> {
    GameId::parse(&OnOneGame::decode(framed.get(PREFIX..)?).ok()?.game_id)
}

fn passed_on(received: &HeaderMap) -> HeaderMap {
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
    headers
}

/// Keeps a value out of the compression table that all callers share on the way to the owner.
fn sensitive(mut value: HeaderValue) -> HeaderValue {
    value.set_sensitive(true);
    value
}

/// An owner gives this reason only for a call that it has not begun.
fn owner_changed(status: &Status) -> bool {
    status::reason(status) == v1::ErrorReason::OwnerChanged
}
