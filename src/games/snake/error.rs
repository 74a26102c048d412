//! How a call on this game can fail, and the status of each failure.

use tonic::{Code, Status};

use super::rules::{MAX_TICKS_AHEAD, Rejection};
use crate::common::budget::Limit;
use crate::common::violations::Violations;
use crate::engine;
use crate::transport::status;
use crate::v1::ErrorReason as Reason;

const QUEUE: Limit =
    Limit { name: "queued_directions", message: "256 directions are already waiting" };

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error("{0}")]
    WrongStatus(&'static str),
    #[error(
        "the server's clock drives this game; create one with settings.manual_clock to tick it yourself"
    )]
    ClockNotManual,
}

impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::WrongStatus(why) => Self::WrongStatus(why),
            Rejection::ClockNotManual => Self::ClockNotManual,
            Rejection::QueueFull => engine::Error::LimitReached(&QUEUE).into(),
            Rejection::TooFarAhead { wanted, now } => {
                let problem = format_args!(
                    "{wanted} is too far ahead of the game's tick, {now}; use at most {}",
                    now + MAX_TICKS_AHEAD
                );
                engine::Error::from(Violations::one("tick", problem)).into()
            }
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let reason = match error {
            Error::Engine(error) => return error.into(),
            Error::WrongStatus(_) => Reason::WrongStatus,
            Error::ClockNotManual => Reason::ClockNotManual,
        };
        status::new(Code::FailedPrecondition, reason, error, None)
    }
}
