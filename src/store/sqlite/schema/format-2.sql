-- Format 2. From here on, `records` gains only those that a game is created with.

INSERT OR IGNORE INTO records SELECT * FROM recent;
DROP TABLE recent;

-- The newest records of all games: a row for each transaction, as journal.proto describes.
CREATE TABLE journal (
    batch    INTEGER PRIMARY KEY,
    contents BLOB NOT NULL,
    -- The records, end to end.
    body     BLOB NOT NULL,
    -- The contents again.
    spare    BLOB NOT NULL
) STRICT;

-- Where compaction moves them. A chunk is some of one game's records, from number first to last.
CREATE TABLE chunks (
    game  INTEGER NOT NULL,
    first INTEGER NOT NULL,
    last  INTEGER NOT NULL,
    -- That of the game's last record when the chunk was filed.
    time  INTEGER NOT NULL,
    body  BLOB NOT NULL
) STRICT;
CREATE UNIQUE INDEX chunks_by_game ON chunks (game, last);

CREATE TABLE tags (
    tag  BLOB NOT NULL,
    game INTEGER NOT NULL,
    PRIMARY KEY (tag, game)
) STRICT, WITHOUT ROWID;
CREATE INDEX tags_by_game ON tags (game);

CREATE TABLE aliases (
    name    BLOB PRIMARY KEY,
    game    INTEGER,
    number  INTEGER NOT NULL,
    -- 1 if it outlives its game. It then has the time of the deletion, and no game.
    lasting INTEGER NOT NULL,
    deleted INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_game ON aliases (game) WHERE game IS NOT NULL;
CREATE INDEX aliases_by_deletion ON aliases (deleted) WHERE deleted IS NOT NULL;

CREATE TABLE feed (
    position INTEGER PRIMARY KEY,
    time     INTEGER NOT NULL,
    game     INTEGER,
    body     BLOB
) STRICT;
CREATE INDEX feed_by_game ON feed (game) WHERE game IS NOT NULL;
INSERT INTO feed (position, time) VALUES (0, 0);

CREATE TABLE standings (
    board   TEXT NOT NULL,
    member  TEXT NOT NULL,
    -- The points with their sign changed, so that every column of the order rises.
    negated INTEGER NOT NULL,
    time    INTEGER NOT NULL,
    name    TEXT NOT NULL,
    games   INTEGER NOT NULL,
    game_id BLOB NOT NULL,
    PRIMARY KEY (member, board)
) STRICT, WITHOUT ROWID;
CREATE INDEX standings_in_order ON standings (board, negated, time, member);

-- The games of format 1 that have no entries yet, each with how many there are from it on.
CREATE TABLE unindexed (
    game      INTEGER PRIMARY KEY,
    remaining INTEGER NOT NULL
) STRICT;
INSERT INTO unindexed
SELECT key, (SELECT count(*) FROM games) + 1 - row_number() OVER (ORDER BY key) FROM games;

-- Their entries, until all are known and can go into the feed in order of time.
CREATE TABLE backlog (
    time  INTEGER NOT NULL,
    game  INTEGER NOT NULL,
    place INTEGER NOT NULL,
    body  BLOB NOT NULL,
    PRIMARY KEY (time, game, place)
) STRICT, WITHOUT ROWID;
