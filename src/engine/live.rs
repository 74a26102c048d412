//! A game in memory, and the record that each change to it makes.

use std::time::Duration;

use prost::Message;
use tokio::time::Instant;

use super::clock::Moment;
use super::envelope::{Envelope, Location};
use super::game::{Game, Header};
use super::history::History;
use super::retries::IdempotencyKey;
use crate::common::budget::{Account, Permit};
use crate::common::ids::GameId;
use crate::common::metrics::Counted;
use crate::common::time::Time;
use crate::store::{self, Append, Claim};

/// Loading replays fewer records than this.
pub const CHECKPOINT_EVERY: u32 = 1_000;
/// The slot, its lock, its watchers and its place in the registry.
const OVERHEAD_BYTES: usize = 1_024;
/// A guest's game that plays itself rests when nobody has looked at it for this long.
const REST_AFTER: Duration = Duration::from_mins(10);

pub fn seal_header<S: Message>(id: GameId, header: &Header<S>) -> store::Header {
    store::Header { status: header.status, summary: Location::summary_of(id).seal(&header.summary) }
}

pub struct Live<G: Game> {
    pub history: History<G>,
    pub claim: Claim,
    /// In a cluster, since when the game has had this server. Until then it may have had none.
    pub claimed_at: Option<Time>,
    /// The header in the store, if this server wrote it.
    pub stored_header: Option<Header<G::Summary>>,
    /// How far ahead of the clock callers have spent a guest's game's rate of events.
    pub paced_until: Instant,
    /// Its bots wait until somebody looks.
    pub resting: bool,
    pub memory: Permit,
    /// Its size when room was last found for it.
    pub admitted_bytes: usize,
    /// Its share of the guests' clocks, while it is on one.
    pub clock: Option<Permit>,
    pub _counted: Counted,
}

impl<G: Game> Live<G> {
    /// The next record, for a fact that the game has already taken in. Should the store not
    /// confirm it, this `Live` is ahead of the truth and must be dropped.
    pub fn record(&mut self, fact: Vec<u8>, key: Option<IdempotencyKey>, moment: Moment) -> Append {
        let location = self.history.advance(key);
        let attended = self.attended_if_it_may_rest(moment);
        self.resting = attended.is_some_and(|attended| moment.time.since(attended) >= REST_AFTER);
        let body = Envelope { fact, key, secrets: None, attended }.seal(location);
        let mut header = self.history.game.header();
        header.due = header.due.filter(|_| !self.resting);
        let changed = (self.stored_header.as_ref() != Some(&header))
            .then(|| seal_header(self.history.id, &header));
        let due = changed.as_ref().map(|_| header.due.map(|due| due.0));
        self.stored_header = Some(header);
        self.memory.resize(Self::bytes(&self.history));
        Append {
            claim: self.claim.clone(),
            first: location.number,
            records: vec![body],
            due,
            effects: store::Effects::default(),
            time: moment.time.0,
            header: changed,
            checkpoint: location
                .number
                .is_multiple_of(CHECKPOINT_EVERY)
                .then(|| self.history.checkpoint().seal(location)),
        }
    }

    /// When the game next has something to do by itself.
    pub fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant> {
        if self.resting { None } else { self.history.game.wake(now) }
    }

    /// Roughly the memory that a game takes once it is loaded.
    pub fn bytes(History { game, retries, .. }: &History<G>) -> usize {
        OVERHEAD_BYTES + size_of::<Self>() + game.bytes() + retries.bytes()
    }

    fn attended_if_it_may_rest(&mut self, moment: Moment) -> Option<Time> {
        let History { game, secrets, attended, .. } = &mut self.history;
        if moment.watched {
            *attended = Some(moment.time);
        }
        let may_rest = secrets.creator != Account::Trusted && game.plays_itself();
        may_rest.then(|| *attended.get_or_insert(moment.time))
    }
}
