//! The store that keeps nothing past the process.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Bound;
use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;

use super::{
    Append, Claim, Found, Header, Key, Kind, Listed, Listing, NewGame, Record, Scan, Store,
    StoreError, Timed,
};
use crate::common::ids::GameId;

pub struct MemoryStore {
    secret: [u8; 32],
    tables: Mutex<Tables>,
}

#[derive(Default)]
struct Tables {
    last_key: i64,
    games: HashMap<Key, Game>,
    by_id: HashMap<GameId, Key>,
    /// Each game is here twice: under its status, and under `None`.
    by_status: BTreeSet<(Kind, Option<i32>, Key)>,
    by_due: BTreeMap<(Kind, i64, Key), GameId>,
}

struct Game {
    id: GameId,
    kind: Kind,
    header: Header,
    header_number: u32,
    last_time: i64,
    records: Vec<Vec<u8>>,
    checkpoint: Option<Record>,
}

impl Game {
    fn is_quiet(&self, until: i64) -> bool {
        self.last_time <= until && self.header.due.is_none_or(|due| due <= until)
    }
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self { secret: rand::random(), tables: Mutex::default() }
    }
}

impl MemoryStore {
    fn tables(&self) -> MutexGuard<'_, Tables> {
        self.tables.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tables {
    fn insert(&mut self, key: Key, game: Game) {
        self.by_id.insert(game.id, key);
        self.by_status.extend([(game.kind, None, key), (game.kind, Some(game.header.status), key)]);
        self.by_due.extend(game.header.due.map(|due| ((game.kind, due, key), game.id)));
        self.games.insert(key, game);
    }

    fn remove(&mut self, key: Key) -> Option<Game> {
        let game = self.games.remove(&key)?;
        self.by_id.remove(&game.id);
        self.by_status.remove(&(game.kind, None, key));
        self.by_status.remove(&(game.kind, Some(game.header.status), key));
        if let Some(due) = game.header.due {
            self.by_due.remove(&(game.kind, due, key));
        }
        Some(game)
    }
}

fn count(number: u32) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

#[async_trait]
impl Store for MemoryStore {
    fn secret(&self) -> [u8; 32] {
        self.secret
    }

    async fn create(
        &self,
        NewGame { id, kind, time, header, body }: NewGame,
    ) -> Result<Claim, StoreError> {
        let mut tables = self.tables();
        if tables.by_id.contains_key(&id) {
            return Err(StoreError::Conflict);
        }
        tables.last_key += 1;
        let key = Key(tables.last_key);
        tables.insert(
            key,
            Game {
                id,
                kind,
                header,
                header_number: 1,
                last_time: time,
                records: vec![body],
                checkpoint: None,
            },
        );
        Ok(Claim::sole(key))
    }

    async fn append(
        &self,
        Append { claim: Claim { key, .. }, record, time, header, checkpoint }: Append,
    ) -> Result<(), StoreError> {
        let mut tables = self.tables();
        let number = record.number;
        let game =
            tables.games.get_mut(&key).filter(|game| game.records.len() + 1 == count(number));
        let game = game.ok_or(StoreError::Conflict)?;
        game.records.push(record.body);
        game.last_time = time;
        if let Some(body) = checkpoint {
            game.checkpoint = Some(Record { number, body });
        }
        if let Some(header) = header
            && let Some(game) = tables.remove(key)
        {
            tables.insert(key, Game { header, header_number: number, ..game });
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

    async fn list(
        &self,
        Listing { kind, status, before, limit }: Listing,
    ) -> Result<Vec<Listed>, StoreError> {
        let tables = self.tables();
        let range = (kind, status, Key(i64::MIN))..(kind, status, before.unwrap_or(Key(i64::MAX)));
        let listed = tables.by_status.range(range).rev().filter_map(|&(_, _, key)| {
            let Game { id, header, .. } = tables.games.get(&key)?;
            Some(Listed { key, id: *id, status: header.status, summary: header.summary.clone() })
        });
        Ok(listed.take(count(limit)).collect())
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

    async fn quiet(&self, scan: Scan) -> Result<Vec<Timed>, StoreError> {
        let mut quiet: Vec<Timed> = (self.tables().games.iter())
            .filter(|(_, game)| game.kind == scan.kind && game.is_quiet(scan.until))
            .map(|(&key, game)| Timed { time: game.last_time, key, id: game.id })
            .filter(|game| (game.time, game.key) > scan.resume_after())
            .collect();
        quiet.sort_unstable();
        quiet.truncate(count(scan.limit));
        Ok(quiet)
    }

    async fn delete_if_quiet(&self, key: Key, until: i64) -> Result<bool, StoreError> {
        let mut tables = self.tables();
        let quiet = tables.games.get(&key).is_some_and(|game| game.is_quiet(until));
        Ok(quiet && tables.remove(key).is_some())
    }

    async fn probe(&self) -> Result<(), StoreError> {
        Ok(())
    }

    async fn close(&self) {}
}
