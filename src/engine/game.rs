//! What the engine needs of a kind of game.

use prost::Message;
use tokio::time::Instant;

use super::Error;
use super::clock::Moment;
use crate::codec::record::Secrets;
use crate::rules::time::Time;
use crate::rules::violations::Corrupt;
use crate::store::{GameId, Kind};

/// What a game produced by acting.
pub struct Outbox<G: Game> {
    /// An encoded `G::Fact`, stored before the answer or any update is seen.
    pub fact: Option<Vec<u8>>,
    pub updates: Vec<G::Update>,
}

impl<G: Game> Default for Outbox<G> {
    fn default() -> Self {
        Self { fact: None, updates: Vec::new() }
    }
}

/// What the store keeps of a game for listing it and waking it.
#[derive(Debug, Clone, PartialEq)]
pub struct Header<Summary> {
    pub status: i32,
    pub due: Option<Time>,
    pub summary: Summary,
}

pub trait Game: Sized + Send + 'static {
    /// Stored with each game, so it never changes.
    const KIND: Kind;
    const NAME: &'static str;
    /// How many request ids are remembered of each caller.
    const RECENT_REQUESTS: usize;
    /// Whether update n is record n, so that a watcher who is behind can read it from the store.
    const UPDATES_ARE_RECORDS: bool;
    /// How many bytes of the newest updates stay in memory while anybody watches.
    const TAIL_BYTES: usize;

    type Command: Send + 'static;
    type Answer: Send + 'static;
    type Update: Clone + Send + Sync + 'static;
    /// What record 1 holds.
    type Creation: Message + Default + Clone + 'static;
    /// What each later record holds.
    type Fact: Message + Default + 'static;
    /// What a checkpoint holds.
    type State: Message + Default;
    type Summary: Message + Default + Clone + PartialEq + 'static;

    fn from_creation(
        id: GameId,
        creation: Self::Creation,
        secrets: &Secrets,
    ) -> Result<Self, Corrupt>;
    fn from_state(id: GameId, state: Self::State, secrets: &Secrets) -> Result<Self, Corrupt>;
    /// Applies a stored fact, and decides nothing again.
    fn replay(&mut self, fact: Self::Fact) -> Result<(), Corrupt>;
    /// Called once the last stored fact has been replayed.
    fn loaded(&mut self) {}
    fn state(&self) -> Self::State;
    fn header(&self) -> Header<Self::Summary>;

    /// Obeys a caller. With an error, the game must be as it was.
    fn act(
        &mut self,
        command: Self::Command,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Self::Answer, Error>;
    /// The answer to a retry of the command that made `fact`.
    fn answer_again(&self, fact: Self::Fact) -> Self::Answer;
    /// Whether `command` could keep a thread busy for long enough to delay other games.
    fn is_long(&self, _command: &Self::Command) -> bool {
        false
    }

    /// When `step` next has something to do.
    fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant>;
    /// Does what timers, bots or the clock are due to do.
    fn step(&mut self, moment: Moment, out: &mut Outbox<Self>);
    /// Called when what the game last did has been shown, which a slow disk makes later.
    fn shown(&mut self) {}

    /// Roughly the memory that the game takes.
    fn bytes(&self) -> usize;
    fn update_bytes(update: &Self::Update) -> usize;
}
