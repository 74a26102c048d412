//! A player's one button: it rolls if the player holds the dice, and otherwise buzzes.

use std::time::Duration;

use super::replica::Replica;
use crate::cli::failure::Result;
use crate::cli::remote::Remote;
use crate::v1;

pub struct Press {
    game_id: String,
    pub player_id: i32,
    rolls: bool,
    /// The newest event that the player saw, so that a late press does nothing in a later round.
    seen: u32,
    /// How long after a fair buzzer opened on this screen the player pressed.
    pub reaction: Option<Duration>,
}

impl Press {
    pub fn new(replica: &Replica, player_id: i32) -> Self {
        let game = &replica.game;
        let rolls = game.holder_id == Some(player_id);
        Self {
            game_id: game.game_id.clone(),
            player_id,
            rolls,
            seen: game.sequence,
            reaction: None,
        }
    }

    /// Returns how much longer the player has to wait, if the press came too early. A press that
    /// comes too late is no failure: the game's events show who was first.
    pub async fn send(self, remote: &Remote) -> Result<Option<Duration>> {
        let Self { game_id, player_id, .. } = self;
        let if_sequence = Some(self.seen);
        if self.rolls {
            let request = v1::RollDiceAndMoveRequest {
                game_id,
                player_id,
                if_sequence,
                ..Default::default()
            };
            remote.call(request).await?;
            return Ok(None);
        }
        let reaction = self.reaction.and_then(|reaction| reaction.try_into().ok());
        let request =
            v1::HoldDiceRequest { game_id, player_id, if_sequence, reaction, ..Default::default() };
        let answer = remote.call(request).await?;
        Ok(answer.wait.and_then(|wait| wait.try_into().ok()))
    }
}
