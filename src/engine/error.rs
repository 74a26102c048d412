//! How a call can fail, whatever the game. The text is the caller's to read, so it holds no secret.

use std::sync::Arc;

use crate::common::budget::Limit;
use crate::common::corrupt::Corrupt;
use crate::common::unstoppable::Panicked;
use crate::common::violations::Violations;
use crate::store::Peer;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Violations),
    #[error("request_id: already used for a different call; use a new one for each call")]
    RequestIdReused,
    #[error("no game has this id")]
    GameNotFound,
    #[error("{0}")]
    CredentialsNeeded(&'static str),
    #[error("{0}")]
    NotAllowed(&'static str),
    #[error("the user {0:?} is banned")]
    UserBanned(Box<str>),
    #[error("{0}; retry later")]
    LimitReached(#[from] &'static Limit),
    #[error(
        "the store did not confirm, so the call may or may not have taken effect; send it again with the same request_id"
    )]
    StoreUnavailable,
    #[error("the server is stopping; reconnect and resume")]
    ShuttingDown,
    #[error(
        "the game is moving to another server; resume, or send the call again with the same request_id"
    )]
    OwnerChanged,
    /// A caller sees this only if the call cannot be forwarded.
    #[error("{}", Self::OwnerChanged)]
    NotOwner(Arc<Peer>),
    /// Nothing was written. A caller sees this only after losing many races in a row, or one
    /// with a change to a user whom the call seats.
    #[error("other calls kept getting there first; send the call again with the same request_id")]
    LostRace,
    #[error("this game's stored history cannot be read: {0}")]
    Corrupt(#[from] Corrupt),
    #[error(
        "the server met a fault of its own; get the game to learn whether the call took effect"
    )]
    Panicked,
}

impl Error {
    pub const LAPSED: Self =
        Self::CredentialsNeeded("the user token has expired or is not valid here; get a new one");

    /// For a state that the server's own code should have ruled out. `cause` goes to the log alone.
    #[cold]
    pub fn bug(cause: &str) -> Self {
        tracing::error!(cause, "the server has a bug");
        Self::Panicked
    }

    /// Gives the `parsed` request, or all that is invalid in it: `violations` and its own. Any
    /// other error, such as a refusal of access, comes before those.
    pub fn merge<T>(mut violations: Violations, parsed: Result<T, Self>) -> Result<T, Self> {
        let value = match parsed {
            Ok(value) => Some(value),
            Err(Self::Invalid(more)) => violations.merge(Err(more)),
            Err(other) => return Err(other),
        };
        Ok(violations.or_some(value)?)
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(error: tokio::task::JoinError) -> Self {
        if error.is_panic() { Self::Panicked } else { Self::ShuttingDown }
    }
}

impl From<Panicked> for Error {
    fn from(_: Panicked) -> Self {
        Self::Panicked
    }
}
