//! The statements that are not batched. Where one needs this server's lease, that is `$1`.

use super::membership::in_force;

/// The condition that a game is this server's, or has no live owner.
macro_rules! ours_to_take {
    () => {
        "(owner = $1 OR NOT EXISTS (SELECT FROM servers WHERE id = owner AND expires > now()))"
    };
}

/// The same for the game whose key is `$2`, in a statement that changes it. If the statement had
/// to wait for another's claim, the epoch is no longer the one that it first saw.
macro_rules! take {
    () => {
        concat!(
            "key = $2 AND epoch = (SELECT epoch FROM games WHERE key = $2) AND ",
            ours_to_take!(),
            " AND ",
            in_force!()
        )
    };
}

/// Gives the new game's key, if any, and whether the lease was in force.
pub const CREATE: &str = concat!(
    "WITH made AS (
        INSERT INTO games (owner, id, kind, status, due, summary, last_number, last_time, touched)
        SELECT $1, $2, $3, $4, $5, $6, 1, $7, $7 WHERE ",
    in_force!(),
    "   ON CONFLICT (id) DO NOTHING RETURNING key
    ), recorded AS (INSERT INTO records SELECT key, 1, $8 FROM made)
    SELECT (SELECT key FROM made), ",
    in_force!()
);

pub const FIND: &str = "
    SELECT key, last_number, checkpoints.number, checkpoints.body, servers.id, url, certificate
    FROM games
    LEFT JOIN servers ON servers.id = owner AND owner <> $1 AND expires > now()
    LEFT JOIN checkpoints ON game = key AND servers.id IS NULL
    WHERE games.id = $2 AND kind = $3";

pub const CLAIM: &str =
    concat!("UPDATE games SET owner = $1, epoch = epoch + 1 WHERE ", take!(), " RETURNING epoch");

pub const READ: &str =
    "SELECT number, body FROM records WHERE game = $1 AND number > $2 ORDER BY number LIMIT $3";

pub const LIST: &str = "SELECT key, id, status, summary FROM games
                        WHERE kind = $1 AND key < $2 ORDER BY key DESC LIMIT $3";

pub const LIST_BY_STATUS: &str = "SELECT key, id, status, summary FROM games
                                  WHERE kind = $1 AND key < $2 AND status = $4 ORDER BY key DESC LIMIT $3";

macro_rules! scan {
    ($time:literal) => {
        concat!(
            "SELECT key, id, ",
            $time,
            " FROM games WHERE kind = $2 AND ",
            $time,
            " <= $3 AND (",
            $time,
            ", key) > ($4, $5) AND ",
            ours_to_take!(),
            " ORDER BY ",
            $time,
            ", key LIMIT $6"
        )
    };
}

pub const DUE: &str = scan!("due");
pub const QUIET: &str = scan!("touched");

/// Of the records it deletes those up to number `$4`. It gives the number of the last.
pub const DELETE_IF_QUIET: &str = concat!(
    "WITH deleted AS (DELETE FROM games WHERE last_time <= $3 AND ",
    take!(),
    " RETURNING key, last_number),
    kept AS (UPDATE games SET touched = last_time WHERE key = $2 AND last_time > $3),
    unrecorded AS (DELETE FROM records WHERE game = (SELECT key FROM deleted) AND number <= $4),
    uncheckpointed AS (DELETE FROM checkpoints WHERE game = (SELECT key FROM deleted))
    SELECT last_number FROM deleted"
);

pub const DELETE_RECORDS: &str =
    "DELETE FROM records WHERE game = $1 AND number > $2 AND number <= $3";

pub const PROBE: &str =
    concat!("UPDATE servers SET url = url WHERE id = $1 AND ", in_force!(), " RETURNING id");
