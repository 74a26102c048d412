//! What every store offers.

use std::fmt::Display;
use std::sync::Arc;

use async_trait::async_trait;
use tokio::task::JoinError;
use uuid::Uuid;

use super::{
    Aliased, Claim, Effects, Entry, FeedRow, Key, Mark, Name, Peer, Standings, StandingsQuery,
    Surplus, UserChange, UserRow,
};
use crate::common::ids::GameId;

/// Which game is played. The engine gives the numbers their meaning.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kind(pub u8);

/// What a list shows of a game, without loading it. A turn does not change it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Header {
    pub status: i32,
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
    /// Times are in Unix microseconds.
    pub time: i64,
    pub header: Header,
    /// When the game next needs the server without being called.
    pub due: Option<i64>,
    /// The bodies of record 1 and of any that follow it.
    pub records: Vec<Vec<u8>>,
    pub effects: Effects,
}

/// One record or more, and what changes with them. All of it is stored, or none.
#[derive(Debug, Clone)]
pub struct Append {
    pub claim: Claim,
    /// The number of the first of `records`.
    pub first: u32,
    pub records: Vec<Vec<u8>>,
    pub time: i64,
    /// `header` and `due` are `None` if they stay as they are.
    pub header: Option<Header>,
    pub due: Option<Option<i64>>,
    /// The game as of the last of `records`. It replaces the previous checkpoint.
    pub checkpoint: Option<Vec<u8>>,
    pub effects: Effects,
    /// It does not wait just so that other games' writes can share its sync.
    pub is_urgent: bool,
}

/// New bytes in place of some that a game has stored. All of it is stored, or none.
#[derive(Debug, Clone)]
pub struct Rewrite {
    pub claim: Claim,
    /// The number of the game's last record.
    pub last: u32,
    /// Each replaces the record of its number. They are in order.
    pub records: Vec<Record>,
    /// The game as of `last`. It is stored only in place of an earlier checkpoint.
    pub checkpoint: Vec<u8>,
    /// Set if the old bytes must go for good, as those of a deleted game do.
    pub erasure: Option<Erasure>,
}

#[derive(Debug, Clone)]
pub struct Erasure {
    pub summaries: Summaries,
    /// The game gives this tag up.
    pub tag: Name,
}

/// What lists and the feed hold of one game.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Summaries {
    pub header: Vec<u8>,
    /// The position and the body of each of its entries, in order.
    pub entries: Vec<(i64, Vec<u8>)>,
}

impl NewGame {
    pub fn bytes(&self) -> usize {
        let records: usize = self.records.iter().map(Vec::len).sum();
        records + self.header.summary.len() + self.effects.bytes()
    }
}

impl Append {
    /// The number of the last of `records`.
    pub fn last(&self) -> u32 {
        let later = self.records.len().saturating_sub(1);
        self.first.saturating_add(later.try_into().unwrap_or(u32::MAX))
    }

    pub fn bytes(&self) -> usize {
        let records: usize = self.records.iter().chain(&self.checkpoint).map(Vec::len).sum();
        records
            + self.header.as_ref().map_or(0, |header| header.summary.len())
            + self.effects.bytes()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Found {
    pub key: Key,
    /// The number of a record that is known to have been written. A history that ends before it is
    /// damaged.
    pub known_number: u32,
    pub checkpoint: Option<Record>,
    /// The game's owner, if that is another server and its lease is in force.
    pub owner: Option<Arc<Peer>>,
}

#[derive(Debug, Clone)]
pub struct Listing {
    pub kind: Kind,
    pub status: Option<i32>,
    /// Only games that have all of these.
    pub tags: Vec<Name>,
    pub order: Order,
    /// Only games that come after this one in that order.
    pub after: Option<Key>,
    pub limit: u32,
    /// The page also ends once its summaries add up to this many bytes.
    pub max_bytes: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    NewestFirst,
    OldestFirst,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub key: Key,
    pub id: GameId,
    pub status: i32,
    pub summary: Vec<u8>,
}

/// A game that a `Scan` found, with its due time or the time of its last record.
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
    /// The id is in use, another server has the game, or the record does not follow the last.
    /// Nothing was written.
    #[error("the write does not follow what is stored")]
    Conflict,
    /// One of the write's aliases is in use, or one of its users has changed. Nothing was written.
    #[error("another write came first")]
    LostRace,
    /// A write may or may not have taken effect.
    #[error("{0}")]
    Unavailable(String),
    /// Too much is waiting for the store. Nothing was read or written.
    #[error("too much is waiting for the store")]
    Busy,
    /// The store works, but what was asked for cannot be read.
    #[error("{0}")]
    Damaged(String),
    /// The store's own code panicked, and the panic hook has reported where. A write may or may not
    /// have taken effect.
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

/// Why a store of format `found` is refused.
pub(super) fn newer_format(found: impl Display, known: impl Display) -> String {
    format!(
        "a newer version of Snakepit wrote it, in format {found}, and this one reads up to {known}; upgrade"
    )
}

/// A write is durable when it returns `Ok`, and every later read sees it.
#[async_trait]
pub trait Store: Send + Sync {
    /// A random secret, made with the store and never changed.
    fn secret(&self) -> [u8; 32];

    /// Whether other servers use this store too. Their games may then lose their owner at any
    /// moment.
    fn is_shared(&self) -> bool {
        false
    }

    async fn create(&self, game: NewGame) -> Result<Claim, StoreError>;

    /// Stores records from n on, only if the game's last is n - 1 and the claim is its newest.
    async fn append(&self, append: Append) -> Result<(), StoreError>;

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError>;

    /// Makes this server the game's owner. An append under an earlier claim either shows in every
    /// later read, or fails.
    async fn claim(&self, key: Key) -> Result<Claim, StoreError> {
        Ok(Claim::sole(key))
    }

    /// Up to `limit` records after number `after`, in order.
    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError>;

    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError>;

    /// The games whose `due` is `until` or earlier, in order of that time or of an earlier `due`
    /// that an index still holds. `due`, `inactive` and `delete_if_inactive` skip other servers'
    /// games.
    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError>;

    /// Every game that `delete_if_inactive` would delete, and perhaps some that it would not.
    async fn inactive(&self, scan: Scan) -> Result<Vec<Timed>, StoreError>;

    /// Deletes a game if neither its last record's time nor its `due` is after `until`, and says
    /// whether it did. If not, `inactive` no longer gives the game for that time. Its tags and all its
    /// aliases go too, and its entries stay in the feed.
    async fn delete_if_inactive(&self, key: Key, until: i64) -> Result<bool, StoreError>;

    /// Erases a game with its tags, its aliases and the bodies of its entries, and adds `entry`,
    /// which is no game's, to the feed. `Conflict` if the game is gone or the claim is not its newest.
    async fn delete(&self, claim: Claim, entry: Entry) -> Result<(), StoreError>;

    /// All that `rewrite` can replace of a game beside its records. `Conflict` if the game is gone.
    async fn summaries(&self, key: Key) -> Result<Summaries, StoreError>;

    /// `Conflict` if the game is gone, has a later record, or the claim is not its newest.
    async fn rewrite(&self, rewrite: Rewrite) -> Result<(), StoreError>;

    /// The row of each user, in order.
    async fn users(&self, users: &[Name]) -> Result<Vec<UserRow>, StoreError>;

    /// Once it has returned, a write that depends on an earlier version of the user either shows in
    /// every later read, or fails.
    async fn change_user(
        &self,
        user: Name,
        change: UserChange,
        time: i64,
    ) -> Result<(), StoreError>;

    /// Deletes the aliases of games that were deleted at `until` or earlier, and the feed's entries
    /// up to the first that is later than `until`.
    async fn expire(&self, until: i64) -> Result<(), StoreError>;

    /// Where each name leads, if it is an alias in use.
    async fn resolve(&self, aliases: &[Name]) -> Result<Vec<Option<Aliased>>, StoreError>;

    /// Up to `limit` rows of the feed, from position `from` on. The page also ends once the bodies
    /// after the first add up to `max_bytes`. No new row ever appears before one that has been
    /// read.
    async fn feed(
        &self,
        from: i64,
        limit: u32,
        max_bytes: usize,
    ) -> Result<Vec<FeedRow>, StoreError>;

    /// The feed's last row. The entries of every write that ended before this call are at or before
    /// it. In a shared store, `feed` may lack new entries until some server has called this.
    async fn feed_end(&self) -> Result<Mark, StoreError>;

    async fn standings(&self, query: StandingsQuery) -> Result<Standings, StoreError>;

    /// Up to `limit` leaderboards whose names come after `after`, in order of their bytes: all of
    /// them, or those that have `member`.
    async fn boards(
        &self,
        member: Option<&str>,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>, StoreError>;

    /// Erases the standings of a leaderboard, of a member, or of one member on one leaderboard. A
    /// failure may leave some.
    async fn delete_standings(
        &self,
        board: Option<&str>,
        member: Option<&str>,
    ) -> Result<(), StoreError>;

    /// Does deferred work, such as removing what deletions have left behind. It is called
    /// periodically.
    async fn maintain(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// A write that changes no game, to learn whether writes work.
    async fn probe(&self) -> Result<(), StoreError>;

    /// Waits until all that has been read is durable. A write that reported a failure can be
    /// visible before it is durable.
    async fn confirm(&self) -> Result<(), StoreError> {
        Ok(())
    }

    /// Tells the other servers how many games are in play here, or with `None` that this server
    /// takes no more. Gives the games that it should hand over to even out the load.
    fn report_load(&self, _games: Option<usize>) -> Option<Surplus> {
        None
    }

    /// Makes a game another server's, if the claim still holds.
    async fn hand_over(&self, _claim: Claim, _to: Uuid) -> Result<(), StoreError> {
        Ok(())
    }

    /// Ends every claim, so that other servers may claim the games at once.
    async fn release(&self) {}

    /// Finishes the writes under way, and frees the store for another server.
    async fn close(&self);

    /// After `close`: clears what erasures have left in the store's files, however long it takes.
    async fn vacuum(&self) {}
}
