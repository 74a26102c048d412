//! PostgreSQL's errors, in the store's terms and safe to log.

use std::error::Error;

use tokio_postgres::error::{DbError, SqlState};

use crate::store::{OpenError, StoreError};

pub type Failure = Box<dyn Error + Send + Sync>;

impl From<tokio_postgres::Error> for StoreError {
    fn from(error: tokio_postgres::Error) -> Self {
        let constraint = error.as_db_error().and_then(DbError::constraint);
        match error.code() {
            Some(&SqlState::UNIQUE_VIOLATION) if constraint == Some("aliases_pkey") => {
                Self::LostRace
            }
            Some(&SqlState::DATA_CORRUPTED | &SqlState::INDEX_CORRUPTED) => {
                Self::Damaged(describe(&error))
            }
            _ => Self::Unavailable(describe(&error)),
        }
    }
}

pub fn narrow<T: TryFrom<i64>>(stored: i64, what: &str) -> Result<T, StoreError> {
    stored.try_into().map_err(|_| StoreError::Damaged(format!("{what} is {stored}")))
}

pub fn unusable(error: &(dyn Error + 'static)) -> OpenError {
    OpenError(format!("cannot use the PostgreSQL database: {}", describe(error)))
}

/// The innermost cause, in one line. A database's further lines may quote a row, secrets and all.
pub fn describe(error: &(dyn Error + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    cause.to_string().lines().next().unwrap_or_default().into()
}
