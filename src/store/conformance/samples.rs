//! What the checks store, and how they read it back.

use std::sync::Arc;

use uuid::Uuid;

use crate::common::ids::GameId;
use crate::store::*;

pub const KIND: Kind = Kind(1);
pub const OTHER_KIND: Kind = Kind(2);

pub fn id(n: u128) -> GameId {
    GameId(Uuid::from_u128(n))
}

pub fn header(status: i32) -> Header {
    Header { status, summary: format!("status {status}").into() }
}

pub fn record(number: u32) -> Record {
    Record { number, body: [&number.to_le_bytes()[..], b"\0\xff"].concat() }
}

pub fn game(n: u128) -> NewGame {
    NewGame {
        id: id(n),
        kind: KIND,
        time: 10,
        header: header(1),
        due: None,
        records: vec![record(1).body],
        effects: Effects::default(),
    }
}

pub fn append(claim: &Claim, number: u32) -> Append {
    Append {
        claim: claim.clone(),
        first: number,
        records: vec![record(number).body],
        time: 10 * i64::from(number),
        header: None,
        due: None,
        checkpoint: None,
        effects: Effects::default(),
        is_urgent: false,
    }
}

/// What `rewrite` puts in place of a record. It is longer than the record was.
pub fn rewritten(number: u32) -> Record {
    Record { number, body: format!("rewritten {number}").into() }
}

/// Replaces these records and the checkpoint of a game whose last record is `last`.
pub fn rewrite(claim: &Claim, last: u32, numbers: &[u32]) -> Rewrite {
    let records = numbers.iter().copied().map(rewritten).collect();
    Rewrite { claim: claim.clone(), last, records, checkpoint: rewritten(last).body, erasure: None }
}

pub fn scan(until: i64) -> Scan {
    Scan { kind: KIND, until, after: None, limit: 100 }
}

pub fn ids(games: &[Timed]) -> Vec<GameId> {
    games.iter().map(|game| game.id).collect()
}

pub fn listing() -> Listing {
    Listing {
        kind: KIND,
        status: None,
        tags: Vec::new(),
        order: Order::NewestFirst,
        after: None,
        limit: 100,
        max_bytes: usize::MAX,
    }
}

pub fn name(text: &str) -> Name {
    Name::new(text, &[])
}

pub fn alias(text: &str, number: u32) -> Alias {
    Alias { name: name(text), number, outlives_deletion: false }
}

pub fn entry(time: i64) -> Entry {
    Entry { time, body: format!("at {time}").into() }
}

pub fn score(board: &str, member: &str, points: Points, time: i64) -> Score {
    let (name, game) = (format!("{member} at {time}"), id(time.unsigned_abs().into()));
    Score { board: board.into(), member: member.into(), name, points, game, time }
}

/// The best 100 of a leaderboard.
pub async fn top(store: &dyn Store, board: &str) -> Vec<Standing> {
    let query = StandingsQuery { board: board.into(), limit: 100, ..StandingsQuery::default() };
    store.standings(query).await.unwrap().page
}

pub async fn place(
    store: &dyn Store,
    board: &str,
    member: &str,
    max_rank: u32,
) -> Option<(Standing, Option<u32>)> {
    let (board, member) = (board.into(), Some(member.into()));
    let query = StandingsQuery { board, member, max_rank, ..StandingsQuery::default() };
    store.standings(query).await.unwrap().member
}

pub async fn create(
    store: &Arc<dyn Store>,
    n: u128,
    effects: Effects,
) -> Result<Claim, StoreError> {
    store.create(NewGame { effects, ..game(n) }).await
}

pub fn entries(times: &[i64]) -> Effects {
    Effects { entries: times.iter().copied().map(entry).collect(), ..Effects::default() }
}

/// An effect of every kind.
pub fn all_effects(time: i64, alias: Alias) -> Effects {
    let scores = vec![score("board", "ann", Points::Add(1), time)];
    Effects { tags: vec![name("tag")], aliases: vec![alias], scores, ..entries(&[time]) }
}

pub async fn listed(store: &Arc<dyn Store>, listing: Listing) -> Vec<u128> {
    store.list(listing).await.unwrap().iter().map(|game| game.id.0.as_u128()).collect()
}

pub async fn tagged(store: &Arc<dyn Store>) -> Vec<u128> {
    listed(store, Listing { tags: vec![name("tag")], ..listing() }).await
}

pub async fn whole_feed(store: &Arc<dyn Store>) -> Vec<FeedRow> {
    let end = store.feed_end().await.unwrap();
    let rows = store.feed(i64::MIN, 100, usize::MAX).await.unwrap();
    assert_eq!(rows.last().map(|row| row.mark), Some(end));
    assert!(rows.is_sorted_by(|a, b| a.mark.position < b.mark.position));
    rows
}

/// Each row's time, made negative if it has no body.
pub async fn feed_times(store: &Arc<dyn Store>) -> Vec<i64> {
    let signed = |FeedRow { mark: Mark { time, .. }, body }| {
        body.inspect(|body| assert_eq!(*body, entry(time).body)).map_or(-time, |_| time)
    };
    whole_feed(store).await.into_iter().map(signed).collect()
}

pub async fn members(store: &Arc<dyn Store>, board: &str) -> Vec<String> {
    top(&**store, board).await.into_iter().map(|standing| standing.rank_key.member).collect()
}
