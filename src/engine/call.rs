//! What the engine needs to know of a caller's request, whatever the game.

use super::{Error, Game, IdempotencyKey, Secrets, Sender};
use crate::common::budget::Account;
use crate::common::ids::GameId;
use crate::common::violations::Violations;

/// A request about one game, less the fields that are the game's own to read.
pub struct Call<A> {
    /// `None` if what was sent is the id of no game.
    pub game: Option<GameId>,
    pub authorizer: A,
    pub sender: Sender,
    pub key: Option<IdempotencyKey>,
    /// Those found so far. They are reported with the game's own, once access is settled.
    pub violations: Violations,
}

impl Call<Grant> {
    /// One that a service makes for a caller whom it has already admitted.
    pub fn admitted(game: Option<GameId>, account: Account) -> Box<Self> {
        let (sender, violations) = (Sender { account, user: None }, Violations::default());
        Box::new(Self { game, authorizer: Grant::Full, sender, key: None, violations })
    }
}

/// A request for a new game, likewise.
pub struct Creation {
    pub sender: Sender,
    pub key: Option<IdempotencyKey>,
    pub violations: Violations,
}

/// Judges a caller's credentials, under the game's lock.
pub trait Authorizer {
    fn authorize(&self, secrets: &Secrets, game: &impl Game) -> Result<Grant, Error>;
}

impl Authorizer for Grant {
    fn authorize(&self, _: &Secrets, _: &impl Game) -> Result<Grant, Error> {
        Ok(*self)
    }
}

/// How far a caller's credentials take it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Grant {
    Full,
    /// Subject to a guest's game's rates, of events and of stored bytes.
    RateLimited,
    /// A leaver, who may still learn how an earlier call ended.
    RetryOnly,
}
