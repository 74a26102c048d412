//! A game in memory, and the record that each change to it makes.

use prost::Message;
use tokio::time::Instant;

use super::envelope::{Envelope, Location};
use super::game::{Game, Header};
use super::history::History;
use super::memory::Share;
use super::retries::IdempotencyKey;
use crate::common::ids::GameId;
use crate::common::metrics::Counted;
use crate::common::time::Time;
use crate::store::{self, Append, Claim};

/// Loading replays fewer records than this.
pub const CHECKPOINT_EVERY: u32 = 1_000;
/// The slot, its lock, its watchers and its place in the registry.
const OVERHEAD_BYTES: usize = 1_024;

pub fn seal_header<S: Message>(id: GameId, header: &Header<S>) -> store::Header {
    store::Header {
        status: header.status,
        due: header.due.map(|due| due.0),
        summary: Location::summary_of(id).seal(&header.summary),
    }
}

pub struct Live<G: Game> {
    pub history: History<G>,
    pub claim: Claim,
    /// In a cluster, when this server took the game. Until then it may have had no server.
    pub claimed_at: Option<Time>,
    /// The header in the store, if this server wrote it.
    pub stored_header: Option<Header<G::Summary>>,
    /// How far ahead of the clock callers have spent a guest's game's rate of events.
    pub paced_until: Instant,
    pub memory: Share,
    pub _counted: Counted,
}

impl<G: Game> Live<G> {
    /// The next record, for a fact that the game has already taken in. Should the store not
    /// confirm it, this `Live` is ahead of the truth and must be dropped.
    pub fn record(&mut self, fact: Vec<u8>, key: Option<IdempotencyKey>, time: Time) -> Append {
        let location = self.history.advance(key);
        let body = Envelope { fact, key, secrets: None }.seal(location);
        let header = self.history.game.header();
        let changed = (self.stored_header.as_ref() != Some(&header))
            .then(|| seal_header(self.history.id, &header));
        self.stored_header = Some(header);
        self.weigh();
        Append {
            claim: self.claim.clone(),
            record: store::Record { number: location.number, body },
            time: time.0,
            header: changed,
            checkpoint: location
                .number
                .is_multiple_of(CHECKPOINT_EVERY)
                .then(|| self.history.checkpoint().seal(location)),
        }
    }

    pub fn weigh(&mut self) {
        let History { game, retries, .. } = &self.history;
        self.memory.set(OVERHEAD_BYTES + size_of::<Self>() + game.bytes() + retries.bytes());
    }
}
