//! The leaderboards of the store in memory.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;

use crate::store::{Points, RankKey, Score, Standing};

#[derive(Default)]
pub struct Leaderboards(HashMap<String, Leaderboard>);

#[derive(Default)]
struct Leaderboard {
    members: HashMap<String, Standing>,
    order: BTreeSet<SortKey>,
}

type SortKey = (Reverse<i64>, i64, String);

fn sort_key(key: &RankKey) -> SortKey {
    (Reverse(key.points), key.time, key.member.clone())
}

impl Leaderboard {
    fn remove(&mut self, member: &str) -> Option<Standing> {
        let standing = self.members.remove(member)?;
        self.order.remove(&sort_key(&standing.rank_key));
        Some(standing)
    }
}

impl Leaderboards {
    pub fn score(&mut self, Score { board, member, name, points, game, time }: Score) {
        let board = self.0.entry(board).or_default();
        let before = board.remove(&member);
        let had = before.as_ref().map(|before| before.rank_key.points);
        let points = match points {
            Points::Add(more) => had.unwrap_or(0) + more,
            Points::RaiseTo(least) => had.map_or(least, |had| had.max(least)),
        };
        let games = before.as_ref().map_or(0, |before| before.games) + 1;
        let standing = match before.filter(|_| had == Some(points)) {
            Some(before) => Standing { name, games, ..before },
            None => Standing { rank_key: RankKey { points, time, member }, name, games, game },
        };
        board.order.insert(sort_key(&standing.rank_key));
        board.members.insert(standing.rank_key.member.clone(), standing);
    }

    pub fn page(&self, board: &str, after: &RankKey, limit: usize) -> Vec<Standing> {
        let Some(board) = self.0.get(board) else { return Vec::new() };
        let after = Bound::Excluded(sort_key(after));
        let later = board.order.range((after, Bound::Unbounded));
        later.filter_map(|(.., member)| board.members.get(member).cloned()).take(limit).collect()
    }

    pub fn standing(
        &self,
        board: &str,
        member: &str,
        max_rank: u32,
    ) -> Option<(Standing, Option<u32>)> {
        let board = self.0.get(board)?;
        let standing = board.members.get(member)?;
        let mut ranks = (1..=max_rank).zip(&board.order);
        let rank = ranks.find(|(_, (.., other))| other == member).map(|(rank, _)| rank);
        Some((standing.clone(), rank))
    }

    pub fn delete(&mut self, name: Option<&str>, member: Option<&str>) {
        self.0.retain(|other, board| match member {
            _ if name.is_some_and(|name| name != other) => true,
            Some(member) => board.remove(member).is_none() || !board.members.is_empty(),
            None => false,
        });
    }
}
