//! Bringing a database to today's format.

use rusqlite::{Connection, Result};

/// "SNKP", in the database's `application_id`.
pub const APPLICATION_ID: i32 = 0x534e_4b50;
/// Element n takes a database from format n to n + 1. The format is its `user_version`.
pub const MIGRATIONS: [&str; 3] =
    [include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")];

/// Runs the migrations that follow `format`, in one transaction.
pub fn migrate(connection: &mut Connection, format: usize) -> Result<()> {
    if format == MIGRATIONS.len() {
        return Ok(());
    }
    let transaction = connection.transaction()?;
    for (reached, migration) in (1_i32..).zip(MIGRATIONS).skip(format) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", reached)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.execute(
        "INSERT OR IGNORE INTO meta VALUES ('secret', ?1)",
        [rand::random::<[u8; 32]>()],
    )?;
    transaction.commit()
}
