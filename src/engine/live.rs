//! A game in memory, and its way to and from stored records.

use prost::Message;
use tokio::time::Instant;

use super::game::{Game, Header};
use super::memory::Share;
use super::retries::Retries;
use crate::codec::record::{self, Checkpoint, Place, Record, Request, Secrets};
use crate::metrics::Counted;
use crate::rules::time::Time;
use crate::rules::violations::Corrupt;
use crate::store::{self, Append, Claim, GameId};

/// Loading replays fewer records than this.
pub const CHECKPOINT_EVERY: u32 = 1_000;
/// The slot, its lock, its watchers and its place in the registry.
const OVERHEAD_BYTES: usize = 1_024;

/// A game and all that is stored about it, as of record `number`.
pub struct History<G: Game> {
    pub id: GameId,
    pub game: G,
    pub secrets: Secrets,
    pub retries: Retries,
    pub number: u32,
}

impl<G: Game> History<G> {
    pub fn begin(
        id: GameId,
        creation: G::Creation,
        secrets: Secrets,
        request: Option<Request>,
    ) -> Result<Self, Corrupt> {
        let game = G::from_creation(id, creation, &secrets)?;
        Ok(Self {
            id,
            game,
            secrets,
            retries: Retries(request.map(|request| (request, 1)).into_iter().collect()),
            number: 1,
        })
    }

    pub fn from_first(id: GameId, first: &store::Record) -> Result<Self, Corrupt> {
        let Record { fact, request, secrets } = unseal(id, 1, first)?;
        Self::begin(id, record::decode(&fact)?, secrets.ok_or(NO_SECRETS)?, request)
    }

    pub fn from_checkpoint(
        id: GameId,
        &store::Record { number, ref body }: &store::Record,
    ) -> Result<Self, Corrupt> {
        let Checkpoint { state, secrets, requests } =
            Checkpoint::unseal(Place { game: id.0, number }, body)?;
        let game = G::from_state(id, record::decode(&state)?, &secrets)?;
        Ok(Self { id, game, secrets, retries: Retries(requests), number })
    }

    pub fn replay(&mut self, stored: &store::Record) -> Result<(), Corrupt> {
        let Record { fact, request, .. } = unseal(self.id, self.number.saturating_add(1), stored)?;
        self.game.replay(record::decode(&fact)?)?;
        self.advance(request);
        Ok(())
    }

    fn advance(&mut self, request: Option<Request>) -> Place {
        self.number = self.number.saturating_add(1);
        if let Some(request) = request {
            self.retries.remember(request, self.number, G::RECENT_REQUESTS);
        }
        Place { game: self.id.0, number: self.number }
    }

    fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            state: self.game.state().encode_to_vec(),
            secrets: self.secrets.clone(),
            requests: self.retries.0.clone(),
        }
    }
}

/// Opens what should be record `number` of a game.
pub fn unseal(id: GameId, number: u32, stored: &store::Record) -> Result<Record, Corrupt> {
    if stored.number != number {
        return Err(MISSING);
    }
    Record::unseal(Place { game: id.0, number }, &stored.body)
}

pub const MISSING: Corrupt = Corrupt("a record is missing");
pub const NO_SECRETS: Corrupt = Corrupt("the first record has no secrets");

pub fn seal_header<S: Message>(id: GameId, header: &Header<S>) -> store::Header {
    store::Header {
        status: header.status,
        due: header.due.map(|due| due.0),
        summary: Place::summary_of(id.0).seal(&header.summary),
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
    pub fn record(&mut self, fact: Vec<u8>, request: Option<Request>, time: Time) -> Append {
        let place = self.history.advance(request);
        let body = Record { fact, request, secrets: None }.seal(place);
        let header = self.history.game.header();
        let changed = (self.stored_header.as_ref() != Some(&header))
            .then(|| seal_header(self.history.id, &header));
        self.stored_header = Some(header);
        self.weigh();
        Append {
            claim: self.claim.clone(),
            record: store::Record { number: place.number, body },
            time: time.0,
            header: changed,
            checkpoint: place
                .number
                .is_multiple_of(CHECKPOINT_EVERY)
                .then(|| self.history.checkpoint().seal(place)),
        }
    }

    pub fn weigh(&mut self) {
        let History { game, retries, .. } = &self.history;
        self.memory.set(OVERHEAD_BYTES + size_of::<Self>() + game.bytes() + retries.bytes());
    }
}
