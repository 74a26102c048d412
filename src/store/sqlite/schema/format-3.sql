-- Format 3.

-- Those who have been banned or forgotten, each under a keyed hash of their id.
CREATE TABLE users (
    name         BLOB PRIMARY KEY,
    version      INTEGER NOT NULL,
    banned_until INTEGER NOT NULL,
    -- Tokens that were made under an earlier version are void.
    valid_from   INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
