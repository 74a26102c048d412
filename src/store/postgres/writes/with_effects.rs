//! A creation, or an append that is more than a turn, as one statement with all of its effects.

use std::sync::Arc;

use tokio_postgres::Row;

use super::due::set_due;
use crate::store::ownership::{Fence, Lease};
use crate::store::postgres::connect::{Pool, Values, column};
use crate::store::postgres::membership::{in_force, no_lease};
use crate::store::{Append, Claim, Effects, Key, NewGame, Points, StoreError};

/// `$made` writes the game's row unless a race is `lost`, and gives its key. Its own parameters
/// begin at `$21`. The answer is that key, whether that race alone was in the way, and whether the
/// lease was in force. An alias that is taken meanwhile fails the statement.
///
/// To avoid deadlock, every write locks its game, then its new aliases, then its standings, the
/// last two in sorted order. The answer counts `aliased` only to make that part run before
/// `scored`.
macro_rules! write_with_effects {
    ($made:expr, $could_be_made:expr) => {
        concat!(
            "WITH lost AS (
                SELECT WHERE $8 OR EXISTS (SELECT FROM aliases WHERE name = ANY ($5)) OR EXISTS (
                    SELECT FROM unnest($19::bytea[], $20::bigint[]) AS read (name, version)
                    WHERE version <> coalesce((SELECT version FROM users WHERE name = read.name), 0)
                )
            ), ",
            $made,
            ", recorded AS (
                INSERT INTO records SELECT key, $2::bigint + ordinal - 1, body
                FROM made, unnest($3::bytea[]) WITH ORDINALITY AS record (body, ordinal)
            ), tagged AS (
                INSERT INTO tags SELECT tag, key FROM made, unnest($4::bytea[]) AS tag
                WHERE tag <> ALL ($9::bytea[]) ON CONFLICT DO NOTHING
            ), untagged AS (
                DELETE FROM tags WHERE tag = ANY ($9) AND game = (SELECT key FROM made)
            ), aliased AS (
                INSERT INTO aliases SELECT name, key, number, lasting
                FROM made, unnest($5::bytea[], $6::bigint[], $7::bigint[]) AS alias (name, number, lasting)
                WHERE name <> ALL ($9::bytea[]) RETURNING name
            ), released AS (
                DELETE FROM aliases WHERE name = ANY ($9) AND game = (SELECT key FROM made)
            ), entered AS (
                INSERT INTO pending (time, game, body) SELECT time, key, body
                FROM made, unnest($10::bigint[], $11::bytea[]) AS entry (time, body)
            ), scores (board, member, negated, adds, time, name, game_id) AS (
                SELECT * FROM unnest($12::bytea[], $13::bytea[], $14::bigint[], $15::boolean[],
                                     $16::bigint[], $17::bytea[], $18::bytea[])
            ), scored AS (
                INSERT INTO standings AS had
                SELECT board, member, negated, time, name, 1, game_id FROM made, scores
                ON CONFLICT (member, board) DO UPDATE SET
                    name = coalesce(nullif(excluded.name, ''), had.name),
                    games = had.games + 1,
                    (negated, time, game_id) = (
                        SELECT total,
                               CASE total WHEN had.negated THEN had.time ELSE time END,
                               CASE total WHEN had.negated THEN had.game_id ELSE game_id END
                        FROM scores, LATERAL (
                            SELECT CASE WHEN adds THEN had.negated + negated
                                        ELSE least(had.negated, negated) END AS total
                        ) AS reached
                        WHERE board = had.board AND member = had.member
                    )
            )
            SELECT (SELECT key FROM made), EXISTS (SELECT FROM lost) AND ",
            $could_be_made,
            ", ",
            in_force!(),
            ", (SELECT count(*) FROM aliased)"
        )
    };
}

const CREATE: &str = write_with_effects!(
    concat!(
        "made AS (
            INSERT INTO games
                (owner, id, kind, status, due, earliest_due, summary, last_number, last_time, touched)
            SELECT $1, $21, $22, $23, $24, $24, $25, cardinality($3::bytea[]), $26, $26
            WHERE NOT EXISTS (SELECT FROM lost) AND ",
        in_force!(),
        "   ON CONFLICT (id) DO NOTHING RETURNING key
        )"
    ),
    "NOT EXISTS (SELECT FROM games WHERE id = $21)"
);

macro_rules! follows {
    () => {
        "key = $21 AND owner = $1 AND epoch = $22 AND last_number = $2::bigint - 1"
    };
}

const APPEND: &str = write_with_effects!(
    concat!(
        "made AS (
            UPDATE games SET
                last_number = last_number + cardinality($3::bytea[]),
                last_time = a.time,
                status = coalesce($24, status),
                summary = coalesce(a.summary, games.summary), ",
        set_due!(),
        "   FROM (SELECT $23::bigint, $25::bytea, $26::boolean, $27::bigint) AS a (time, summary, sets_due, due)
            WHERE NOT EXISTS (SELECT FROM lost) AND ",
        follows!(),
        " AND ",
        in_force!(),
        "   RETURNING key, last_number
        ), checkpointed AS (
            INSERT INTO checkpoints SELECT key, last_number, $28 FROM made WHERE $28::bytea IS NOT NULL
            ON CONFLICT (game) DO UPDATE SET number = excluded.number, body = excluded.body
        )"
    ),
    concat!("EXISTS (SELECT FROM games WHERE ", follows!(), ")")
);

pub async fn create(pool: &Pool, lease: Arc<Lease>, game: NewGame) -> Result<Claim, StoreError> {
    let NewGame { id, kind, time, header, due, records, effects } = game;
    let own: Values = &[&id.0, &i32::from(kind.0), &header.status, &due, &header.summary, &time];
    let key = Write { first: 1, records, effects }.run(pool, &lease, CREATE, own).await?;
    Ok(Claim { key, fence: Some(Fence { lease, epoch: 0 }) })
}

pub async fn append(pool: &Pool, lease: &Lease, append: Append) -> Result<(), StoreError> {
    let Append { claim, first, records, time, header, due, checkpoint, effects, .. } = append;
    let (status, summary) = header.map(|header| (header.status, header.summary)).unzip();
    let own: Values = &[
        &claim.key.0,
        &claim.epoch_under(lease),
        &time,
        &status,
        &summary,
        &due.is_some(),
        &due.flatten(),
        &checkpoint,
    ];
    Write { first, records, effects }.run(pool, lease, APPEND, own).await.map(drop)
}

struct Write {
    first: u32,
    records: Vec<Vec<u8>>,
    effects: Effects,
}

impl Write {
    async fn run(
        self,
        pool: &Pool,
        lease: &Lease,
        sql: &str,
        own: Values<'_>,
    ) -> Result<Key, StoreError> {
        let repeats_an_alias = self.effects.repeats_an_alias();
        let Effects { tags, mut aliases, released, entries, mut scores, users } = self.effects;
        aliases.sort_unstable_by_key(|alias| alias.name);
        scores.sort_unstable_by(|a, b| (&a.member, &a.board).cmp(&(&b.member, &b.board)));
        let shared: Values = &[
            &lease.id,
            &i64::from(self.first),
            &self.records,
            &column(&tags, |tag| &tag.0[..]),
            &column(&aliases, |alias| &alias.name.0[..]),
            &column(&aliases, |alias| i64::from(alias.number)),
            &column(&aliases, |alias| i64::from(alias.outlives_deletion)),
            &repeats_an_alias,
            &column(&released, |name| &name.0[..]),
            &column(&entries, |entry| entry.time),
            &column(&entries, |entry| &entry.body),
            &column(&scores, |score| score.board.as_bytes()),
            &column(&scores, |score| score.member.as_bytes()),
            &column(&scores, |score| match score.points {
                Points::Add(points) | Points::RaiseTo(points) => points.saturating_neg(),
            }),
            &column(&scores, |score| matches!(score.points, Points::Add(_))),
            &column(&scores, |score| score.time),
            &column(&scores, |score| score.name.as_bytes()),
            &column(&scores, |score| &score.game.0.as_bytes()[..]),
            &column(&users, |read| &read.user.0[..]),
            &column(&users, |read| read.version),
        ];
        outcome(&pool.query_one(sql, &[shared, own].concat()).await?)
    }
}

fn outcome(answer: &Row) -> Result<Key, StoreError> {
    match (answer.try_get(0)?, answer.try_get(1)?, answer.try_get(2)?) {
        (Some(key), ..) => Ok(Key(key)),
        (None, _, false) => Err(no_lease()),
        (None, true, true) => Err(StoreError::LostRace),
        (None, false, true) => Err(StoreError::Conflict),
    }
}
