//! The second half of the upgrade from format 1, whose games had no feed entries, no aliases and a
//! shorter summary.
//!
//! Opening a store migrates its tables, and lists its games in `unindexed`. Only the engine can read
//! their records, so it works out what each game lacks. Their entries wait in `backlog` until all are
//! known, and then go into the feed in order of time.

mod postgres;
mod sqlite;

use async_trait::async_trait;

use super::{Entry, Key, Kind, Name, StoreError};
use crate::common::ids::GameId;

/// A game of format 1 that has not been backfilled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unindexed {
    pub key: Key,
    pub id: GameId,
    pub kind: Kind,
    /// The time of its last record.
    pub time: i64,
    /// How many games there are from this one on.
    pub remaining: u64,
}

/// What a game of format 1 would have stored in today's format.
#[derive(Debug, Clone)]
pub struct Backfill {
    pub key: Key,
    /// `None` if its history is damaged, and the old summary stays.
    pub summary: Option<Vec<u8>>,
    /// It leads to record 1, and outlives deletion.
    pub alias: Option<Name>,
    /// In order, and with times that never fall.
    pub entries: Vec<Entry>,
}

/// A store that may hold games of format 1. A server makes no other write until `finish` has
/// returned. Several servers may upgrade at once, and any may be killed at any step.
#[async_trait]
pub trait Upgrade: Send + Sync {
    /// The first `limit` games that await `backfill`, in order of key.
    async fn unindexed(&self, limit: u32) -> Result<Vec<Unindexed>, StoreError>;

    /// Skips any game that another server has backfilled meanwhile.
    async fn backfill(&self, games: Vec<Backfill>) -> Result<(), StoreError>;

    /// Once `unindexed` gives no game: moves the backlog into the feed, by time, then key, then each
    /// game's own order.
    async fn finish(&self) -> Result<(), StoreError>;
}
