//! The statements that find, claim and delete games. Where one needs this server's lease, that is `$1`.

use super::membership::in_force;

/// The condition that a game is this server's, or has no live owner.
macro_rules! ours_to_take {
    () => {
        "(owner = $1 OR NOT EXISTS (SELECT FROM servers WHERE id = owner AND expires > now()))"
    };
}

/// The condition that the game whose key is `$2` is `ours_to_take`, for a statement that changes
/// it. The epoch is compared with the statement's snapshot, so it fails if it had to wait for
/// another server's claim.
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

pub const FIND: &str = "
    SELECT key, last_number, checkpoints.number, checkpoints.body, servers.id, url, certificate
    FROM games
    LEFT JOIN servers ON servers.id = owner AND owner <> $1 AND expires > now()
    LEFT JOIN checkpoints ON game = key AND servers.id IS NULL
    WHERE games.id = $2 AND kind = $3";

pub const CLAIM: &str =
    concat!("UPDATE games SET owner = $1, epoch = epoch + 1 WHERE ", take!(), " RETURNING epoch");

pub const HAND_OVER: &str = concat!(
    "UPDATE games SET owner = $4, epoch = epoch + 1 WHERE key = $2 AND owner = $1 AND epoch = $3 AND ",
    in_force!()
);

pub const READ: &str =
    "SELECT number, body FROM records WHERE game = $1 AND number > $2 ORDER BY number LIMIT $3";

pub const RESOLVE: &str = "
    SELECT number, key, id FROM unnest($1::bytea[]) WITH ORDINALITY AS wanted (name, n)
    LEFT JOIN aliases USING (name) LEFT JOIN games ON key = game ORDER BY n";

macro_rules! scan {
    ($time:literal, $also:literal) => {
        concat!(
            "SELECT key, id, ",
            $time,
            " FROM games WHERE kind = $2 AND ",
            $time,
            " <= $3 AND (",
            $time,
            ", key) > ($4, $5) AND ",
            ours_to_take!(),
            $also,
            " ORDER BY ",
            $time,
            ", key LIMIT $6"
        )
    };
}

pub const DUE: &str = scan!("earliest_due", " AND due <= $3");
pub const INACTIVE: &str = scan!("touched", " AND (due IS NULL OR due <= $3)");

/// The end of a statement whose `deleted` has removed a game's row. It deletes the records up to
/// number `$4`, and gives the number of the game's last record.
macro_rules! delete_the_rest {
    () => {
        "unrecorded AS (DELETE FROM records WHERE game = (SELECT key FROM deleted) AND number <= $4),
        uncheckpointed AS (DELETE FROM checkpoints WHERE game = (SELECT key FROM deleted)),
        untagged AS (DELETE FROM tags WHERE game = (SELECT key FROM deleted))
        SELECT last_number FROM deleted"
    };
}

pub const DELETE_IF_INACTIVE: &str = concat!(
    "WITH deleted AS (DELETE FROM games WHERE greatest(last_time, due) <= $3 AND ",
    take!(),
    " RETURNING key, last_number),
    kept AS (UPDATE games SET touched = last_time WHERE key = $2 AND last_time > $3),
    unaliased AS (DELETE FROM aliases WHERE game = (SELECT key FROM deleted)), ",
    delete_the_rest!()
);

/// Does nothing if an append is racing it, since it would miss that append's effects: that is, if
/// it had to wait for one, or if an entry of the game is still in `pending`. `$7` is
/// `Pending::floor`.
pub const DELETE: &str = concat!(
    "WITH deleted AS (
        DELETE FROM games WHERE key = $2 AND owner = $1 AND epoch = $3
            AND last_number = (SELECT last_number FROM games WHERE key = $2)
            AND NOT EXISTS (SELECT FROM pending WHERE id >= $7 AND game = $2) AND ",
    in_force!(),
    "   RETURNING key, last_number
    ),
    unaliased AS (DELETE FROM aliases WHERE game = (SELECT key FROM deleted) AND lasting = 0),
    outlived AS (
        UPDATE aliases SET game = NULL, deleted = $5
        WHERE game = (SELECT key FROM deleted) AND lasting = 1
    ),
    erased AS (UPDATE feed SET game = NULL, body = NULL WHERE game = (SELECT key FROM deleted)),
    entered AS (INSERT INTO pending (time, body) SELECT $5, $6 FROM deleted), ",
    delete_the_rest!()
);

pub const DELETE_RECORDS: &str =
    "DELETE FROM records WHERE game = $1 AND number > $2 AND number <= $3";

/// Looks in the gaps between the keys of the `$2` games after `$1`, and past the last game, for
/// records that have no game. Gives the key at which the next page starts, and then the key and
/// the first and last numbers of one such history, if there is one.
pub const FIND_ORPHANS: &str = "
    WITH page AS (
        (SELECT key FROM games WHERE key > $1 ORDER BY key LIMIT $2)
        UNION ALL SELECT 9223372036854775807 ORDER BY key LIMIT $2
    ), gaps AS (SELECT lag(key, 1, $1) OVER (ORDER BY key) AS low, key AS high FROM page),
    orphan AS MATERIALIZED (
        SELECT min((SELECT min(game) FROM records WHERE game > low AND game < high)) AS key
        FROM gaps WHERE low + 1 < high
    )
    SELECT (SELECT coalesce(nullif(max(key), 9223372036854775807), 0) FROM page), key,
           (SELECT min(number) FROM records WHERE game = key),
           (SELECT max(number) FROM records WHERE game = key)
    FROM orphan";

pub const PROBE: &str =
    concat!("UPDATE servers SET url = url WHERE id = $1 AND ", in_force!(), " RETURNING id");
