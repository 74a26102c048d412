//! The one connection that writes, a batch at a time and off the async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rusqlite::{Connection, TransactionBehavior};

use super::folder::Lock;
use super::history::{Compactor, Memtable};
use super::writes::{Transaction, Write, Written};
use super::{erasure, history, users};
use crate::common::task;
use crate::store::{StoreError, batches};

/// `None` only while a blocking thread has the database, to write a batch.
pub struct Writer(Option<Box<Database>>);

struct Database {
    connection: Connection,
    memtable: Memtable,
    users: users::Filter,
    compactor: Compactor,
    /// Whether a failure may have left `memtable` out of step with the database.
    in_doubt: bool,
    /// The last field, so that the folder stays locked until the connection has closed.
    _lock: Lock,
}

impl Writer {
    pub fn new(
        connection: Connection,
        memtable: Memtable,
        users: users::Filter,
        lock: Lock,
    ) -> rusqlite::Result<Self> {
        let compactor = Compactor::resume(&connection)?;
        Ok(Self(Some(Box::new(Database {
            connection,
            memtable,
            users,
            compactor,
            in_doubt: false,
            _lock: lock,
        }))))
    }
}

impl batches::Writer for Writer {
    type Write = Write;
    type Written = Written;

    fn is_urgent(write: &Write) -> bool {
        matches!(write, Write::Append(append) if append.is_urgent)
    }

    async fn commit(&mut self, batch: &mut Vec<Write>) -> Result<Vec<Written>, StoreError> {
        let (mut database, writes) =
            (self.0.take().ok_or_else(StoreError::closed)?, std::mem::take(batch));
        let committing = task::blocking(move || {
            // A panic rolls its transaction back, and must not take the one connection with it.
            let written = catch_unwind(AssertUnwindSafe(|| database.commit(&writes)));
            let written = written.unwrap_or(Err(StoreError::Panicked));
            // Damage is found before a commit, and so has changed nothing.
            database.in_doubt |= !matches!(written, Ok(_) | Err(StoreError::Damaged(_)));
            (written, Some(database), writes)
        });
        let written;
        (written, self.0, *batch) = committing.await?;
        written
    }

    async fn finish(self) {
        task::blocking(|| self.0.map(|database| database.close())).await.ok();
    }
}

impl Database {
    fn commit(&mut self, writes: &[Write]) -> Result<Vec<Written>, StoreError> {
        self.recover_if_in_doubt()?;
        self.compactor.keep_up(&mut self.connection, &self.memtable)?;
        let db = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut transaction = Transaction::new(&db, &self.memtable, &self.users, writes);
        let written = writes.iter().map(|write| transaction.perform(write));
        let mut written: Vec<Written> = written.collect::<rusqlite::Result<_>>()?;
        let Transaction { row, deleted, compacted, .. } = transaction;
        if !row.contents.runs.is_empty() {
            row.write(&db)?;
            self.compactor.new_bytes += row.body.len();
        }
        self.memtable.commit(db, &compacted, row)?;
        deleted.iter().for_each(|key| drop(self.memtable.runs().remove(key)));
        for (write, written) in writes.iter().zip(&mut written) {
            if let &Write::Purge { restart } = write {
                *written = self.purge(restart).map(i64::from);
                self.in_doubt |= written.is_err();
            }
        }
        Ok(written)
    }

    fn recover_if_in_doubt(&mut self) -> Result<(), StoreError> {
        if self.in_doubt {
            let runs = std::mem::take(&mut *history::recover(&self.connection)?.runs());
            *self.memtable.runs() = runs;
            self.in_doubt = false;
        }
        Ok(())
    }

    /// Takes one step of `Write::Purge`, and says whether there is more to do.
    fn purge(&mut self, restart: bool) -> Result<bool, StoreError> {
        self.recover_if_in_doubt()?;
        if restart {
            self.compactor.begin(&self.connection, &self.memtable)?;
        }
        let more = self.compactor.step(&mut self.connection, &self.memtable)?;
        if !more {
            erasure::empty_the_log(&self.connection)?;
        }
        Ok(more)
    }

    /// Compacts the whole journal. If that fails, its records stay there and the next start
    /// recovers them.
    fn close(mut self) {
        let mut more = self.purge(true);
        while more == Ok(true) {
            more = self.purge(false);
        }
    }
}
