//! Connections that are kept open, and statements with a time limit.

use std::time::Duration;

use deadpool::managed::{self, Manager, Metrics, Object, RecycleError, RecycleResult};
use deadpool_postgres::ClientWrapper;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::error::Elapsed;
use tokio::time::timeout;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Row, SimpleQueryMessage};

use super::Dialer;
use crate::store::postgres::errors::unusable;
use crate::store::{OpenError, StoreError};

/// A little longer than `statement_timeout`, which cannot cover a silent network or a commit
/// that waits for a standby.
const ANSWER_WITHIN: Duration = Duration::from_millis(3_500);
/// The network may have dropped a connection that has been idle for longer, and told neither end.
const TRUST_IDLE: Duration = Duration::from_secs(1);
/// An idle connection that takes longer to answer a ping is replaced.
const PING_WITHIN: Duration = Duration::from_secs(1);

pub type Values<'a> = &'a [&'a (dyn ToSql + Sync)];

/// An array for `unnest`, with one value of each row.
pub fn column<'a, R, T>(rows: &'a [R], value: impl Fn(&'a R) -> T) -> Vec<T> {
    rows.iter().map(value).collect()
}

pub fn bigint(size: usize) -> i64 {
    size.try_into().unwrap_or(i64::MAX)
}

pub struct Connection {
    client: ClientWrapper,
    /// Set while a statement runs. It is still set in the pool if the caller hung up, and that
    /// statement may be running yet.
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
        metrics: &Metrics,
    ) -> RecycleResult<String> {
        let within = if *busy { ANSWER_WITHIN } else { PING_WITHIN };
        let free = !*busy && metrics.last_used() < TRUST_IDLE
            || matches!(timeout(within, client.batch_execute("")).await, Ok(Ok(())));
        if free && !client.is_closed() { Ok(()) } else { Err(RecycleError::message("unusable")) }
    }
}

pub struct Pool {
    connections: managed::Pool<Dialer>,
    /// One for each connection. A wait for a permit that times out is `Busy`, since unlike a wait
    /// to connect it says nothing of the database's health.
    permits: Semaphore,
}

impl Pool {
    pub fn new(dialer: &Dialer, size: usize) -> Result<Self, OpenError> {
        let pool = managed::Pool::builder(dialer.clone()).max_size(size).build();
        Ok(Self {
            connections: pool.map_err(|error| unusable(&error))?,
            permits: Semaphore::new(size),
        })
    }

    /// Runs one statement, which commits by itself.
    pub async fn query(&self, sql: &str, values: Values<'_>) -> Result<Vec<Row>, StoreError> {
        let (_permit, connection) = self.check_out().await?;
        let client = &connection.client;
        let asking = async { client.query(&client.prepare_cached(sql).await?, values).await };
        let answer = timeout(ANSWER_WITHIN, asking).await;
        self.check_in(connection, answer)
    }

    /// The same for a statement that always gives one row.
    pub async fn query_one(&self, sql: &str, values: Values<'_>) -> Result<Row, StoreError> {
        let missing = || StoreError::Damaged("a row that every store has is missing".into());
        self.query(sql, values).await?.pop().ok_or_else(missing)
    }

    /// Runs statements as one transaction, and gives how many rows the last of them changed. They
    /// are one message, so no lock is held while the database waits for this server.
    pub async fn script(&self, sql: &str) -> Result<u64, StoreError> {
        let (_permit, connection) = self.check_out().await?;
        let answer = timeout(ANSWER_WITHIN, connection.client.simple_query(sql)).await;
        match self.check_in(connection, answer)?.last() {
            Some(&SimpleQueryMessage::CommandComplete(rows)) => Ok(rows),
            _ => Ok(0),
        }
    }

    async fn check_out(&self) -> Result<(SemaphorePermit<'_>, Object<Dialer>), StoreError> {
        let permit =
            timeout(ANSWER_WITHIN, self.permits.acquire()).await.map_err(|_| StoreError::Busy)?;
        let permit = permit.map_err(|_| StoreError::closed())?;
        let mut connection = self.connections.get().await.map_err(|error| match error {
            managed::PoolError::Backend(problem) => StoreError::Unavailable(problem),
            other => StoreError::Unavailable(other.to_string()),
        })?;
        connection.busy = true;
        Ok((permit, connection))
    }

    fn check_in<T>(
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
            // The host may be frozen or no longer the primary, so the idle connections are dropped
            // too.
            drop(Object::take(connection));
            self.connections.retain(|_, _| false);
        }
        answer
    }

    pub fn close(&self) {
        self.connections.close();
    }
}
