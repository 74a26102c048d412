-- Format 1. Times are microseconds since the Unix epoch.

CREATE TABLE meta (
    name  TEXT PRIMARY KEY,
    value BLOB NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE games (
    key     INTEGER PRIMARY KEY AUTOINCREMENT,
    id      BLOB NOT NULL UNIQUE,
    kind    INTEGER NOT NULL,
    status  INTEGER NOT NULL,
    due     INTEGER,
    summary BLOB NOT NULL,
    -- The record that last wrote status, due and summary.
    number  INTEGER NOT NULL,
    -- The time of the last record, or an earlier one: an append need not write this row.
    touched INTEGER NOT NULL
) STRICT;

-- Every index ends in the key, which gives listing and paging their order.
CREATE INDEX games_by_kind ON games (kind);
CREATE INDEX games_by_status ON games (kind, status);
CREATE INDEX games_by_due ON games (kind, due) WHERE due IS NOT NULL;
CREATE INDEX games_by_touched ON games (kind, touched);

CREATE TABLE records (
    game   INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    body   BLOB NOT NULL,
    PRIMARY KEY (game, number)
) STRICT, WITHOUT ROWID;

-- The newest records of all games, in order of arrival. They move to records in bulk.
CREATE TABLE recent (
    game   INTEGER NOT NULL,
    number INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    body   BLOB NOT NULL
) STRICT;

CREATE TABLE checkpoints (
    game   INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    body   BLOB NOT NULL
) STRICT;
