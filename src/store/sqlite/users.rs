//! Bans, and void tokens.

use rusqlite::{Connection, OptionalExtension, Result, params};

use super::erasure;
use crate::store::{Name, UserChange, UserRow};

pub fn read(db: &Connection, user: Name) -> Result<UserRow> {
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
