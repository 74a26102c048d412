//! A player's one button: it rolls if the player holds the dice, and otherwise buzzes.

use super::failure::Result;
use super::remote::{Remote, request_id};
use super::replica::Replica;
use crate::v1;

pub struct Press {
    game_id: String,
    player_id: i32,
    rolls: bool,
    /// The newest event that the player saw, so that a late press does nothing in a later round.
    seen: u32,
}

impl Press {
    pub fn new(replica: &Replica, player_id: i32) -> Self {
        let game = &replica.game;
        let rolls = game.holder_id == Some(player_id);
        Self { game_id: game.game_id.clone(), player_id, rolls, seen: game.sequence }
    }

    /// A press that comes too late is no failure: the game's events show who was first.
    pub async fn send(self, remote: &Remote) -> Result {
        let Self { game_id, player_id, .. } = self;
        let (request_id, if_sequence) = (request_id(), Some(self.seen));
        if self.rolls {
            let request =
                v1::RollDiceAndMoveRequest { game_id, player_id, request_id, if_sequence };
            remote.ladders(request, async |c, r| c.roll_dice_and_move(r).await).await.map(drop)
        } else {
            let request = v1::HoldDiceRequest {
                game_id,
                player_id,
                request_id,
                if_sequence,
                ..Default::default()
            };
            remote.ladders(request, async |c, r| c.hold_dice(r).await).await.map(drop)
        }
    }
}
