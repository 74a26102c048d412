//! The leaderboards of the store in memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;

use crate::store::pages::count;
use crate::store::{Points, RankKey, Score, Standing, Standings, StandingsQuery};

#[derive(Default)]
pub struct Leaderboards(BTreeMap<String, Leaderboard>);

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
        let known = before.as_ref().filter(|_| name.is_empty());
        let name = known.map_or(name, |before| before.name.clone());
        let games = before.as_ref().map_or(0, |before| before.games) + 1;
        let standing = match before.filter(|_| had == Some(points)) {
            Some(before) => Standing { name, games, ..before },
            None => Standing { rank_key: RankKey { points, time, member }, name, games, game },
        };
        board.order.insert(sort_key(&standing.rank_key));
        board.members.insert(standing.rank_key.member.clone(), standing);
    }

    pub fn standings(&self, query: StandingsQuery) -> Standings {
        let StandingsQuery { board, after, limit, member, max_rank } = query;
        let Some(board) = self.0.get(&board) else { return Standings::default() };
        let after = Bound::Excluded(sort_key(&after.unwrap_or(RankKey::TOP)));
        let later = board.order.range((after, Bound::Unbounded)).take(count(limit));
        let page =
            Vec::from_iter(later.filter_map(|(.., member)| board.members.get(member).cloned()));
        let rank = |standing: &Standing| {
            let mut ranks = (1..=max_rank).zip(&board.order);
            ranks.find(|(_, (.., other))| *other == standing.rank_key.member).map(|(rank, _)| rank)
        };
        let member = member.and_then(|member| board.members.get(&member));
        Standings {
            first_rank: page.first().and_then(rank),
            page,
            member: member.map(|standing| (standing.clone(), rank(standing))),
        }
    }

    pub fn names(&self, member: Option<&str>, after: &str, limit: usize) -> Vec<String> {
        let later = self.0.range::<str, _>((Bound::Excluded(after), Bound::Unbounded));
        let has_member =
            |board: &Leaderboard| member.is_none_or(|it| board.members.contains_key(it));
        later
            .filter(|(_, board)| has_member(board))
            .map(|(name, _)| name.clone())
            .take(limit)
            .collect()
    }

    pub fn delete(&mut self, name: Option<&str>, member: Option<&str>) {
        self.0.retain(|other, board| match member {
            _ if name.is_some_and(|name| name != other) => true,
            Some(member) => board.remove(member).is_none() || !board.members.is_empty(),
            None => false,
        });
    }
}
