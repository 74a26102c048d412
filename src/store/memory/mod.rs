//! The store that keeps nothing past the process.

mod leaderboards;
mod tables;

use std::ops::Bound;
use std::sync::{Mutex, MutexGuard};

use async_trait::async_trait;

use self::tables::{Game, Links, Tables};
use super::pages::{count, feed_page};
use super::{
    Aliased, Append, Claim, Effects, Entry, FeedRow, Found, Key, Kind, Listed, Listing, Mark, Name,
    NewGame, Record, Rewrite, Scan, Standings, StandingsQuery, Store, StoreError, Summaries, Timed,
    UserChange, UserRow,
};
use crate::common::ids::GameId;
use crate::common::lock::lock;

pub struct MemoryStore {
    secret: [u8; 32],
    tables: Mutex<Tables>,
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self::with_secret(rand::random())
    }
}

impl MemoryStore {
    pub fn with_secret(secret: [u8; 32]) -> Self {
        Self { secret, tables: Mutex::default() }
    }

    fn tables(&self) -> MutexGuard<'_, Tables> {
        lock(&self.tables)
    }
}

#[async_trait]
impl Store for MemoryStore {
    fn secret(&self) -> [u8; 32] {
        self.secret
    }

    async fn create(&self, game: NewGame) -> Result<Claim, StoreError> {
        let NewGame { id, kind, time: last_time, header, due, records, effects } = game;
        let mut tables = self.tables();
        if tables.by_id.contains_key(&id) {
            return Err(StoreError::Conflict);
        }
        tables.check_conditions(&effects)?;
        tables.last_key += 1;
        let key = Key(tables.last_key);
        let (header_number, links) =
            (records.len().try_into().unwrap_or(u32::MAX), Links::default());
        let mut game = Game {
            id,
            kind,
            header,
            header_number,
            due,
            last_time,
            records,
            checkpoint: None,
            links,
        };
        tables.apply(key, &mut game, effects);
        tables.insert(key, game);
        Ok(Claim::sole(key))
    }

    async fn append(&self, append: Append) -> Result<(), StoreError> {
        let (key, last) = (append.claim.key, append.last());
        let Append { first, records, time, header, due, checkpoint, effects, .. } = append;
        let mut tables = self.tables();
        let free = tables.check_conditions(&effects);
        let game = tables.games.get_mut(&key).filter(|game| game.records.len() + 1 == count(first));
        let game = game.ok_or(StoreError::Conflict)?;
        free?;
        game.records.extend(records);
        game.last_time = time;
        if let Some(body) = checkpoint {
            game.checkpoint = Some(Record { number: last, body });
        }
        if (header.is_some() || due.is_some() || effects != Effects::default())
            && let Some(mut game) = tables.take(key)
        {
            if let Some(header) = header {
                (game.header, game.header_number) = (header, last);
            }
            game.due = due.unwrap_or(game.due);
            tables.apply(key, &mut game, effects);
            tables.insert(key, game);
        }
        Ok(())
    }

    async fn find(&self, id: GameId, kind: Kind) -> Result<Option<Found>, StoreError> {
        let tables = self.tables();
        Ok(tables.by_id.get(&id).and_then(|&key| {
            let game = tables.games.get(&key).filter(|game| game.kind == kind)?;
            Some(Found {
                key,
                known_number: game.header_number,
                owner: None,
                checkpoint: game.checkpoint.clone(),
            })
        }))
    }

    async fn read(&self, key: Key, after: u32, limit: u32) -> Result<Vec<Record>, StoreError> {
        let tables = self.tables();
        let bodies = tables
            .games
            .get(&key)
            .and_then(|game| game.records.get(count(after)..))
            .unwrap_or_default();
        let numbered = bodies.iter().zip(after..=u32::MAX).take(count(limit));
        Ok(numbered
            .map(|(body, before)| Record { number: before + 1, body: body.clone() })
            .collect())
    }

    async fn list(&self, listing: Listing) -> Result<Vec<Listed>, StoreError> {
        let tables = self.tables();
        let listed = |key| {
            let Game { id, header, .. } = tables.games.get(&key)?;
            Some(Listed { key, id: *id, status: header.status, summary: header.summary.clone() })
        };
        listing.page(|filter, from| Ok(tables.seek(&listing, filter, from)), |key| Ok(listed(key)))
    }

    async fn due(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        let (time, key) = scan.resume_after();
        let tables = self.tables();
        let later =
            tables.by_due.range((Bound::Excluded((scan.kind, time, key)), Bound::Unbounded));
        let due =
            later.take_while(|&(&(kind, time, _), _)| kind == scan.kind && time <= scan.until);
        Ok(due
            .map(|(&(_, time, key), &id)| Timed { time, key, id })
            .take(count(scan.limit))
            .collect())
    }

    async fn inactive(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        let mut inactive: Vec<Timed> = (self.tables().games.iter())
            .filter(|(_, game)| game.kind == scan.kind && game.is_inactive(scan.until))
            .map(|(&key, game)| Timed { time: game.last_time, key, id: game.id })
            .filter(|game| (game.time, game.key) > scan.resume_after())
            .collect();
        inactive.sort_unstable();
        inactive.truncate(count(scan.limit));
        Ok(inactive)
    }

    async fn delete_if_inactive(&self, key: Key, until: i64) -> Result<bool, StoreError> {
        let mut tables = self.tables();
        let inactive = tables.games.get(&key).is_some_and(|game| game.is_inactive(until));
        Ok(inactive && tables.remove(key).is_some())
    }

    async fn delete(&self, claim: Claim, entry: Entry) -> Result<(), StoreError> {
        self.tables().erase(claim.key, entry).ok_or(StoreError::Conflict)
    }

    async fn summaries(&self, key: Key) -> Result<Summaries, StoreError> {
        self.tables().summaries(key).ok_or(StoreError::Conflict)
    }

    async fn rewrite(&self, rewrite: Rewrite) -> Result<(), StoreError> {
        self.tables().rewrite(rewrite).ok_or(StoreError::Conflict)
    }

    async fn users(&self, users: &[Name]) -> Result<Vec<UserRow>, StoreError> {
        let tables = self.tables();
        Ok(users.iter().map(|&user| tables.user(user)).collect())
    }

    async fn change_user(
        &self,
        user: Name,
        change: UserChange,
        time: i64,
    ) -> Result<(), StoreError> {
        let mut tables = self.tables();
        let changed = tables.user(user).after(change, time);
        tables.users.insert(user, changed);
        Ok(())
    }

    async fn expire(&self, until: i64) -> Result<(), StoreError> {
        self.tables().expire(until);
        Ok(())
    }

    async fn resolve(&self, aliases: &[Name]) -> Result<Vec<Option<Aliased>>, StoreError> {
        let tables = self.tables();
        Ok(aliases.iter().map(|name| tables.aliases.get(name).copied()).collect())
    }

    async fn feed(
        &self,
        from: i64,
        limit: u32,
        max_bytes: usize,
    ) -> Result<Vec<FeedRow>, StoreError> {
        let tables = self.tables();
        let rows = tables.feed.range(from..).take(count(limit));
        feed_page(rows.map(|(_, row)| Ok(row.clone())), max_bytes)
    }

    async fn feed_end(&self) -> Result<Mark, StoreError> {
        Ok(self.tables().feed_end())
    }

    async fn standings(&self, query: StandingsQuery) -> Result<Standings, StoreError> {
        Ok(self.tables().leaderboards.standings(query))
    }

    async fn boards(
        &self,
        member: Option<&str>,
        after: &str,
        limit: u32,
    ) -> Result<Vec<String>, StoreError> {
        Ok(self.tables().leaderboards.names(member, after, count(limit)))
    }

    async fn delete_standings(
        &self,
        board: Option<&str>,
        member: Option<&str>,
    ) -> Result<(), StoreError> {
        self.tables().leaderboards.delete(board, member);
        Ok(())
    }

    async fn probe(&self) -> Result<(), StoreError> {
        Ok(())
    }

    async fn close(&self) {}
}
