//! The one connection that writes, a batch at a time and off the async threads.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rusqlite::{Connection, TransactionBehavior};

use super::folder::Lock;
use super::history::Filing;
use super::history::Unfiled;
use super::writes::{Transaction, Write, Written};
use super::{erasure, history};
use crate::common::task;
use crate::store::{StoreError, batches};

/// Empty only while a batch is being written.
pub struct Writer(Option<Box<Database>>);

struct Database {
    connection: Connection,
    unfiled: Unfiled,
    filing: Filing,
    /// Whether a failure may have left `unfiled` out of step with the database.
    in_doubt: bool,
    /// It is dropped after the connection.
    _lock: Lock,
}

impl Writer {
    pub fn new(connection: Connection, unfiled: Unfiled, lock: Lock) -> rusqlite::Result<Self> {
        let filing = Filing::resume(&connection)?;
        Ok(Self(Some(Box::new(Database {
            connection,
            unfiled,
            filing,
            in_doubt: false,
            _lock: lock,
        }))))
    }
}

impl batches::Writer for Writer {
    type Write = Write;
    type Written = Written;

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
        self.settle()?;
        self.filing.keep_up(&mut self.connection, &self.unfiled)?;
        let db = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut transaction = Transaction::new(&db, &self.unfiled, writes);
        let written = writes.iter().map(|write| transaction.perform(write));
        let mut written: Vec<Written> = written.collect::<rusqlite::Result<_>>()?;
        let Transaction { row, deleted, .. } = transaction;
        if !row.contents.runs.is_empty() {
            row.write(&db)?;
            self.filing.new_bytes += row.body.len();
        }
        self.unfiled.commit(db, row)?;
        deleted.iter().for_each(|key| drop(self.unfiled.runs().remove(key)));
        for (write, written) in writes.iter().zip(&mut written) {
            if let &Write::Tidy { afresh } = write {
                *written = self.tidy(afresh).map(i64::from);
                self.in_doubt |= written.is_err();
            }
        }
        Ok(written)
    }

    fn settle(&mut self) -> Result<(), StoreError> {
        if self.in_doubt {
            let runs = std::mem::take(&mut *history::recover(&self.connection)?.runs());
            *self.unfiled.runs() = runs;
            self.in_doubt = false;
        }
        Ok(())
    }

    /// Whether there is more to do.
    fn tidy(&mut self, afresh: bool) -> Result<bool, StoreError> {
        self.settle()?;
        if afresh {
            self.filing.begin(&self.connection, &self.unfiled)?;
        }
        let more = self.filing.step(&mut self.connection, &self.unfiled)?;
        if !more {
            erasure::empty_the_log(&self.connection)?;
        }
        Ok(more)
    }

    /// A store at rest has every record filed. Should that fail, they are as safe where they are.
    fn close(mut self) {
        let mut more = self.tidy(true);
        while more == Ok(true) {
            more = self.tidy(false);
        }
    }
}
