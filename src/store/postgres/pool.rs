//! Connections to whichever host is the primary, and statements with a time limit.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use deadpool::managed::{self, Manager, Metrics, Object, RecycleError, RecycleResult};
use deadpool_postgres::ClientWrapper;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::error::Elapsed;
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Config, Row, SimpleQueryMessage};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::errors::{Failure, describe, unusable};
use super::url::{Url, place};
use crate::common::task;
use crate::common::tls;
use crate::store::{OpenError, StoreError};

/// For each host, from dialling to being ready for statements.
const CONNECT_WITHIN: Duration = Duration::from_secs(2);
/// A little longer than `statement_timeout`, which cannot cover a silent network or a commit
/// that waits for a standby.
const ANSWER_WITHIN: Duration = Duration::from_millis(3_500);

/// Every statement has one right plan, an index lookup for each game. Left to itself the planner
/// would keep the scan that it chose while the tables were empty.
const SESSION: &str = "
    SET search_path = snakepit;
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

pub type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

/// An array for `unnest`, with one value of each row.
pub fn column<'a, R, T>(rows: &'a [R], value: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(value).collect()
}

pub fn bigint(size: usize) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}

#[derive(Clone)]
pub struct Dialer {
    hosts: Arc<[Config]>,
    tls: MakeRustlsConnect,
    /// The host to try first: the last that answered, or the one after the last that did not.
    first: Arc<AtomicUsize>,
}

impl Dialer {
    pub fn new(url: &str) -> Result<Self, OpenError> {
        let refuse = |problem| OpenError(format!("cannot use the PostgreSQL URL: {problem}"));
        let Url { hosts, proof, trusted } = url.parse().map_err(refuse)?;
        let tls = tls::client(proof, trusted).map_err(|error| refuse(error.to_string()))?;
        Ok(Self { hosts: hosts.into(), tls: MakeRustlsConnect::new(tls), first: Arc::default() })
    }

    pub async fn connect(&self) -> Result<ClientWrapper, String> {
        let mut problems = Vec::new();
        let hosts = self.hosts.iter().enumerate().cycle().skip(self.first.load(Relaxed));
        for (n, host) in hosts.take(self.hosts.len()) {
            let within = host.get_connect_timeout().copied().unwrap_or(CONNECT_WITHIN);
            let problem = match timeout(within, self.connect_to(host)).await {
                Ok(Ok(client)) => {
                    self.first.store(n, Relaxed);
                    return Ok(client);
                }
                Ok(Err(error)) => describe(&error),
                Err(_) => format!("no answer within {within:?}"),
            };
            self.first.store(n + 1, Relaxed);
            problems.push(format!("{}: {problem}", place(host)));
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

    async fn connect_to(&self, host: &Config) -> Result<ClientWrapper, tokio_postgres::Error> {
        let (client, connection) = host.connect(self.tls.clone()).await?;
        let client = ClientWrapper::new(client, task::spawn(async { drop(connection.await) }));
        client.batch_execute(SESSION).await?;
        Ok(client)
    }

    pub fn pool(&self, size: usize) -> Result<Pool, OpenError> {
        let pool = managed::Pool::builder(self.clone()).max_size(size).build();
        Ok(Pool {
            connections: pool.map_err(|error| unusable(&error))?,
            turns: Semaphore::new(size),
        })
    }
}

pub struct Connection {
    client: ClientWrapper,
    /// Still set in the pool if a caller hung up, whose statement may be running yet.
    busy: bool,
}

impl Manager for Dialer {
    type Type = Connection;
    type Error = String;

    async fn create(&self) -> Result<Connection, String> {
        Ok(Connection { client: self.connect().await?, busy: false })
    }

    async fn recycle(
        &self,
        Connection { client, busy }: &mut Connection,
        _: &Metrics,
    ) -> RecycleResult<String> {
        let free =
            !*busy || matches!(timeout(ANSWER_WITHIN, client.batch_execute("")).await, Ok(Ok(())));
        if free && !client.is_closed() { Ok(()) } else { Err(RecycleError::message("unusable")) }
    }
}

pub struct Pool {
    connections: managed::Pool<Dialer>,
    /// Waiting here says nothing of the database's health, unlike waiting to connect.
    turns: Semaphore,
}

impl Pool {
    /// Runs one statement, which commits by itself.
    pub async fn query(&self, sql: &str, values: Values<'_>) -> Result<Vec<Row>, StoreError> {
        let (_turn, connection) = self.lend().await?;
        let client = &connection.client;
        let asking = async { client.query(&client.prepare_cached(sql).await?, values).await };
        let answer = timeout(ANSWER_WITHIN, asking).await;
        self.take_back(connection, answer)
    }

    /// The same for a statement that always gives one row.
    pub async fn query_one(&self, sql: &str, values: Values<'_>) -> Result<Row, StoreError> {
        let missing = || StoreError::Damaged("a row that every store has is missing".into());
        self.query(sql, values).await?.pop().ok_or_else(missing)
    }

    /// Runs statements as one transaction, and gives how many rows the last of them changed. They
    /// are one message, so no lock is held while the database waits for this server.
    pub async fn script(&self, sql: &str) -> Result<u64, StoreError> {
        let (_turn, connection) = self.lend().await?;
        let answer = timeout(ANSWER_WITHIN, connection.client.simple_query(sql)).await;
        match self.take_back(connection, answer)?.last() {
            Some(&SimpleQueryMessage::CommandComplete(rows)) => Ok(rows),
            _ => Ok(0),
        }
    }

    async fn lend(&self) -> Result<(SemaphorePermit<'_>, Object<Dialer>), StoreError> {
        let turn =
            timeout(ANSWER_WITHIN, self.turns.acquire()).await.map_err(|_| StoreError::Busy)?;
        let turn = turn.map_err(|_| StoreError::closed())?;
        let mut connection = self.connections.get().await.map_err(|error| match error {
            managed::PoolError::Backend(problem) => StoreError::Unavailable(problem),
            other => StoreError::Unavailable(other.to_string()),
        })?;
        connection.busy = true;
        Ok((turn, connection))
    }

    fn take_back<T>(
        &self,
        mut connection: Object<Dialer>,
        answer: Result<Result<T, tokio_postgres::Error>, Elapsed>,
    ) -> Result<T, StoreError> {
        let answer = match answer {
            Ok(answer) => answer.map_err(StoreError::from),
            Err(_) => Err(StoreError::Unavailable("PostgreSQL did not answer in time".into())),
        };
        connection.busy = false;
        if matches!(answer, Err(StoreError::Unavailable(_))) {
            // Its host may be frozen or no longer the primary, and the idle ones are no better.
            drop(Object::take(connection));
            self.connections.retain(|_, _| false);
        }
        answer
    }

    pub fn close(&self) {
        self.connections.close();
    }
}
