//! What the engine needs of a kind of game.

use prost::Message;
use tokio::time::Instant;

use super::{Actor, Error, IdempotencyKey, Moment, Random, Secrets};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::time::Time;
use crate::store::{Effects, Kind, Name, Score};

/// What a game produced by acting. All of it is stored in one write, before the answer or any
/// update is seen.
pub struct Outbox<G: Game> {
    /// The key of the call that is being obeyed, for the first record that the call makes.
    pub key: Option<IdempotencyKey>,
    /// Who made that call.
    pub actor: Actor,
    /// Each is an encoded `G::Fact`, and the key whose retries it answers.
    pub facts: Vec<(Vec<u8>, Option<IdempotencyKey>)>,
    pub updates: Vec<G::Update>,
    /// Whether the facts change the game's status or its summary. A turn does not.
    pub summary_changed: bool,
    /// Tags and aliases. The engine adds the feed's entries and the scores.
    pub effects: Effects,
}

impl<G: Game> Outbox<G> {
    pub fn new(key: Option<IdempotencyKey>, actor: Actor) -> Self {
        let (facts, updates) = Default::default();
        Self { key, actor, facts, updates, summary_changed: false, effects: Effects::default() }
    }

    /// Gives the fact's encoding.
    pub fn record(&mut self, fact: &G::Fact) -> &[u8] {
        &self.facts.push_mut((fact.encode_to_vec(), self.key.take())).0
    }
}

/// All that a game has stored in which a person may be named.
pub struct Mentions<G: Game> {
    pub first_fact: G::FirstFact,
    /// The later facts that are introductions.
    pub facts: Vec<G::Fact>,
    pub summaries: Vec<G::Summary>,
}

/// How far a game has come. Each change is an entry in the feed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    Created,
    Started,
    Ended,
}

/// What tells one kind of game from the others. The list in `games/mod.rs` implements it, so that
/// no game can run without the services knowing of it.
#[diagnostic::on_unimplemented(note = "add `{Self}` to the list in src/games/mod.rs")]
pub trait HasKind {
    /// Stored with each game, so it never changes.
    const KIND: Kind;
    /// Its label in metrics. It is stored in the names of leaderboards, so it never changes either.
    const NAME: &'static str;
}

pub trait Game: HasKind + Sized + Send + 'static {
    /// Whether update n is record n, so that a watcher who is behind can read it from the store.
    const UPDATES_ARE_RECORDS: bool;
    /// How many bytes of the newest updates stay in memory while anybody watches.
    const TAIL_BYTES: usize;
    /// The `status` of a game that has ended.
    const OVER: i32;
    /// Whether the user who creates a game has a role in it beside any seat.
    const HAS_HOST: bool = false;

    type Command: Send + 'static;
    /// What a command gives back to its caller.
    type Output: Send + 'static;
    type Error: From<Error> + Send + 'static;
    type Update: Clone + Send + Sync + 'static;
    /// What record 1 holds: the game as it was created.
    type FirstFact: Message + Default + Clone + 'static;
    /// What each later record holds.
    type Fact: Message + Default + 'static;
    /// What a checkpoint holds.
    type State: Message + Default;
    type Summary: Message + Default + 'static;
    /// What no record holds, and yet lasts while the game is loaded again after a failed change.
    type Kept: Default + Send;

    fn from_first_fact(
        id: GameId,
        first_fact: Self::FirstFact,
        secrets: &Secrets,
    ) -> Result<Self, Corrupt>;
    fn from_state(id: GameId, state: Self::State, secrets: &Secrets) -> Result<Self, Corrupt>;
    /// Applies a stored fact, and decides nothing again.
    fn replay(&mut self, fact: Self::Fact) -> Result<(), Corrupt>;
    /// Called once the last stored fact has been replayed.
    fn loaded(&mut self) {}
    /// Called whenever the game takes its place in memory, new or loaded.
    fn installed(&mut self, _kept: &mut Self::Kept, _now: Time) {}
    /// Whether it needs something that an earlier release's checkpoint lacks, and so all its records.
    fn needs_every_record(&self) -> bool {
        false
    }
    fn state(&self) -> Self::State;

    fn stage(&self) -> Stage;
    /// When the game's last record was made, if its facts have times.
    fn time(&self) -> Option<Time>;
    /// The contract's number for the game's status, by which lists filter.
    fn status(&self) -> i32;
    /// What lists and the feed show of the game, without its id and status. It was last changed at
    /// `time`.
    fn summary(&self, time: Time) -> Self::Summary;
    /// The tags under which lists find the game when it is new, beside those of its users.
    fn tags(&self) -> Vec<Name>;
    /// The names that the game takes when it is new. It is not created if another game has one.
    fn aliases(&self) -> Vec<Name> {
        Vec::new()
    }
    /// What the game adds to leaderboards, having ended at `time`.
    fn scores(&self, time: Time) -> Vec<Score>;
    /// When the game must next be in memory for a timer, a bot or the clock, even if nobody calls.
    fn due(&self) -> Option<Time>;

    /// The ids of the users who are listed in the game. An empty one stands for nobody.
    fn users(&self) -> Vec<&str>;
    /// The id of the player who is this user, unless they have left.
    fn player_of(&self, _user: &str) -> Option<i32> {
        None
    }
    /// What takes this user out of the game, if it is not over and they are in it.
    fn departure(&self, user: &str) -> Option<Self::Command>;
    /// Whether this fact names a person.
    fn is_introduction(_fact: &Self::Fact) -> bool {
        false
    }
    /// How many of the game's facts are introductions.
    fn introductions(&self) -> usize {
        0
    }
    /// Takes all that tells of a user who has departed out of the game, and out of `mentions`.
    fn forget(&mut self, user: &str, mentions: &mut Mentions<Self>);

    /// Whether the player with this id may still act.
    fn is_playing(&self, _player: i32) -> bool {
        true
    }
    fn players_may_start(&self) -> bool {
        false
    }
    /// Carries out a caller's command. After an error too, what is in `out` is stored, and the game
    /// must have changed by nothing else.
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
    fn step(&mut self, moment: Moment, random: &Random, out: &mut Outbox<Self>);
    /// Called as the server stops cleanly: the last chance to record what only memory holds.
    fn suspend(&mut self, _moment: Moment, _out: &mut Outbox<Self>) {}
    /// Called once the game's last change is stored and published, which a slow disk delays.
    fn published(&mut self) {}
    /// Called when a slow store has kept the players waiting, so that the game can give that time
    /// back.
    fn stalled(&mut self, _began: Time, _ended: Time) {}

    /// Whether bots could keep the game going with no person taking part.
    fn plays_itself(&self) -> bool {
        false
    }
    /// Whether the server's clock drives the game, with steps that are not all stored.
    fn is_on_the_clock(&self) -> bool {
        false
    }
    /// Whether the game must stay in memory, since it holds something that no record does.
    fn is_pinned(&self, _now: Time) -> bool {
        self.is_on_the_clock()
    }
    /// Whether a timer runs that would start again if the game were loaded anew. It then leaves
    /// memory only when that is full.
    fn has_unstored_timer(&self) -> bool {
        false
    }
    /// Whether `command` would put the game on the server's clock.
    fn starts_the_clock(&self, _command: &Self::Command) -> bool {
        false
    }
    /// The game's cost on that clock, in steps a second. One that takes more work counts as several.
    fn clock_cost(&self) -> usize {
        0
    }

    /// Roughly the memory that the game takes.
    fn bytes(&self) -> usize;
    fn update_bytes(update: &Self::Update) -> usize;
}
