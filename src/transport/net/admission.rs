//! The limit on connections. Nobody knows who is calling until a request comes, so a connection
//! past the limit gets a moment in which to show a key, or to check health. Before that, a
//! connection that has long been idle is evicted for it.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use slab::Slab;
use tokio::sync::Notify;
use tokio::task::AbortHandle;
use tokio::time::Instant;

use super::activity::{Activity, Phase};
use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::common::lock::lock;
use crate::common::metrics::Metrics;
use crate::engine::Shared;

/// A connection that has been idle for less may well be about to carry a request.
pub const EVICTABLE_AFTER: Duration = Duration::from_secs(20);
const MAX_WAITING: usize = 256;
const CONNECTIONS: Limit = Limit { name: "connections", message: "too many connections are open" };

/// The other end of a connection.
pub struct Client {
    pub address: IpAddr,
    /// That of a caller at this address who shows no key.
    pub account: Account,
    pub(super) activity: Arc<Activity>,
    permits: Arc<Permits>,
    permit: Mutex<Option<Permit>>,
    evicted: Notify,
    admitted: AtomicBool,
    trusted: AtomicBool,
}

impl Client {
    pub fn is_admitted(&self) -> bool {
        self.admitted.load(Relaxed)
    }

    /// Sees that the connection is within the limit, for a call of `account`'s. Once a trusted
    /// caller has used it, it no longer counts against its address.
    pub fn admit(&self, account: Account) -> Result<(), &'static Limit> {
        let trusted = account == Account::Trusted;
        if self.trusted.load(Relaxed) || (self.is_admitted() && !trusted) {
            return Ok(());
        }
        let mut permit = lock(&self.permit);
        *permit = Some(match *permit {
            Some(_) => self.permits.budget.overdraw(account, 1),
            None => self.permits.take(account)?,
        });
        self.admitted.store(true, Relaxed);
        self.trusted.store(trusted, Relaxed);
        Ok(())
    }

    /// For a proxy's connection that carries one call at a time: it is that caller's until the next.
    pub fn lend(&self, account: Account) -> Result<(), &'static Limit> {
        let mut permit = lock(&self.permit);
        if permit.as_ref().is_none_or(|permit| permit.account() != account) {
            *permit = Some(self.permits.take(account)?);
            self.admitted.store(true, Relaxed);
        }
        Ok(())
    }

    /// Lets this idle connection be evicted while `waiting` lasts. Gives whether it has been.
    pub(super) async fn allow_eviction(
        self: &Arc<Self>,
        idle_since: Instant,
        waiting: impl Future,
    ) -> bool {
        struct Listed<'a>(&'a Permits, usize);

        impl Drop for Listed<'_> {
            fn drop(&mut self) {
                lock(&self.0.idle).remove(self.1);
            }
        }

        let Some(account) = lock(&self.permit).as_ref().map(Permit::account) else { return true };
        let idle = Idle { client: Arc::clone(self), account, idle_since };
        let _listed = Listed(&self.permits, lock(&self.permits.idle).insert(idle));
        tokio::select! {
            biased;
            () = self.evicted.notified() => true,
            _ = waiting => false,
        }
    }

    fn evict(&self) {
        self.admitted.store(false, Relaxed);
        *lock(&self.permit) = None;
        self.evicted.notify_one();
    }
}

struct Permits {
    budget: Budget,
    idle: Mutex<Slab<Idle>>,
}

/// A connection that may be evicted.
struct Idle {
    client: Arc<Client>,
    account: Account,
    idle_since: Instant,
}

impl Permits {
    fn take(&self, account: Account) -> Result<Permit, &'static Limit> {
        loop {
            match self.budget.take(account, 1) {
                Ok(permit) => return Ok(permit),
                Err(limit) => self.next_to_evict(account).ok_or(limit)?.evict(),
            }
        }
    }

    /// Guests' connections go before trusted ones, the newcomer's own before others', and then the
    /// longest idle. No guest gains by closing one that is within the trusted callers' reserve.
    fn next_to_evict(&self, newcomer: Account) -> Option<Arc<Client>> {
        let is_trusted = |idle: &Idle| idle.account == Account::Trusted;
        let trusted_too = newcomer == Account::Trusted || self.budget.is_past_reserve();
        let still_idle = |Idle { client, idle_since, .. }: &Idle| {
            client.is_admitted() && client.activity.phase() == Phase::Idle(*idle_since)
        };
        (lock(&self.idle).iter().map(|(_, idle)| idle))
            .filter(|idle| (trusted_too || !is_trusted(idle)) && still_idle(idle))
            .min_by_key(|idle| (is_trusted(idle), idle.account != newcomer, idle.idle_since))
            .map(|idle| Arc::clone(&idle.client))
    }
}

pub struct Admission {
    permits: Arc<Permits>,
    /// The connections that arrived past the limit, oldest first, and the task of each.
    waiting: Mutex<Vec<(Weak<Client>, AbortHandle)>>,
    metrics: Arc<Metrics>,
}

impl Admission {
    pub fn new(shared: &Shared, max_connections: usize) -> Self {
        let budget = shared.budget(&CONNECTIONS, max_connections);
        let permits = Arc::new(Permits { budget, idle: Mutex::default() });
        Self { permits, waiting: Mutex::default(), metrics: Arc::clone(&shared.metrics) }
    }

    /// Lets a connection in, or lets it wait. `serve` starts its task.
    pub(super) fn arrive(
        &self,
        address: IpAddr,
        account: Account,
        serve: impl FnOnce(Arc<Client>) -> AbortHandle,
    ) {
        let client = Arc::new(Client {
            address,
            account,
            activity: Arc::default(),
            permits: Arc::clone(&self.permits),
            permit: Mutex::default(),
            evicted: Notify::new(),
            admitted: false.into(),
            trusted: false.into(),
        });
        let admitted = client.admit(account).is_ok();
        let entry = (Arc::downgrade(&client), serve(client));
        if !admitted {
            self.wait(entry);
        }
    }

    /// For a connection that is closed because of the limit, with no call to refuse.
    pub(super) fn count_refusal(&self, address: IpAddr) {
        self.metrics.refusals.count(&CONNECTIONS, Some(address));
    }

    /// With too many waiting, the address with the most loses its oldest. So a flood from one address
    /// cannot close another's connection before that has shown its key.
    fn wait(&self, entry: (Weak<Client>, AbortHandle)) {
        let mut waiting = lock(&self.waiting);
        waiting.push(entry);
        let mut clients = Vec::with_capacity(waiting.len());
        waiting.retain(|(client, _)| {
            let client = client.upgrade().filter(|client| !client.is_admitted());
            client.map(|client| clients.push((client.account, client.address))).is_some()
        });
        if waiting.len() > MAX_WAITING {
            let mut counts = HashMap::<Account, usize>::new();
            clients.iter().for_each(|(account, _)| *counts.entry(*account).or_default() += 1);
            let busiest = clients
                .iter()
                .enumerate()
                .rev()
                .max_by_key(|(_, (account, _))| counts.get(account));
            if let Some((oldest, &(_, address))) = busiest {
                waiting.remove(oldest).1.abort();
                self.count_refusal(address);
            }
        }
    }
}
