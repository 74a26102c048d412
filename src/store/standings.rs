//! Leaderboards: what a game adds to them, and what is read from them.

use crate::common::ids::GameId;

/// One game's result for one member of a leaderboard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Score {
    pub board: String,
    pub member: String,
    /// Unless it is empty, it replaces the member's name, whatever becomes of the points.
    pub name: String,
    pub points: Points,
    /// `game` and `time` are stored only if the member is new, or their points change.
    pub game: GameId,
    pub time: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Points {
    Add(i64),
    RaiseTo(i64),
}

/// What a leaderboard is sorted by: most points first, then the earliest time, then the member's
/// bytes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RankKey {
    pub points: i64,
    pub time: i64,
    pub member: String,
}

impl RankKey {
    /// Sorts before every member.
    pub(super) const TOP: Self = Self { points: i64::MAX, time: i64::MIN, member: String::new() };
}

/// One member's row on a leaderboard.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Standing {
    pub rank_key: RankKey,
    pub name: String,
    /// How many scores the member has had.
    pub games: i64,
    pub game: GameId,
}

/// A page of a leaderboard, and one member's place on it.
#[derive(Debug, Clone, Default)]
pub struct StandingsQuery {
    pub board: String,
    /// Only members who rank below this.
    pub after: Option<RankKey>,
    pub limit: u32,
    pub member: Option<String>,
    /// Ranks count from 1, and one past this is `None`.
    pub max_rank: u32,
}

/// The answer to a `StandingsQuery`, all of it as of one instant.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Standings {
    /// Best first.
    pub page: Vec<Standing>,
    /// The rank of the page's first member.
    pub first_rank: Option<u32>,
    pub member: Option<(Standing, Option<u32>)>,
}
