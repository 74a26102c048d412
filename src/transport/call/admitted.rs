//! What a handler knows of its call, and how it lets other calls by while it waits.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;
use http::Extensions;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedSender;

use super::gates::Gates;
use super::metrics::MeteredMethod;
use super::staging::Staging;
use crate::common::budget::{Budget, Permit};
use crate::common::ids::GameId;
use crate::common::lock::lock;
use crate::engine::Error;
use crate::transport::auth::{Principal, Scope, Source};

/// The call counts among those under way for as long as anything holds this.
pub struct Admitted {
    pub gates: Arc<Gates>,
    pub method: Arc<MeteredMethod>,
    pub principal: Principal,
    pub source: Source,
    permit: Mutex<Option<Permit>>,
    in_stream: Option<InStream>,
}

/// One call of a multiplexed stream. A client may use a tag again, but no serial comes twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CallId {
    pub tag: u64,
    pub serial: u64,
    pub game: Option<GameId>,
}

/// What a multiplexed call shares with the others of its stream.
pub struct InStream {
    pub id: CallId,
    /// Where the call says that it no longer holds up the later ones on its game.
    pub released_lanes: UnboundedSender<CallId>,
    pub reservations: Arc<Semaphore>,
}

impl Admitted {
    pub(super) fn new(
        gates: Arc<Gates>,
        method: Arc<MeteredMethod>,
        principal: Principal,
        source: Source,
        in_stream: Option<InStream>,
    ) -> Arc<Self> {
        Arc::new(Self { gates, method, principal, source, permit: Mutex::default(), in_stream })
    }

    /// That of a plain RPC, which passes through tonic among its request's extensions.
    pub fn take_from(extensions: &mut Extensions) -> Result<Arc<Self>, Error> {
        extensions.remove().ok_or_else(|| Error::bug("a request reached its handler unadmitted"))
    }

    /// For a call with a user token: the check that the token is not void, nor its user banned. A
    /// match has none here, since its batch makes it for all its callers in one read. A turn
    /// has none, since a user token allows one only where anybody may take it.
    pub fn check_user(&self) -> Option<BoxFuture<'_, Result<(), Error>>> {
        let is_checked = !matches!(self.method.scope, Scope::Match | Scope::Turn);
        let user = self.principal.user().filter(|_| is_checked)?;
        Some(Box::pin(async { self.gates.shared.admit(Some(user), &[]).await.map(drop) }))
    }

    pub(super) fn take_permit(&self, budget: &Budget) -> Result<(), Error> {
        *lock(&self.permit) = Some(budget.take(self.principal.account, 1)?);
        Ok(())
    }

    /// For a watch's large messages.
    pub fn staging(&self) -> Staging {
        Staging {
            large_answers: self.gates.large_answers.clone(),
            account: self.principal.account,
            reservations: self.in_stream.as_ref().map(|it| Arc::clone(&it.reservations)),
        }
    }

    /// Lets its stream's next call on the game begin. This one has had the game's lock.
    pub fn release_lane(&self) {
        if let Some(InStream { id, released_lanes, .. }) = &self.in_stream {
            released_lanes.send(*id).ok();
        }
    }

    /// Gives the call's permit back for a wait that some other limit bounds. The call has it again
    /// once the result is dropped, even if that passes the limit.
    pub fn suspend(self: &Arc<Self>) -> Suspended {
        self.resize_permit(0);
        Suspended(Arc::clone(self))
    }

    fn resize_permit(&self, amount: usize) {
        if let Some(permit) = &mut *lock(&self.permit) {
            permit.resize(amount);
        }
    }
}

pub struct Suspended(Arc<Admitted>);

impl Drop for Suspended {
    fn drop(&mut self) {
        self.0.resize_permit(1);
    }
}
