//! In a cluster: passing a call to the server that owns its game, and the answer back.

mod link;
mod owner;
mod relay;

use std::sync::Arc;

use bytes::Bytes;
use dashmap::DashMap;
use http::{Request, Response};
use prometheus_client::metrics::counter::Counter;
use prost::Message;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::{Code, Status};
use uuid::Uuid;

use self::link::Link;
pub use self::link::Unanswered;
pub use self::owner::{FORWARDED, ForwardPermit, Head, Owner};
use super::call::{Admitted, Route};
use super::wire::framing::PREFIX;
use super::wire::status;
use crate::common::budget::{Budget, Limit};
use crate::common::ids::GameId;
use crate::engine::{Error, Shared};
use crate::store::Peer;
use crate::v1;

/// For requests that await the start of their answer, those whose callers have hung up included.
const UNANSWERED_BYTES: usize = 48 << 20;
const FORWARDED_CALLS: Limit =
    Limit { name: "forwarded_calls", message: "too many calls are waiting for other servers" };
/// Past this many games the memory of owners starts afresh, at one query for each game in play.
const MAX_KNOWN_OWNERS: usize = 100_000;
/// How often a call may find that the game it needs has changed while it was on its way.
const MAX_HOPS: usize = 16;

pub struct Forwarder {
    by_game: DashMap<GameId, Arc<Owner>>,
    by_server: DashMap<Uuid, Arc<Owner>>,
    stopping: CancellationToken,
    forwarded: Counter,
    unanswered: Budget,
}

impl Forwarder {
    pub fn new(stopping: CancellationToken, shared: &Shared) -> Self {
        Self {
            by_game: DashMap::new(),
            by_server: DashMap::new(),
            stopping,
            forwarded: shared.metrics.forwarded.clone(),
            unanswered: shared.budget(&FORWARDED_CALLS, UNANSWERED_BYTES),
        }
    }

    /// The other server that last had the game, so that the store need not be asked.
    pub fn known_owner(&self, game: Option<GameId>) -> Option<Arc<Owner>> {
        Some(Arc::clone(&*self.by_game.get(&game?)?)).filter(|owner| !owner.peer.may_be_gone())
    }

    /// The owner that a handler here has named, if `cause` says that the game is another's.
    pub fn learn_owner(&self, game: Option<GameId>, cause: Option<&Error>) -> Option<Arc<Owner>> {
        let Some(Error::NotOwner(peer)) = cause else { return None };
        self.by_server.retain(|_, owner| !owner.peer.may_be_gone());
        let owner =
            Arc::clone(&self.by_server.entry(peer.id).or_insert_with(|| self.link_to(peer)));
        if self.by_game.len() >= MAX_KNOWN_OWNERS {
            self.by_game.clear();
        }
        game.and_then(|game| self.by_game.insert(game, Arc::clone(&owner)));
        Some(owner)
    }

    pub fn forget_owner(&self, game: Option<GameId>) {
        game.and_then(|game| self.by_game.remove(&game));
    }

    fn link_to(&self, peer: &Arc<Peer>) -> Arc<Owner> {
        Arc::new(Owner {
            peer: Arc::clone(peer),
            forwarded: self.forwarded.clone(),
            calls: Link::new(Arc::clone(peer), CancellationToken::new()),
            streams: Link::new(Arc::clone(peer), self.stopping.clone()),
            unanswered: self.unanswered.clone(),
        })
    }

    /// Answers a plain RPC, by `here` if the game that it needs is this server's.
    pub async fn answer<Handling: Future<Output = Response<Body>>>(
        &self,
        request: &mut Request<Body>,
        call: &Arc<Admitted>,
        message: Bytes,
        here: impl Fn(&mut Request<Body>, Bytes) -> Handling,
    ) -> Response<Body> {
        if request.headers().contains_key(FORWARDED) {
            return here(request, message).await;
        }
        let names_its_game = call.method.route == Route::Owner;
        let game = game_in(&message).filter(|_| names_its_game);
        let head = Head::of(request.uri(), request.headers());
        if let Some(owner) = self.known_owner(game)
            && let Some(answer) = self.ask(&owner, call, game, &head, &message).await
        {
            return answer;
        }
        let mut hops = if names_its_game { 1 } else { MAX_HOPS };
        loop {
            let response = here(request, message.clone()).await;
            let Some(owner) = self.learn_owner(game, status::cause(&response)) else {
                return response;
            };
            hops -= 1;
            match self.ask(&owner, call, game, &head, &message).await {
                Some(answer) => return answer,
                None if hops == 0 => return response,
                None => {}
            }
            (*request.uri_mut(), *request.headers_mut()) = (head.uri.clone(), head.headers.clone());
        }
    }

    /// `None` if the call had no effect, because that server is out of reach or not the owner.
    async fn ask(
        &self,
        owner: &Owner,
        call: &Arc<Admitted>,
        game: Option<GameId>,
        head: &Head,
        message: &Bytes,
    ) -> Option<Response<Body>> {
        let sending = owner.send(call, call.principal.account, head.clone(), Some(message.clone()));
        let response = match sending.await {
            Ok((response, _)) => match Status::from_header_map(response.headers()) {
                // An owner gives this reason only for a call that it has not begun.
                Some(status) if status::reason(&status) == v1::ErrorReason::OwnerChanged => None,
                Some(status) if status.code() == Code::Unavailable => Some(response),
                _ => {
                    self.forwarded.inc();
                    return Some(response);
                }
            },
            Err(Unanswered::Refused(refusal)) => return Some(Status::from(refusal).into_http()),
            Err(Unanswered::NotSent) => None,
            Err(Unanswered::Lost(error)) => Some(Status::from(error).into_http()),
        };
        self.forwarded.inc_by(response.is_some().into());
        self.forget_owner(game);
        response
    }
}

/// Every request about one game has its id in the same field as this one.
fn game_in(framed: &[u8]) -> Option<GameId> {
    GameId::parse(&v1::GetGameRequest::decode(framed.get(PREFIX..)?).ok()?.game_id)
}
