//! What a write may carry beside its records, to be stored in the same transaction.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::{Key, Score};
use crate::common::ids::GameId;

/// An ordinary turn has no effects, so an empty `Effects` must cost nothing to write.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Effects {
    /// A tag leads to this game until it is released, and may lead to other games too. Adding it
    /// twice does nothing.
    pub tags: Vec<Name>,
    /// If one is in use, or is here twice, the write fails with `LostRace`.
    pub aliases: Vec<Alias>,
    /// Tags and aliases that this game gives up. They may be among those just added.
    pub released: Vec<Name>,
    /// For the feed, in order.
    pub entries: Vec<Entry>,
    /// No two are for the same member of the same leaderboard.
    pub scores: Vec<Score>,
    /// If one of these users has another version by now, the write fails with `LostRace`.
    pub users: Vec<UserVersion>,
}

impl Effects {
    /// Roughly how many bytes they take in a store.
    pub fn bytes(&self) -> usize {
        let entries: usize = self.entries.iter().map(|entry| entry.body.len()).sum();
        entries + 64 * (self.tags.len() + self.aliases.len()) + 256 * self.scores.len()
    }

    pub(super) fn repeats_an_alias(&self) -> bool {
        let mut seen = HashSet::new();
        !self.aliases.iter().all(|alias| seen.insert(alias.name))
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
    /// Whether the alias stays in use after `Store::delete`, as `Aliased::Deleted`, until
    /// `Store::expire` removes it.
    pub outlives_deletion: bool,
}

/// Where an alias that is in use leads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aliased {
    Record { id: GameId, key: Key, number: u32 },
    Deleted,
}

/// A user's row as it was read. A write that depends on it fails if the row has changed since.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UserVersion {
    pub user: Name,
    pub version: i64,
}

/// An entry on its way into the feed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub time: i64,
    pub body: Vec<u8>,
}

/// Identifies a row of the feed. A store that is restored from a backup reuses positions, so the
/// time is needed to tell the new row from the old.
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
    /// `None` in the first row, and once the entry's game is deleted. The row stays, so that a
    /// reader can still resume from its mark.
    pub body: Option<Vec<u8>>,
}
