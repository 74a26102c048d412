//! Every way in which a call can fail. The text is the caller's to read, so it holds no secret.

use std::sync::Arc;

use crate::rules::violations::{Corrupt, Violations};
use crate::rules::{ladders, snake};
use crate::store::Peer;
use crate::unstoppable::Panicked;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Violations),
    #[error(transparent)]
    Unwinnable(Violations),
    #[error("request_id: already used for a different call; use a new one for each call")]
    RequestIdReused,
    #[error("no game has this id")]
    GameNotFound,
    #[error("player {0} is not in this game")]
    PlayerNotInGame(ladders::PlayerId),
    #[error("{0}")]
    WrongStatus(&'static str),
    #[error("{0}")]
    GameFull(&'static str),
    #[error(
        "the server's clock drives this game; create one with settings.manual_clock to tick it yourself"
    )]
    ClockNotManual,
    #[error("after_sequence is past the game's newest event, {newest}")]
    SequenceAhead { newest: u32 },
    #[error("{0}")]
    CredentialsNeeded(&'static str),
    #[error("{0}")]
    NotAllowed(&'static str),
    #[error("{0}; retry later")]
    LimitReached(&'static str),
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
    #[error("this game's stored history cannot be read: {0}")]
    Corrupt(#[from] Corrupt),
    #[error("the server met a fault of its own; send the call again with the same request_id")]
    Panicked,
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

impl From<ladders::SetupError> for Error {
    fn from(error: ladders::SetupError) -> Self {
        match error {
            ladders::SetupError::Invalid(violations) => Self::Invalid(violations),
            ladders::SetupError::Unwinnable(violations) => Self::Unwinnable(violations),
        }
    }
}

impl From<ladders::Rejection> for Error {
    fn from(rejection: ladders::Rejection) -> Self {
        match rejection {
            ladders::Rejection::Invalid(violations) => Self::Invalid(violations),
            ladders::Rejection::WrongStatus(why) => Self::WrongStatus(why),
            ladders::Rejection::GameFull(why) => Self::GameFull(why),
            ladders::Rejection::PlayerNotInGame(player) => Self::PlayerNotInGame(player),
        }
    }
}

impl From<snake::Rejection> for Error {
    fn from(rejection: snake::Rejection) -> Self {
        match rejection {
            snake::Rejection::WrongStatus(why) => Self::WrongStatus(why),
            snake::Rejection::ClockNotManual => Self::ClockNotManual,
            snake::Rejection::QueueFull => Self::LimitReached("256 directions are already waiting"),
        }
    }
}
