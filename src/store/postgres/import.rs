//! Copying a single machine's store into an empty cluster, whole or not at all.

use std::path::Path;
use std::pin::pin;

use deadpool_postgres::Transaction;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::{ToSql, Type};

use super::connect::Dialer;
use super::errors::{Failure, describe};
use super::schema;
use crate::store::sqlite::{Snapshot, StoredGame};
use crate::store::{OpenError, Record};

const PAGE: u32 = 1_000;
/// The tables that have the same columns in SQLite and PostgreSQL, each with its first format.
const SAME_TABLES: [(usize, &str, &str); 7] = [
    (2, "tags", "tag, game"),
    (2, "aliases", "name, game, number, lasting, deleted"),
    (2, "feed", "position, time, game, body"),
    (2, "standings", "board, member, negated, time, name, games, game_id"),
    (2, "unindexed", "game, remaining"),
    (2, "backlog", "time, game, place, body"),
    (3, "users", "name, version, banned_until, valid_from"),
];
const AS_FROM_FORMAT_1: &str = "
    INSERT INTO feed (position, time) VALUES (0, 0);
    INSERT INTO unindexed SELECT key, row_number() OVER (ORDER BY key DESC) FROM games";
/// New keys must also pass those in the feed: entries outlive a game that `--retain` deletes, and
/// would be taken for those of a new game with its key.
const FINISH: &str = "
    SELECT setval('games_key_seq', greatest((SELECT max(key) FROM games), (SELECT max(game) FROM feed)));
    ANALYZE games, records, tags, aliases, feed, standings";

/// Copies the store in `data`, as of one instant, to the database at `url`. Returns the number of games.
pub async fn import(data: &Path, url: &str) -> Result<u64, OpenError> {
    let (source, dialer) = (Snapshot::of(data)?, Dialer::new(url)?);
    let importing = dialer.prepare(async |client| {
        let (db, _) = schema::migrate(client).await?;
        check_empty(&db).await?;
        // Rows that an interrupted deletion left would become part of the imported game with the
        // same key.
        db.batch_execute("TRUNCATE records, aliases, feed").await?;
        db.batch_execute(schema::IDENTIFY_META).await?;
        // The secret makes a retried creation lead to the same game, and signs tokens and cursors.
        db.execute("UPDATE meta SET secret = $1", &[&&source.secret()?[..]]).await?;
        let (mut count, mut last) = (0, None);
        while let games = source.games(last, PAGE)?
            && let Some(game) = games.last()
        {
            last = Some(game.key);
            count += copy_games(&db, &games).await?;
            copy_records(&db, &source, &games).await?;
            copy_checkpoints(&db, &source, &games).await?;
        }
        if source.format == 1 {
            db.batch_execute(AS_FROM_FORMAT_1).await?;
        }
        for (since, table, columns) in SAME_TABLES {
            if source.format >= since {
                copy_table(&db, &source, table, columns).await?;
            }
        }
        db.batch_execute(FINISH).await?;
        db.commit().await.map_err(|error| {
            format!(
                "the copy may or may not be committed, or be on a standby: {}",
                describe(&error)
            )
        })?;
        Ok(count)
    });
    importing.await
}

/// The locks keep the database empty until the commit: a server that starts meanwhile waits.
async fn check_empty(db: &Transaction<'_>) -> Result<(), Failure> {
    db.batch_execute("LOCK servers, games").await?;
    let used = "
        SELECT EXISTS (SELECT FROM games) OR EXISTS (SELECT FROM standings) OR EXISTS (SELECT FROM users)
                   OR EXISTS (SELECT FROM pending) OR EXISTS (SELECT FROM feed WHERE body IS NOT NULL),
               EXISTS (SELECT FROM servers WHERE expires > now())";
    let used = db.query_one(used, &[]).await?;
    match (used.try_get(0)?, used.try_get(1)?) {
        (true, _) => {
            Err("it already holds games, their results or bans, which a backup never replaces; name an empty one".into())
        }
        (_, true) => Err("servers are using it; stop them, copy, and then start them".into()),
        _ => Ok(()),
    }
}

async fn copy_games(db: &Transaction<'_>, games: &[StoredGame]) -> Result<u64, Failure> {
    let sink = db
        .copy_in(
            "COPY games (key, id, kind, status, due, earliest_due, summary, last_number, last_time, touched)
             FROM STDIN BINARY",
        )
        .await?;
    let [int, big] = [Type::INT4, Type::INT8];
    let types = [&big, &Type::UUID, &int, &int, &big, &big, &Type::BYTEA, &big, &big, &big]
        .map(Type::clone);
    let mut rows = pin!(BinaryCopyInWriter::new(sink, &types));
    for StoredGame { key, id, kind, header, due, last_number, last_time } in games {
        let (kind, number) = (i32::from(kind.0), i64::from(*last_number));
        rows.as_mut()
            .write(&[
                &key.0,
                &id.0,
                &kind,
                &header.status,
                due,
                due,
                &header.summary,
                &number,
                last_time,
                last_time,
            ])
            .await?;
    }
    Ok(rows.finish().await?)
}

async fn copy_table(
    db: &Transaction<'_>,
    source: &Snapshot,
    table: &str,
    columns: &str,
) -> Result<u64, Failure> {
    let shape = db.prepare(&format!("SELECT {columns} FROM {table}")).await?;
    let types = Vec::from_iter(shape.columns().iter().map(|column| column.type_().clone()));
    let sink = db.copy_in(&format!("COPY {table} ({columns}) FROM STDIN BINARY")).await?;
    let mut copied = pin!(BinaryCopyInWriter::new(sink, &types));
    let mut select = source.table(table, columns)?;
    let mut rows = select.query([])?;
    while let Some(row) = rows.next()? {
        let mut values: Vec<Box<dyn ToSql + Sync>> = Vec::new();
        for (n, kind) in types.iter().enumerate() {
            values.push(match *kind {
                Type::INT8 => Box::new(row.get_ref(n)?.as_i64_or_null()?),
                _ => Box::new(row.get_ref(n)?.as_bytes_or_null()?),
            });
        }
        copied.as_mut().write_raw(values).await?;
    }
    Ok(copied.finish().await?)
}

const NUMBERED: [Type; 3] = [Type::INT8, Type::INT8, Type::BYTEA];

async fn copy_records(
    db: &Transaction<'_>,
    source: &Snapshot,
    games: &[StoredGame],
) -> Result<u64, Failure> {
    let sink = db.copy_in("COPY records FROM STDIN BINARY").await?;
    let mut rows = pin!(BinaryCopyInWriter::new(sink, &NUMBERED));
    for StoredGame { key, .. } in games {
        let mut after = 0;
        while let page = source.records(*key, after, PAGE)?
            && let Some(last) = page.last()
        {
            after = last.number;
            for Record { number, body } in &page {
                rows.as_mut().write(&[&key.0, &i64::from(*number), body]).await?;
            }
        }
    }
    Ok(rows.finish().await?)
}

async fn copy_checkpoints(
    db: &Transaction<'_>,
    source: &Snapshot,
    games: &[StoredGame],
) -> Result<u64, Failure> {
    let sink = db.copy_in("COPY checkpoints FROM STDIN BINARY").await?;
    let mut rows = pin!(BinaryCopyInWriter::new(sink, &NUMBERED));
    for game in games {
        if let Some(Record { number, body }) = source.checkpoint(game)? {
            rows.as_mut().write(&[&game.key.0, &i64::from(number), &body]).await?;
        }
    }
    Ok(rows.finish().await?)
}
