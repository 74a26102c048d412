//! Players, and the ids, names and pieces that newcomers get.

use std::collections::BTreeSet;
use std::iter::successors;

use super::{Cell, PlayerId, Sequence};
use crate::common::names::default_name;
use crate::common::time::Time;
use crate::common::violations::{MAX_PLAYER_NAME, Violations};

pub const MAX_SEATS: u16 = 256;
const MAX_PIECE: usize = 16;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Player {
    pub id: PlayerId,
    pub name: String,
    pub piece: String,
    pub bot: bool,
    /// Empty for nobody.
    pub user: String,
    pub position: Cell,
    pub left: bool,
    /// Turns run out of time since this player's last roll.
    pub timeouts: u8,
    pub has_rolled: bool,
    /// From 1. Set on finishing a game that goes on, and for everybody by a ranking.
    pub place: Option<u16>,
    /// The event by which the piece came to its cell, or by which the player left.
    pub since: Sequence,
    pub away: bool,
    /// If they are away from a running game, since when.
    pub away_since: Time,
}

/// A player as a caller wrote it. Empty text stands for the default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NewPlayer {
    pub id: Option<PlayerId>,
    pub name: String,
    pub piece: String,
    pub bot: bool,
    /// Empty for nobody.
    pub user: String,
}

impl Player {
    /// Whether they still take turns.
    pub fn is_playing(&self) -> bool {
        !self.left && self.place.is_none()
    }

    /// The same player, for a seat in another game.
    pub fn again(&self) -> NewPlayer {
        let Self { id, name, piece, bot, user, .. } = self.clone();
        NewPlayer { id: Some(id), name, piece, bot, user }
    }
}

impl NewPlayer {
    /// The checks that need no game.
    pub fn check(&self, field: &str, violations: &mut Violations) {
        violations.check_text(format_args!("{field}.name"), &self.name, MAX_PLAYER_NAME);
        violations.check_text(format_args!("{field}.piece"), &self.piece, MAX_PIECE);
        let field = format_args!("{field}.user_id");
        if violations.check_user_id(field, &self.user) && self.bot && !self.user.is_empty() {
            violations.add(field, "a bot has no user; leave it unset");
        }
    }
}

/// The ids, pieces and users that a newcomer cannot have.
#[derive(Default)]
pub(super) struct InUse {
    pub ids: BTreeSet<PlayerId>,
    pub pieces: BTreeSet<String>,
    pub users: BTreeSet<String>,
    /// The search for a default goes on from the last one, or seating a full game would be quadratic.
    pub last_default_id: i32,
    pub pieces_tried: usize,
}

impl InUse {
    /// Reserves what `player` asks for. Call it for every player before any `seat`, so that no
    /// default takes what another player asked for.
    pub fn reserve(&mut self, player: &NewPlayer, field: &str, violations: &mut Violations) {
        if let Some(id) = player.id {
            self.reserve_id(id, &format!("{field}.player_id"), violations);
        }
        if !player.user.is_empty() && !self.users.insert(player.user.clone()) {
            violations.add(
                format_args!("{field}.user_id"),
                "another player is this user; give each user one seat",
            );
        }
        let printable = player.piece.chars().nth(MAX_PIECE).is_none();
        if printable && !player.piece.is_empty() && !self.pieces.insert(player.piece.clone()) {
            violations.add(
                format_args!("{field}.piece"),
                format_args!("{:?} is taken; choose another piece", player.piece),
            );
        }
    }

    pub fn reserve_id(&mut self, id: PlayerId, field: &str, violations: &mut Violations) {
        if !self.ids.insert(id) {
            // Only a join, whose field is `player`, can come after somebody has left.
            let or_left = if field.starts_with("player.") { ", or has left it" } else { "" };
            violations.add(
                field,
                format_args!(
                    "player {id} is in this game already{or_left}; give each player a different id"
                ),
            );
        }
    }

    pub fn seat(&mut self, player: NewPlayer) -> Player {
        let id = player.id.unwrap_or_else(|| {
            self.last_default_id += 1;
            while !self.ids.insert(PlayerId(self.last_default_id)) {
                self.last_default_id += 1;
            }
            PlayerId(self.last_default_id)
        });
        let name = if player.name.is_empty() { default_name(id.0) } else { player.name };
        let piece = if player.piece.is_empty() {
            next_piece(&mut self.pieces, &mut self.pieces_tried)
        } else {
            player.piece
        };
        Player {
            id,
            name,
            piece,
            bot: player.bot,
            user: player.user,
            position: Cell::START,
            left: false,
            timeouts: 0,
            has_rolled: false,
            place: None,
            since: Sequence::FIRST,
            away: false,
            away_since: Time::default(),
        }
    }
}

/// Takes the first of A, B, ... Z, AA, AB, ... that is not `taken`.
pub fn default_piece(taken: &mut BTreeSet<String>) -> String {
    next_piece(taken, &mut 0)
}

/// As `default_piece`, where the first `tried` are known to be taken.
fn next_piece(taken: &mut BTreeSet<String>, tried: &mut usize) -> String {
    let spell = |number: usize| {
        let shorter = |&rest: &usize| (rest / 26).checked_sub(1);
        let letters =
            successors(Some(number), shorter).filter_map(|rest| ('A'..='Z').nth(rest % 26));
        letters.fold(String::new(), |mut piece, letter| {
            piece.insert(0, letter);
            piece
        })
    };
    let untried = (*tried..).inspect(|number| *tried = number + 1);
    let piece = untried.map(spell).find(|piece| !taken.contains(piece)).unwrap_or_default();
    taken.insert(piece.clone());
    piece
}
