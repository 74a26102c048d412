-- Format 2. But for `pending`, the new tables have SQLite's columns, so `import` copies them as they are.

-- A server of format 1 would go on ending games that get no entry in the feed. The locks stop its
-- writes and its renewals, the wait lets it stop answering from memory, and it gets no new lease.
LOCK games, servers;
SELECT pg_sleep_until(max(expires)) FROM servers;
DELETE FROM servers;

-- When each lease was last renewed, and how many games its server has in play if it takes more.
ALTER TABLE servers ADD renewed timestamptz NOT NULL DEFAULT now(), ADD games bigint;

-- No later than `due`, and kept apart from it so that a timer that starts again updates no index.
ALTER TABLE games RENAME due TO earliest_due;
ALTER TABLE games ADD due bigint;
UPDATE games SET due = earliest_due WHERE earliest_due IS NOT NULL;

CREATE TABLE tags (
    tag  bytea NOT NULL,
    game bigint NOT NULL,
    PRIMARY KEY (tag, game)
);
CREATE INDEX tags_by_game ON tags (game);

CREATE TABLE aliases (
    name    bytea PRIMARY KEY,
    game    bigint,
    number  bigint NOT NULL,
    -- 1 if it outlives its game. It then has the time of the deletion, and no game.
    lasting bigint NOT NULL,
    deleted bigint
);
CREATE INDEX aliases_by_game ON aliases (game) WHERE game IS NOT NULL;
CREATE INDEX aliases_by_deletion ON aliases (deleted) WHERE deleted IS NOT NULL;

-- Entries on their way into the feed. Ids commit out of order, so a reader who followed them would
-- skip some. A table of their own stays small, and so cheap to poll and to vacuum.
CREATE TABLE pending (
    id   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    time bigint NOT NULL,
    game bigint,
    body bytea NOT NULL
) WITH (vacuum_truncate = false);

CREATE TABLE feed (
    position bigint PRIMARY KEY,
    time     bigint NOT NULL,
    game     bigint,
    body     bytea
);
CREATE INDEX feed_by_game ON feed (game, position) WHERE game IS NOT NULL;
INSERT INTO feed (position, time) VALUES (0, 0);

-- A rank is counted in the index alone, but only for rows on pages that vacuum has seen.
CREATE TABLE standings (
    board   bytea NOT NULL,
    member  bytea NOT NULL,
    -- The points with their sign changed, so that every column of the order rises.
    negated bigint NOT NULL,
    time    bigint NOT NULL,
    name    bytea NOT NULL,
    games   bigint NOT NULL,
    game_id bytea NOT NULL,
    PRIMARY KEY (member, board)
) WITH (autovacuum_vacuum_scale_factor = 0.005, autovacuum_vacuum_insert_scale_factor = 0.005);
CREATE INDEX standings_in_order ON standings (board, negated, time, member);

-- The games of format 1 that have no entries yet, each with how many there are from it on.
CREATE TABLE unindexed (
    game      bigint PRIMARY KEY,
    remaining bigint NOT NULL
);
INSERT INTO unindexed SELECT key, row_number() OVER (ORDER BY key DESC) FROM games;

-- Their entries, until all are known and can go into the feed in order of time.
CREATE TABLE backlog (
    time  bigint NOT NULL,
    game  bigint NOT NULL,
    place bigint NOT NULL,
    body  bytea NOT NULL,
    PRIMARY KEY (time, game, place)
);
