//! Bringing a database to today's format, safely however many servers start at once.

use deadpool_postgres::{ClientWrapper, Transaction};

use super::errors::Failure;
use crate::store::interface::newer_format;

pub const FORMAT: i32 = 3;
/// Element n takes a database from format n to n + 1. If older servers cannot run beside the new
/// format, the migration must end their leases. They then get no new one.
const MIGRATIONS: [&str; FORMAT as usize] =
    [include_str!("format-1.sql"), include_str!("format-2.sql"), include_str!("format-3.sql")];
/// Has no time limit, since it may wait for another server's migration. The number is "SNKP".
const LOCK_MIGRATIONS: &str =
    "SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(1397639504)";
/// Must run before any update of `meta`. That table has no primary key, so a publication for
/// logical replication would otherwise forbid the update. This waits for a running `pg_dump`.
pub const IDENTIFY_META: &str = "ALTER TABLE meta REPLICA IDENTITY FULL";

/// Gives a transaction in which the format is today's and nobody else is migrating, and the secret.
pub async fn migrate(client: &mut ClientWrapper) -> Result<(Transaction<'_>, [u8; 32]), Failure> {
    let db = client.transaction().await?;
    db.batch_execute(LOCK_MIGRATIONS).await?;
    let found = "SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'snakepit'),
                        EXISTS (SELECT FROM pg_tables WHERE schemaname = 'snakepit' AND tablename = 'meta')";
    let found = db.query_one(found, &[]).await?;
    if !found.try_get::<_, bool>(0)? {
        db.batch_execute("CREATE SCHEMA snakepit").await?;
    }
    let format: i32 = match found.try_get(1)? {
        true => db.query_one("SELECT format FROM snakepit.meta", &[]).await?.try_get(0)?,
        false => 0,
    };
    let newer = || newer_format(format, FORMAT);
    let pending = MIGRATIONS.get(usize::try_from(format)?..).ok_or_else(newer)?;
    for (reached, migration) in (format + 1..).zip(pending) {
        db.batch_execute(migration).await?;
        db.batch_execute(IDENTIFY_META).await?;
        db.execute("UPDATE meta SET format = $1", &[&reached]).await?;
    }
    let first = "INSERT INTO meta SELECT $1, $2 WHERE NOT EXISTS (SELECT FROM meta)";
    db.execute(first, &[&FORMAT, &&rand::random::<[u8; 32]>()[..]]).await?;
    let secret =
        db.query_one("SELECT secret FROM meta", &[]).await?.try_get::<_, &[u8]>(0)?.try_into()?;
    Ok((db, secret))
}
