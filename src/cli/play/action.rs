//! What a key of `play` asks of the server.

use std::time::Duration;

use tonic::Code;

use crate::cli::failure::Result;
use crate::cli::game::press::Press;
use crate::cli::remote::Remote;
use crate::cli::screen::game_loop::Action;
use crate::v1;

pub enum LaddersAction {
    Press(Remote, Press),
    Start(Remote, v1::StartGameRequest),
    Leave(Remote, v1::LeaveGameRequest),
    End(Remote, v1::EndGameRequest),
}

/// What an answer tells that no event will.
pub enum LaddersAnswer {
    /// To a press of a fair buzzer.
    Buzzed { player_id: i32, too_early: Option<Duration> },
    /// The host's token, which the server gave to this process, is void.
    NotTheHost,
}

impl Action for LaddersAction {
    type Answer = Option<LaddersAnswer>;

    /// A press of a fair buzzer is answered only when the window closes. A rival's press from this
    /// keyboard has to be sent before then.
    fn overlaps(&self) -> bool {
        matches!(self, Self::Press(_, press) if press.reaction.is_some())
    }

    async fn send(self) -> Result<Option<LaddersAnswer>> {
        let fair = self.overlaps();
        let is_a_seats = matches!(self, Self::Press(..) | Self::Leave(..));
        let outcome = match self {
            Self::Press(seat, press) => {
                let player_id = press.player_id;
                let answer =
                    |too_early| fair.then_some(LaddersAnswer::Buzzed { player_id, too_early });
                press.send(&seat).await.map(answer)
            }
            Self::Start(host, request) => host.call(request).await.map(|_| None),
            Self::Leave(seat, request) => seat.call(request).await.map(|_| None),
            Self::End(host, request) => host.call(request).await.map(|_| None),
        };
        // The game moved on first or the player was put out of it, and its events will show how.
        match outcome {
            Err(it) if it.has_code(Code::FailedPrecondition) => Ok(None),
            Err(it) if is_a_seats && it.has_code(Code::PermissionDenied) => Ok(None),
            Err(it) if is_a_seats && it.has_code(Code::NotFound) => Ok(None),
            Err(it) if !is_a_seats && it.has_code(Code::Unauthenticated) => {
                Ok(Some(LaddersAnswer::NotTheHost))
            }
            other => other,
        }
    }
}
