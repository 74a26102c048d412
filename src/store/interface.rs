//! What every store offers.

use std::sync::Arc;

use async_trait::async_trait;
use tokio::task::JoinError;

use super::{Claim, Key, Peer};
use crate::common::ids::GameId;

/// Which game is played. The engine gives the numbers their meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind(pub u8);

/// What listing and timers need to know of a game without loading it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub status: i32,
    /// When the game next needs the server without being called. Times are in Unix microseconds.
    pub due: Option<i64>,
    pub summary: Vec<u8>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    /// From 1, with no gaps.
    pub number: u32,
    pub body: Vec<u8>,
}

#[derive(Debug, Clone)]
pub struct NewGame {
    pub id: GameId,
    pub kind: Kind,
    pub time: i64,
    pub header: Header,
    /// Record 1.
    pub body: Vec<u8>,
}

/// One record and what changes with it. All of it is stored, or none.
#[derive(Debug, Clone)]
pub struct Append {
    pub claim: Claim,
    pub record: Record,
    pub time: i64,
    pub header: Option<Header>,
    /// The game as of this record. It replaces the one before.
    pub checkpoint: Option<Vec<u8>>,
}

impl Append {
    pub fn bytes(&self) -> usize {
        let summary = self.header.as_ref().map_or(0, |header| header.summary.len());
        self.record.body.len() + summary + self.checkpoint.as_ref().map_or(0, Vec::len)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub key: Key,
    /// A record that is known to have been written. A history that ends before it has lost its end.
    pub known_number: u32,
    pub checkpoint: Option<Record>,
    /// The game's owner, if that is another server and its lease is in force.
    pub owner: Option<Arc<Peer>>,
}

#[derive(Debug, Clone, Copy)]
pub struct Listing {
    pub kind: Kind,
    pub status: Option<i32>,
    /// Only games older than this one.
    pub before: Option<Key>,
    pub limit: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub key: Key,
    pub id: GameId,
    pub status: i32,
    pub summary: Vec<u8>,
}

/// A game found by one of its times, in order of `time` and then `key`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timed {
    pub time: i64,
    pub key: Key,
    pub id: GameId,
}

/// One page of the games of a kind whose time is `until` or earlier.
#[derive(Debug, Clone, Copy)]
pub struct Scan {
    pub kind: Kind,
    pub until: i64,
    /// The last game of the page before.
    pub after: Option<Timed>,
    pub limit: u32,
}

impl Scan {
    pub(super) fn resume_after(&self) -> (i64, Key) {
        self.after.map_or((i64::MIN, Key(0)), |after| (after.time, after.key))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum StoreError {
    /// The id or the game is taken, or the record does not follow the last. Nothing was written.
    #[error("the write does not follow what is stored")]
    Conflict,
    /// A write may or may not have taken effect.
    #[error("{0}")]
    Unavailable(String),
    /// Too much is waiting for the store. Nothing was read or written.
    #[error("too much is waiting for the store")]
    Busy,
    /// The store works, but what was asked for cannot be read.
    #[error("{0}")]
    Damaged(String),
    /// The store's own code panicked. A write may or may not have taken effect.
    #[error("the store panicked")]
    Panicked,
}

impl From<JoinError> for StoreError {
    fn from(error: JoinError) -> Self {
        if error.is_panic() { Self::Panicked } else { Self::closed() }
    }
}

impl StoreError {
    pub(super) fn closed() -> Self {
        Self::Unavailable("the store is closed".into())
    }
}

/// Why a store cannot be used, as one line for its operator.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OpenError(pub(super) String);

/// A write is durable when it returns `Ok`, and every later read sees it.
#[async_trait]
pub trait Store: Send + Sync {
    /// A random secret, made with the store and never changed.
    fn secret(&self) -> [u8; 32];

    /// Whether other servers use it too, and so can leave games behind at any moment.
    fn is_shared(&self) -> bool {
        false
    }

    async fn create(&self, game: NewGame) -> Result<Claim, StoreError>;

    /// Stores record n, only if the game's last record is n - 1 and the claim is its newest.
    async fn append(&self, append: Append) -> Result<(), StoreError>;

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError>;

    /// Begins a claim and ends any earlier one, whose appends either show in later reads or fail.
    async fn claim(&self, key: Key) -> Result<Claim, StoreError> {
        Ok(Claim::sole(key))
    }

    /// Up to `limit` records after number `after`, in order.
    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError>;

    /// Newest first.
    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError>;

    /// Games by their header's `due`. This and the next two leave out other servers' games.
    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError>;

    /// Every game that `delete_if_quiet` would delete, and perhaps some that it would not.
    async fn quiet(&self, scan: Scan) -> Result<Vec<Timed>, StoreError>;

    /// Deletes a game if neither its last record's time nor its `due` is after `until`, and says
    /// whether it did. If not, `quiet` no longer gives the game for that time.
    async fn delete_if_quiet(&self, key: Key, until: i64) -> Result<bool, StoreError>;

    /// Looks through a part of the store for records that an interrupted deletion left, and deletes
    /// them. Each call takes the next part, and the first follows the last.
    async fn finish_deletions(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// A write that changes no game, to learn whether writes work.
    async fn probe(&self) -> Result<(), StoreError>;

    /// Ends every claim, so that other servers may claim the games at once.
    async fn release(&self) {}

    /// Finishes the writes under way, and frees the store for another server.
    async fn close(&self);
}
