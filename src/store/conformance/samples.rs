//! What the checks store.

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
    }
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
