//! What a write may carry beside its records, to be stored in the same transaction.

use sha2::{Digest, Sha256};

use super::Key;
use crate::common::ids::GameId;

/// A turn has none of these, and must not pay for them.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Effects {
    /// Each leads to this game until it is released, and perhaps to others. Adding one again does nothing.
    pub tags: Vec<Name>,
    /// If one is in use, or is here twice, the write fails with `AliasTaken`.
    pub aliases: Vec<Alias>,
    /// Tags and aliases that this game gives up. They may be among those just added.
    pub released: Vec<Name>,
    /// For the feed, in order.
    pub entries: Vec<Entry>,
    /// No two are for the same member of the same board.
    pub scores: Vec<Score>,
}

impl Effects {
    /// Roughly what they take in a store.
    pub fn bytes(&self) -> usize {
        let entries: usize = self.entries.iter().map(|entry| entry.body.len()).sum();
        entries + 64 * (self.tags.len() + self.aliases.len()) + 256 * self.scores.len()
    }
}

/// A tag or an alias. It is a hash, so that no index holds what a caller wrote.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(pub [u8; 16]);

impl Name {
    /// Names are stored, so `purpose` and `parts` must never change their meaning.
    pub fn new(purpose: &str, parts: &[&[u8]]) -> Self {
        let mut hash = Sha256::new();
        for part in [purpose.as_bytes()].iter().chain(parts) {
            hash.update((part.len() as u64).to_le_bytes());
            hash.update(part);
        }
        let hash = hash.finalize();
        Self(std::array::from_fn(|i| hash[i]))
    }
}

/// A name that leads to one record of one game. Of the writes that race for it, one succeeds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Alias {
    pub name: Name,
    pub number: u32,
    /// After `delete`, it stays in use and leads nowhere, until `expire` passes that time.
    pub outlives_deletion: bool,
}

/// Where an alias that is in use leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aliased {
    Record { id: GameId, key: Key, number: u32 },
    Deleted,
}

/// An entry on its way into the feed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub time: i64,
    pub body: Vec<u8>,
}

/// A place in the feed. A store that is restored from a backup uses positions again, and the time
/// tells the two entries apart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    pub position: i64,
    pub time: i64,
}

/// The feed always starts with a row that has no body: `Mark::default()` in a new store, and later
/// the newest entry that has expired. Positions rise, perhaps with gaps.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FeedRow {
    pub mark: Mark,
    /// `None` too once its game is deleted. The row stays, so that its mark can be checked.
    pub body: Option<Vec<u8>>,
}

/// One game's result for one member of a board.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Score {
    pub board: String,
    pub member: String,
    /// It replaces the member's name, whatever becomes of the points.
    pub name: String,
    pub points: Points,
    /// This and `time` are kept if the member is new, or their points change.
    pub game: GameId,
    pub time: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Points {
    Add(i64),
    RaiseTo(i64),
}

/// The order of a board: most points first, then the earliest time, then the member's bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RankKey {
    pub points: i64,
    pub time: i64,
    pub member: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    pub rank_key: RankKey,
    pub name: String,
    /// How many scores it has taken in.
    pub games: i64,
    pub game: GameId,
}
