//! A page of games, by a leapfrog join: each filter's index skips to the key that the others have
//! reached, so the cost follows the rarest filter.

use super::connect::{Pool, bigint, column};
use crate::common::ids::GameId;
use crate::store::{Key, Listed, Listing, Order, StoreError};

/// A statement stops after this many steps, to stay within its time limit. That happens when many
/// games pass each filter, but few pass all.
const STEPS_AT_ONCE: i32 = 5_000;

/// The statement for one page. Its rows are the games found. If it ran out of steps, its last row
/// also has the key to go on from.
///
/// Each index is asked for a range of whole rows, in its own order. Given equalities, the planner
/// would be free to walk another index and filter it.
fn walk(order: Order, by_status: bool) -> String {
    let (onward, back, step, sort, end, nearest, furthest) = match order {
        Order::NewestFirst => ("<=", ">=", -1, "DESC", 0, "max", "min"),
        Order::OldestFirst => (">=", "<=", 1, "ASC", i64::MAX, "min", "max"),
    };
    let (columns, wanted, then) = match by_status {
        true => ("kind, status", "$2, $3", format!("status {sort}, key {sort}")),
        false => ("kind", "$2", format!("key {sort}")),
    };
    format!(
        "WITH RECURSIVE walk (key, id, status, summary, next, steps, games, bytes) AS (
            SELECT NULL::bigint, NULL::uuid, $3::integer, NULL::bytea, $1::bigint, 0, 0, 0::bigint
            UNION ALL
            SELECT game.key, game.id, game.status, CASE found WHEN 1 THEN game.summary END,
                   game.key + {step} * found, steps + 1, games + found,
                   bytes + length(game.summary) * found
            FROM walk, LATERAL (
                SELECT {nearest}(game) AS nearest, {furthest}(coalesce(game, {end})) AS furthest
                FROM unnest($4::bytea[]) AS wanted LEFT JOIN LATERAL (
                    SELECT game FROM tags WHERE (tag, game) {onward} (wanted, next) AND tag {back} wanted
                    ORDER BY tag {sort}, game {sort} LIMIT 1
                ) AS tagged ON true
            ) AS tags, LATERAL (
                SELECT key, id, status, summary, (key = coalesce(nearest, key))::integer AS found
                FROM games
                WHERE ({columns}, key) {onward} ({wanted}, coalesce(furthest, next))
                    AND ({columns}) {back} ({wanted})
                ORDER BY kind {sort}, {then} LIMIT 1
            ) AS game
            WHERE games < $5::bigint AND bytes < $6 AND steps < {STEPS_AT_ONCE}
        )
        SELECT key, id, status, summary, CASE steps WHEN {STEPS_AT_ONCE} THEN next END
        FROM walk WHERE summary IS NOT NULL OR steps = {STEPS_AT_ONCE}"
    )
}

pub async fn list(pool: &Pool, listing: &Listing) -> Result<Vec<Listed>, StoreError> {
    let sql = walk(listing.order, listing.status.is_some());
    let (kind, tags) = (i32::from(listing.kind.0), column(&listing.tags, |tag| &tag.0[..]));
    let (mut games, mut bytes) = (i64::from(listing.limit), bigint(listing.max_bytes));
    let (mut page, mut next) = (Vec::new(), Some(listing.start().0));
    while let Some(from) = next.take() {
        for row in pool.query(&sql, &[&from, &kind, &listing.status, &tags, &games, &bytes]).await?
        {
            next = next.or(row.try_get(4)?);
            let Some(summary) = row.try_get::<_, Option<Vec<u8>>>(3)? else { continue };
            (games, bytes) = (games - 1, bytes - bigint(summary.len()));
            let (key, id) = (Key(row.try_get(0)?), GameId(row.try_get(1)?));
            page.push(Listed { key, id, status: row.try_get(2)?, summary });
        }
    }
    Ok(page)
}
