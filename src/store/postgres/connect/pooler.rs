//! Finding out, without changing anything, whether a connection has a session to itself.

use std::collections::HashSet;

use tokio_postgres::{Client, Error, SimpleQueryMessage};

pub const SHARED_SESSIONS: &str = "it is a pooler that shares sessions among clients, such as PgBouncer in transaction mode, and Snakepit keeps settings and prepared statements in its own; use the database's direct URL, or a pool in session mode";

/// Compares the backends that two clients see. A pooler that reuses the session last returned shows
/// both clients the same one. A pooler that rotates its sessions shows one client several.
pub async fn shares_sessions(clients: [&Client; 2]) -> Result<bool, Error> {
    let mut seen = [HashSet::new(), HashSet::new()];
    for asker in [0, 0, 1, 0, 1, 1, 0, 1] {
        for message in clients[asker].simple_query("SELECT pg_backend_pid()").await? {
            if let SimpleQueryMessage::Row(row) = message {
                seen[asker].extend(row.get(0).map(str::to_owned));
            }
        }
    }
    Ok(seen[0] == seen[1] || seen.iter().any(|sessions| sessions.len() > 1))
}
