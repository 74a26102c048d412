//! The limit on connections. Nobody knows who is calling until a request comes, so a connection
//! that finds no room gets a moment in which to show a key, or to check health.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

use tokio::task::AbortHandle;

use crate::common::budget::{Account, Budget, Limit, Permit};
use crate::common::lock::lock;
use crate::common::metrics::Metrics;
use crate::engine::Shared;

const MAX_WAITING: usize = 256;
const CONNECTIONS: Limit = Limit { name: "connections", message: "too many connections are open" };

/// The other end of a connection.
pub struct Client {
    pub address: IpAddr,
    /// That of a caller at this address who shows no key.
    pub account: Account,
    budget: Budget,
    permit: Mutex<Option<Permit>>,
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
            Some(_) => self.budget.overdraw(account, 1),
            None => self.budget.take(account, 1)?,
        });
        self.admitted.store(true, Relaxed);
        self.trusted.store(trusted, Relaxed);
        Ok(())
    }

    /// For a proxy's connection that carries one call at a time: it is that caller's until the next.
    pub fn lend(&self, account: Account) -> Result<(), &'static Limit> {
        let mut permit = lock(&self.permit);
        if permit.as_ref().is_none_or(|permit| permit.account() != account) {
            *permit = Some(self.budget.take(account, 1)?);
            self.admitted.store(true, Relaxed);
        }
        Ok(())
    }
}

pub struct Admission {
    budget: Budget,
    /// The connections that found no room, oldest first, and the task of each.
    waiting: Mutex<Vec<(Weak<Client>, AbortHandle)>>,
    metrics: Arc<Metrics>,
}

impl Admission {
    pub fn new(shared: &Shared, max_connections: usize) -> Self {
        let budget = shared.budget(&CONNECTIONS, max_connections);
        Self { budget, waiting: Mutex::default(), metrics: Arc::clone(&shared.metrics) }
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
            budget: self.budget.clone(),
            permit: Mutex::default(),
            admitted: false.into(),
            trusted: false.into(),
        });
        let admitted = client.admit(account).is_ok();
        let entry = (Arc::downgrade(&client), serve(client));
        if !admitted {
            self.wait(entry);
        }
    }

    /// For a connection that is closed for want of room, with no call to refuse.
    pub(super) fn count_refusal(&self, address: IpAddr) {
        self.metrics.refusals.count(&CONNECTIONS, Some(address));
    }

    /// Past the limit, the address with most waiting loses its oldest. So a flood cannot keep a
    /// newcomer from its moment.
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
