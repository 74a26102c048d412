//! Players, and the ids, names and pieces that newcomers get.

use std::collections::BTreeSet;

use super::{Cell, PlayerId};
use crate::rules::faults::Faults;

pub const MAX_SEATS: u16 = 256;
const MAX_NAME: usize = 64;
const MAX_PIECE: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Player {
    pub id: PlayerId,
    pub name: String,
    pub piece: String,
    pub bot: bool,
    pub position: Cell,
    pub left: bool,
    /// Turns run out of time since this player's last roll.
    pub timeouts: u8,
}

/// A player as a caller wrote it. Empty text stands for the default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewPlayer {
    pub id: Option<PlayerId>,
    pub name: String,
    pub piece: String,
    pub bot: bool,
}

impl NewPlayer {
    /// The checks that need no game.
    pub fn check(&self, field: &str, faults: &mut Faults) {
        faults.check_text(format_args!("{field}.name"), &self.name, MAX_NAME);
        faults.check_text(format_args!("{field}.piece"), &self.piece, MAX_PIECE);
    }
}

/// The ids and pieces that a newcomer cannot have.
#[derive(Default)]
pub(super) struct Taken {
    pub ids: BTreeSet<PlayerId>,
    pub pieces: BTreeSet<String>,
}

impl Taken {
    /// Reserves what `player` asks for. All claims come before any `seat`, so no default takes them.
    pub fn claim(&mut self, player: &NewPlayer, field: &str, faults: &mut Faults) {
        if let Some(id) = player.id {
            self.claim_id(id, &format!("{field}.player_id"), faults);
        }
        let printable = player.piece.chars().nth(MAX_PIECE).is_none();
        if printable && !player.piece.is_empty() && !self.pieces.insert(player.piece.clone()) {
            faults.add(
                format_args!("{field}.piece"),
                format_args!("{:?} is taken; choose another piece", player.piece),
            );
        }
    }

    pub fn claim_id(&mut self, id: PlayerId, field: &str, faults: &mut Faults) {
        if !self.ids.insert(id) {
            faults.add(
                field,
                format_args!("player {id} is in this game already, or has been; choose another id"),
            );
        }
    }

    pub fn seat(&mut self, player: NewPlayer) -> Player {
        let id = player.id.unwrap_or_else(|| {
            let mut id = PlayerId(1);
            while !self.ids.insert(id) {
                id.0 += 1;
            }
            id
        });
        let name = if player.name.is_empty() { format!("Player {id}") } else { player.name };
        let piece = if player.piece.is_empty() { self.free_piece() } else { player.piece };
        Player { id, name, piece, bot: player.bot, position: Cell::START, left: false, timeouts: 0 }
    }

    /// One or two letters give 702 pieces, more than any game has seats.
    fn free_piece(&mut self) -> String {
        let single = ('A'..='Z').map(String::from);
        let double = ('A'..='Z').flat_map(|a| ('A'..='Z').map(move |b| String::from_iter([a, b])));
        let piece =
            single.chain(double).find(|piece| !self.pieces.contains(piece)).unwrap_or_default();
        self.pieces.insert(piece.clone());
        piece
    }
}
