//! What the engine needs of a kind of game.

use prost::Message;
use tokio::time::Instant;

use super::{Error, Moment, Secrets};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::time::Time;
use crate::store::Kind;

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
    /// What a command gives back to its caller.
    type Output: Send + 'static;
    type Error: From<Error> + Send + 'static;
    type Update: Clone + Send + Sync + 'static;
    /// What record 1 holds: the game as it was created.
    type Opening: Message + Default + Clone + 'static;
    /// What each later record holds.
    type Fact: Message + Default + 'static;
    /// What a checkpoint holds.
    type State: Message + Default;
    type Summary: Message + Default + Clone + PartialEq + 'static;

    fn from_opening(id: GameId, opening: Self::Opening, secrets: &Secrets)
    -> Result<Self, Corrupt>;
    fn from_state(id: GameId, state: Self::State, secrets: &Secrets) -> Result<Self, Corrupt>;
    /// Applies a stored fact, and decides nothing again.
    fn replay(&mut self, fact: Self::Fact) -> Result<(), Corrupt>;
    /// Called once the last stored fact has been replayed.
    fn loaded(&mut self) {}
    fn state(&self) -> Self::State;
    fn header(&self) -> Header<Self::Summary>;

    /// Whether the player with this id may still act.
    fn is_playing(&self, _player: i32) -> bool {
        true
    }
    /// Obeys a caller. With an error, the game must be as it was.
    fn act(
        &mut self,
        command: Self::Command,
        moment: Moment,
        out: &mut Outbox<Self>,
    ) -> Result<Self::Output, Self::Error>;
    /// The output for a retry of the command that made `fact`.
    fn output_of(&self, fact: Self::Fact) -> Self::Output;
    /// Whether `command` could keep a thread busy for long enough to delay other games.
    fn is_long(&self, _command: &Self::Command) -> bool {
        false
    }

    /// When `step` next has something to do.
    fn wake(&self, now: impl FnOnce() -> Moment) -> Option<Instant>;
    /// Does what timers, bots or the clock are due to do.
    fn step(&mut self, moment: Moment, out: &mut Outbox<Self>);
    /// Called as the server stops cleanly: the last chance to record what only memory holds.
    fn suspend(&mut self, _moment: Moment, _out: &mut Outbox<Self>) {}
    /// Called when what the game last did has been shown, which a slow disk makes later.
    fn shown(&mut self) {}

    /// Whether bots could keep the game going with no person taking part.
    fn plays_itself(&self) -> bool {
        false
    }
    /// Whether nothing more can happen in it.
    fn is_over(&self) -> bool;
    /// Whether the server's clock drives it, with steps that are not all stored.
    fn is_on_the_clock(&self) -> bool {
        false
    }
    /// If `command` would put it on the clock: what that costs, in plain steps a second.
    fn clock_cost(&self, _command: &Self::Command) -> Option<usize> {
        None
    }

    /// Roughly the memory that the game takes.
    fn bytes(&self) -> usize;
    fn update_bytes(update: &Self::Update) -> usize;
}
