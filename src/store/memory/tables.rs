//! The games of the store in memory, with their indexes and the feed.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::leaderboards::Leaderboards;
use crate::common::ids::GameId;
use crate::store::pages::{Filter, count};
use crate::store::{
    Alias, Aliased, Effects, Entry, Erasure, FeedRow, Header, Key, Kind, Listing, Mark, Name,
    Order, Record, Rewrite, StoreError, Summaries, UserRow,
};

pub struct Tables {
    pub last_key: i64,
    pub games: HashMap<Key, Game>,
    pub by_id: HashMap<GameId, Key>,
    pub by_due: BTreeMap<(Kind, i64, Key), GameId>,
    by_filter: BTreeSet<(Kind, Filter, Key)>,
    pub aliases: HashMap<Name, Aliased>,
    /// The aliases of deleted games, by the time of deletion.
    tombstones: BTreeSet<(i64, Name)>,
    pub feed: BTreeMap<i64, FeedRow>,
    pub leaderboards: Leaderboards,
    pub users: HashMap<Name, UserRow>,
}

pub struct Game {
    pub id: GameId,
    pub kind: Kind,
    pub header: Header,
    pub header_number: u32,
    pub due: Option<i64>,
    pub last_time: i64,
    pub records: Vec<Vec<u8>>,
    pub checkpoint: Option<Record>,
    pub links: Links,
}

/// A game's tags, aliases and feed positions, kept so that deleting it can find them.
#[derive(Default)]
pub struct Links {
    tags: Vec<Name>,
    aliases: Vec<Alias>,
    positions: Vec<i64>,
}

impl Game {
    pub fn is_inactive(&self, until: i64) -> bool {
        self.last_time <= until && self.due.is_none_or(|due| due <= until)
    }
}

impl Default for Tables {
    fn default() -> Self {
        Self {
            last_key: 0,
            games: HashMap::new(),
            by_id: HashMap::new(),
            by_due: BTreeMap::new(),
            by_filter: BTreeSet::new(),
            aliases: HashMap::new(),
            tombstones: BTreeSet::new(),
            feed: [(0, FeedRow { mark: Mark::default(), body: None })].into(),
            leaderboards: Leaderboards::default(),
            users: HashMap::new(),
        }
    }
}

impl Tables {
    pub fn insert(&mut self, key: Key, game: Game) {
        self.by_id.insert(game.id, key);
        let filters = [Filter::Any, Filter::Status(game.header.status)];
        self.by_filter.extend(filters.map(|filter| (game.kind, filter, key)));
        self.by_due.extend(game.due.map(|due| ((game.kind, due, key), game.id)));
        self.games.insert(key, game);
    }

    /// The opposite of `insert`. Tags, aliases and feed entries stay.
    pub fn take(&mut self, key: Key) -> Option<Game> {
        let game = self.games.remove(&key)?;
        self.by_id.remove(&game.id);
        self.by_filter.remove(&(game.kind, Filter::Any, key));
        self.by_filter.remove(&(game.kind, Filter::Status(game.header.status), key));
        if let Some(due) = game.due {
            self.by_due.remove(&(game.kind, due, key));
        }
        Some(game)
    }

    pub fn check_conditions(&self, effects: &Effects) -> Result<(), StoreError> {
        let is_taken = effects.aliases.iter().any(|alias| self.aliases.contains_key(&alias.name));
        let is_stale =
            effects.users.iter().any(|read| self.user(read.user).version != read.version);
        let has_lost = is_taken || is_stale || effects.repeats_an_alias();
        if has_lost { Err(StoreError::LostRace) } else { Ok(()) }
    }

    pub fn user(&self, user: Name) -> UserRow {
        self.users.get(&user).copied().unwrap_or_default()
    }

    /// `game` must be out of the tables, and `check_conditions` must have passed.
    pub fn apply(&mut self, key: Key, game: &mut Game, effects: Effects) {
        let Game { id, kind, links, .. } = game;
        let is_new = |&tag: &Name| self.by_filter.insert((*kind, Filter::Tag(tag), key));
        links.tags.extend(effects.tags.into_iter().filter(is_new));
        for tag in links.tags.extract_if(.., |tag| effects.released.contains(tag)) {
            self.by_filter.remove(&(*kind, Filter::Tag(tag), key));
        }
        for alias @ Alias { name, number, .. } in effects.aliases {
            self.aliases.insert(name, Aliased::Record { id: *id, key, number });
            links.aliases.push(alias);
        }
        for alias in links.aliases.extract_if(.., |alias| effects.released.contains(&alias.name)) {
            self.aliases.remove(&alias.name);
        }
        links.positions.extend(effects.entries.into_iter().map(|entry| self.add_entry(entry)));
        effects.scores.into_iter().for_each(|score| self.leaderboards.score(score));
    }

    /// Removes a game with its tags and aliases.
    pub fn remove(&mut self, key: Key) -> Option<Links> {
        let Game { kind, links, .. } = self.take(key)?;
        for &tag in &links.tags {
            self.by_filter.remove(&(kind, Filter::Tag(tag), key));
        }
        for alias in &links.aliases {
            self.aliases.remove(&alias.name);
        }
        Some(links)
    }

    pub fn erase(&mut self, key: Key, entry: Entry) -> Option<()> {
        let Links { aliases, positions, .. } = self.remove(key)?;
        for Alias { name, .. } in aliases.into_iter().filter(|alias| alias.outlives_deletion) {
            self.aliases.insert(name, Aliased::Deleted);
            self.tombstones.insert((entry.time, name));
        }
        for position in positions {
            self.feed.entry(position).and_modify(|row| row.body = None);
        }
        self.add_entry(entry);
        Some(())
    }

    pub fn summaries(&self, key: Key) -> Option<Summaries> {
        let Game { header, links, .. } = self.games.get(&key)?;
        let entry = |&position| Some((position, self.feed.get(&position)?.body.clone()?));
        let entries = links.positions.iter().filter_map(entry).collect();
        Some(Summaries { header: header.summary.clone(), entries })
    }

    pub fn rewrite(&mut self, rewrite: Rewrite) -> Option<()> {
        let Rewrite { claim, last, records, checkpoint, erasure } = rewrite;
        let game =
            self.games.get_mut(&claim.key).filter(|game| game.records.len() == count(last))?;
        for Record { number, body } in records {
            *game.records.get_mut(count(number).checked_sub(1)?)? = body;
        }
        game.checkpoint =
            game.checkpoint.take().and(Some(Record { number: last, body: checkpoint }));
        if let Some(Erasure { summaries: Summaries { header, entries }, tag }) = erasure {
            game.header.summary = header;
            game.links.tags.retain(|&other| other != tag);
            self.by_filter.remove(&(game.kind, Filter::Tag(tag), claim.key));
            for (position, body) in entries {
                self.feed
                    .entry(position)
                    .and_modify(|row| row.body = row.body.take().and(Some(body)));
            }
        }
        Some(())
    }

    pub fn expire(&mut self, until: i64) {
        while let Some(&(_, name)) = self.tombstones.first().filter(|(time, _)| *time <= until) {
            self.tombstones.pop_first();
            self.aliases.remove(&name);
        }
        while let Some(second) = self.feed.values_mut().nth(1).filter(|row| row.mark.time <= until)
        {
            second.body = None;
            self.feed.pop_first();
        }
    }

    pub fn feed_end(&self) -> Mark {
        self.feed.values().next_back().map(|row| row.mark).unwrap_or_default()
    }

    fn add_entry(&mut self, Entry { time, body }: Entry) -> i64 {
        let position = self.feed_end().position + 1;
        self.feed.insert(position, FeedRow { mark: Mark { position, time }, body: Some(body) });
        position
    }

    pub fn seek(&self, listing: &Listing, filter: Filter, from: Key) -> Option<Key> {
        let at = |key| (listing.kind, filter, key);
        let found = match listing.order {
            Order::NewestFirst => self.by_filter.range(at(Key(i64::MIN))..=at(from)).next_back(),
            Order::OldestFirst => self.by_filter.range(at(from)..=at(Key(i64::MAX))).next(),
        };
        found.map(|&(.., key)| key)
    }
}
