-- Format 3.

-- A server of format 2 would seat banned users, and misread games with newer rules. The locks stop
-- its writes and its renewals, the wait lets it stop answering from memory, and it gets no new lease.
LOCK games, servers;
SELECT pg_sleep_until(max(expires)) FROM servers;
DELETE FROM servers;

-- Those who have been banned or forgotten, each under a keyed hash of their id.
CREATE TABLE users (
    name         bytea PRIMARY KEY,
    version      bigint NOT NULL,
    banned_until bigint NOT NULL,
    -- Tokens that were made under an earlier version are void.
    valid_from   bigint NOT NULL
);
