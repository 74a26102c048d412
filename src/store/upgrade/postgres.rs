//! The upgrade of a PostgreSQL store.

use async_trait::async_trait;
use tokio_postgres::Row;

use super::{Backfill, Unindexed, Upgrade};
use crate::common::ids::GameId;
use crate::store::postgres::connect::{Values, column};
use crate::store::postgres::errors::narrow;
use crate::store::postgres::feed;
use crate::store::{Key, Kind, PostgresStore, StoreError};

const UNINDEXED: &str = "
    SELECT key, id, kind, last_time, remaining
    FROM (SELECT * FROM unindexed ORDER BY game LIMIT $1) AS page,
         LATERAL (SELECT * FROM games WHERE key = game LIMIT 1) AS games
    ORDER BY game";

/// Of the servers that backfill the same game, only the one that deletes its `unindexed` row writes.
const BACKFILL: &str = "
    WITH ours AS (
        DELETE FROM unindexed
        USING unnest($1::bigint[], $2::bytea[], $3::bytea[]) AS given (key, summary, alias)
        WHERE game = key RETURNING given.*
    ), summarised AS (
        UPDATE games SET summary = ours.summary FROM ours
        WHERE games.key = ours.key AND ours.summary IS NOT NULL
    ), aliased AS (
        INSERT INTO aliases SELECT alias, key, 1, 1 FROM ours WHERE alias IS NOT NULL
        ON CONFLICT DO NOTHING
    )
    INSERT INTO backlog SELECT time, game, place, body
    FROM unnest($4::bigint[], $5::bigint[], $6::bytea[]) WITH ORDINALITY AS entry (game, time, body, place)
    WHERE game = ANY (ARRAY (SELECT key FROM ours))";

#[async_trait]
impl Upgrade for PostgresStore {
    async fn unindexed(&self, limit: u32) -> Result<Vec<Unindexed>, StoreError> {
        self.pool.query(UNINDEXED, &[&i64::from(limit)]).await?.iter().map(game).collect()
    }

    async fn backfill(&self, mut games: Vec<Backfill>) -> Result<(), StoreError> {
        // Rows are locked in this order, so that two servers cannot wait for each other.
        games.sort_unstable_by_key(|game| game.key);
        let entries =
            games.iter().flat_map(|game| game.entries.iter().map(|entry| (game.key, entry)));
        let entries = Vec::from_iter(entries);
        let values: Values = &[
            &column(&games, |game| game.key.0),
            &column(&games, |game| &game.summary),
            &column(&games, |game| game.alias.as_ref().map(|name| &name.0[..])),
            &column(&entries, |(key, _)| key.0),
            &column(&entries, |(_, entry)| entry.time),
            &column(&entries, |(_, entry)| &entry.body),
        ];
        self.pool.query(BACKFILL, values).await.map(drop)
    }

    async fn finish(&self) -> Result<(), StoreError> {
        feed::publish(&self.pool, "backlog", "true", "time, game, place").await
    }
}

fn game(row: &Row) -> Result<Unindexed, StoreError> {
    Ok(Unindexed {
        key: Key(row.try_get(0)?),
        id: GameId(row.try_get(1)?),
        kind: Kind(narrow(row.try_get::<_, i32>(2)?.into(), "a game's kind")?),
        time: row.try_get(3)?,
        remaining: narrow(row.try_get(4)?, "a count of games")?,
    })
}
