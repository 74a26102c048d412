//! Reaching whichever host is the primary, and opening a session there.

mod host;
mod options;
mod passwords;
mod pool;
mod pooler;
mod security;

use std::future::poll_fn;
use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use deadpool_postgres::ClientWrapper;
use rand::seq::SliceRandom;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::timeout;
use tokio_postgres::config::{LoadBalanceHosts, SslMode};
use tokio_postgres::{AsyncMessage, Config, Connection, Socket};

use self::host::Host;
use self::options::Options;
pub use self::options::is_postgres_url;
use self::passwords::Passwords;
pub use self::pool::{Pool, Values, bigint, column};
use self::security::Security;
use super::errors::{Failure, describe, unusable};
use crate::common::lock::lock;
use crate::common::task;
use crate::store::OpenError;

/// For each address, from dialling to being logged in.
const CONNECT_WITHIN: Duration = Duration::from_secs(2);

/// Every statement has one right plan, an index lookup for each game. Left to itself the planner
/// would keep the scan that it chose while the tables were empty. `drive` needs to receive
/// warnings, and the keepalives let the database free a session that the network has dropped.
const SESSION: &str = "
    SET search_path = snakepit;
    SET client_min_messages = warning;
    SET tcp_keepalives_idle = 60;
    SET tcp_keepalives_interval = 10;
    SET statement_timeout = '3s';
    SET idle_in_transaction_session_timeout = '10s';
    SET default_transaction_isolation = 'read committed';
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET enable_sort = off;
    SET enable_incremental_sort = off;
    SET max_parallel_workers_per_gather = 0;
    SET jit = off;
    SELECT set_config('synchronous_commit', 'on', false)
    WHERE current_setting('synchronous_commit') <> 'remote_apply'";

#[derive(Clone)]
pub struct Dialer {
    settings: Arc<Settings>,
    /// For each host.
    states: Arc<[HostState]>,
    /// The host to try first: the last that answered, or the one after the last that did not.
    first: Arc<AtomicUsize>,
}

struct Settings {
    hosts: Vec<Host>,
    /// All that is the same for every host.
    config: Config,
    passwords: Passwords,
    security: Security,
}

impl Settings {
    fn new(url: &str) -> Result<Self, String> {
        let mut options = Options::new(url, |name| std::env::var(name).ok())?;
        let (passwords, security) = (Passwords::new(&mut options), Security::new(&mut options)?);
        let (mut hosts, config) = options.finish()?;
        shuffle_if_asked(&config, &mut hosts);
        Ok(Self { hosts, config, passwords, security })
    }
}

/// What has been learnt of a host.
#[derive(Default)]
struct HostState {
    /// The address that last answered, which is tried first.
    address: Mutex<Option<IpAddr>>,
    has_own_sessions: AtomicBool,
}

impl Dialer {
    pub fn new(url: &str) -> Result<Self, OpenError> {
        let settings = Settings::new(url)
            .map_err(|problem| OpenError(format!("cannot use the PostgreSQL URL: {problem}")))?;
        let states = settings.hosts.iter().map(|_| HostState::default()).collect();
        Ok(Self { settings: settings.into(), states, first: Arc::default() })
    }

    pub async fn connect(&self) -> Result<ClientWrapper, String> {
        let mut problems = Vec::new();
        let hosts = self.settings.hosts.iter().zip(&*self.states).enumerate();
        for (n, (host, state)) in
            hosts.cycle().skip(self.first.load(Relaxed)).take(self.states.len())
        {
            let connected = self.connect_to(host, state).await;
            self.first.store(n + usize::from(connected.is_err()), Relaxed);
            match connected {
                Ok(client) => return Ok(client),
                Err(problem) => problems.push(format!("{host}: {problem}")),
            }
        }
        Err(format!("cannot connect to PostgreSQL at {}", problems.join("; nor at ")))
    }

    /// Runs `work` on a connection of its own, with no time limit.
    pub async fn prepare<T>(
        &self,
        work: impl AsyncFnOnce(&mut ClientWrapper) -> Result<T, Failure>,
    ) -> Result<T, OpenError> {
        let mut client = self.connect().await.map_err(OpenError)?;
        work(&mut client).await.map_err(|error| unusable(&*error))
    }

    /// Each of a name's addresses gets its own time to answer.
    async fn connect_to(&self, host: &Host, state: &HostState) -> Result<ClientWrapper, String> {
        let mut addresses = self.in_time(async { Ok(host.addresses().await?) }).await?;
        shuffle_if_asked(&self.settings.config, &mut addresses);
        let last = *lock(&state.address);
        addresses.sort_by_key(|&address| address != last);
        let mut problems = Vec::new();
        for address in addresses {
            match self.open_session(host, address, state).await {
                Ok(client) => {
                    *lock(&state.address) = address;
                    return Ok(client);
                }
                Err(problem) => problems.push(problem),
            }
        }
        problems.dedup();
        Err(problems.join("; then "))
    }

    /// Nothing is set until the session is known to be this client's alone.
    async fn open_session(
        &self,
        host: &Host,
        address: Option<IpAddr>,
        state: &HostState,
    ) -> Result<ClientWrapper, String> {
        let client = self.in_time(self.log_in(host, address)).await?;
        if !state.has_own_sessions.load(Relaxed) {
            let other = self.in_time(self.log_in(host, address)).await?;
            if self.in_time(async { Ok(pooler::shares_sessions([&client, &other]).await?) }).await?
            {
                return Err(pooler::SHARED_SESSIONS.into());
            }
            state.has_own_sessions.store(true, Relaxed);
        }
        self.in_time(async { Ok(client.batch_execute(SESSION).await?) }).await?;
        Ok(client)
    }

    async fn log_in(&self, host: &Host, address: Option<IpAddr>) -> Result<ClientWrapper, Failure> {
        let Settings { config, passwords, security, .. } = &*self.settings;
        let (mut config, tls) = (config.clone(), security.connector()?);
        config.host(&host.name).port(host.port);
        if let Some(address) = address {
            config.hostaddr(address);
        }
        if let Some(password) = passwords.at(host, &config)? {
            config.password(password);
        }
        config.ssl_mode(if host.is_socket() { SslMode::Disable } else { security.mode });
        let (client, connection) =
            config.connect(tls).await.map_err(|error| security::explain(&error, &host.name))?;
        Ok(ClientWrapper::new(client, task::spawn(drive(connection))))
    }

    async fn in_time<T>(
        &self,
        step: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, String> {
        let within = self.settings.config.get_connect_timeout().copied().unwrap_or(CONNECT_WITHIN);
        let done =
            timeout(within, step).await.map_err(|_| format!("no answer within {within:?}"))?;
        done.map_err(|error| describe(&*error))
    }
}

fn shuffle_if_asked<T>(config: &Config, candidates: &mut [T]) {
    if config.get_load_balance_hosts() == LoadBalanceHosts::Random {
        candidates.shuffle(&mut rand::rng());
    }
}

/// A commit whose wait for a standby is cancelled reports success, after a warning that has no
/// code of its own. Ending the connection at that warning fails the statement instead.
async fn drive(mut connection: Connection<Socket, impl AsyncRead + AsyncWrite + Unpin>) {
    while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
        if matches!(message, AsyncMessage::Notice(it) if it.routine() == Some("SyncRepWaitForLSN"))
        {
            tracing::warn!(
                "a commit's wait for a synchronous standby was cancelled, so it counts as failed"
            );
            return;
        }
    }
}
