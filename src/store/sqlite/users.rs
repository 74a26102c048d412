//! Bans, and void tokens.

use std::sync::{Arc, Mutex};

use fixedbitset::FixedBitSet;
use rusqlite::{Connection, OptionalExtension, Result, params};

use super::erasure;
use crate::common::lock::lock;
use crate::store::{Name, UserChange, UserRow};

/// A mebibyte. With a million rows, one user in nine is looked up in vain.
const FILTER_BITS: usize = 1 << 23;

/// A Bloom filter of the users who have a row. Nearly every caller has none, and so costs no query.
#[derive(Clone)]
pub struct Filter(Arc<Mutex<FixedBitSet>>);

impl Filter {
    pub fn load(db: &Connection) -> Result<Self> {
        let filter = Self(Arc::new(FixedBitSet::with_capacity(FILTER_BITS).into()));
        for user in db.prepare("SELECT name FROM users")?.query_map([], |row| row.get(0))? {
            filter.add(Name(user?));
        }
        Ok(filter)
    }

    /// Call it before the row is written.
    pub fn add(&self, user: Name) {
        lock(&self.0).insert(bit(user));
    }

    pub fn may_have(&self, user: Name) -> bool {
        lock(&self.0).contains(bit(user))
    }

    pub fn read(&self, db: &Connection, user: Name) -> Result<UserRow> {
        if self.may_have(user) { read(db, user) } else { Ok(UserRow::default()) }
    }
}

/// A name is a hash already.
fn bit(Name([a, b, c, ..]): Name) -> usize {
    (usize::from(a) << 16 | usize::from(b) << 8 | usize::from(c)) % FILTER_BITS
}

fn read(db: &Connection, user: Name) -> Result<UserRow> {
    db.prepare_cached("SELECT version, banned_until, valid_from FROM users WHERE name = ?1")?
        .query_row([user.0], |row| {
            Ok(UserRow { version: row.get(0)?, banned_until: row.get(1)?, valid_from: row.get(2)? })
        })
        .optional()
        .map(Option::unwrap_or_default)
}

pub fn change(db: &Connection, user: Name, change: UserChange, time: i64) -> Result<usize> {
    // The user is being forgotten, and games of theirs that have expired may have left old bytes.
    if change == UserChange::VoidTokens {
        erasure::note(db)?;
    }
    let UserRow { version, banned_until, valid_from } = read(db, user)?.after(change, time);
    db.prepare_cached("REPLACE INTO users VALUES (?1, ?2, ?3, ?4)")?.execute(params![
        user.0,
        version,
        banned_until,
        valid_from
    ])
}
