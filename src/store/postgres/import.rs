//! Copying a single machine's store into an empty cluster, whole or not at all.

use std::path::Path;
use std::pin::pin;

use deadpool_postgres::Transaction;
use tokio_postgres::binary_copy::BinaryCopyInWriter;
use tokio_postgres::types::Type;

use super::errors::Failure;
use super::pool::Dialer;
use super::schema;
use crate::store::sqlite::{Snapshot, StoredGame};
use crate::store::{OpenError, Record};

const PAGE: u32 = 1_000;

/// Copies the store in `data`, as of one instant, to the database at `url`. Returns the number of games.
pub async fn import(data: &Path, url: &str) -> Result<u64, OpenError> {
    let (source, dialer) = (Snapshot::of(data)?, Dialer::new(url)?);
    let importing = dialer.prepare(async |client| {
        let (db, _) = schema::migrate(client).await?;
        check_empty(&db).await?;
        // What an interrupted deletion left would become part of the game that is given its key.
        db.batch_execute("TRUNCATE records").await?;
        // The secret makes a retried creation lead to the same game, and signs page tokens.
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
        db.batch_execute(
            "SELECT setval('games_key_seq', max(key)) FROM games; ANALYZE games, records",
        )
        .await?;
        db.commit().await?;
        Ok(count)
    });
    importing.await
}

/// The locks keep it so: a server that starts meanwhile waits.
async fn check_empty(db: &Transaction<'_>) -> Result<(), Failure> {
    db.batch_execute("LOCK servers, games").await?;
    let used =
        "SELECT EXISTS (SELECT FROM games), EXISTS (SELECT FROM servers WHERE expires > now())";
    let used = db.query_one(used, &[]).await?;
    match (used.try_get(0)?, used.try_get(1)?) {
        (true, _) => {
            Err("it already holds games, which a backup never replaces; name an empty one".into())
        }
        (_, true) => Err("servers are using it; stop them, copy, and then start them".into()),
        _ => Ok(()),
    }
}

async fn copy_games(db: &Transaction<'_>, games: &[StoredGame]) -> Result<u64, Failure> {
    let sink = db
        .copy_in(
            "COPY games (key, id, kind, status, due, summary, last_number, last_time, touched)
             FROM STDIN BINARY",
        )
        .await?;
    let [int, big] = [Type::INT4, Type::INT8];
    let types =
        [&big, &Type::UUID, &int, &int, &big, &Type::BYTEA, &big, &big, &big].map(Type::clone);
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
                &header.summary,
                &number,
                last_time,
                last_time,
            ])
            .await?;
    }
    Ok(rows.finish().await?)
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
