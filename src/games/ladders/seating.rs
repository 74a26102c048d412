//! The seats that the server itself hands out, in a match or a rematch, and the names that lead to them.

use super::rules::{NewPlayer, Rules};
use crate::common::ids::GameId;
use crate::engine::{IdempotencyKey, TokenKey};
use crate::store::{Name, UserVersion};
use crate::transport::Role;
use crate::v1;

/// Players who are seated together or not at all.
#[derive(Clone)]
pub struct Party {
    pub players: Vec<NewPlayer>,
    /// The request's key, and the alias by which its retries find their seats.
    pub request: Option<(IdempotencyKey, Name)>,
    /// What `Users::admit` gave for the party, once it has been asked.
    pub admitted: Vec<UserVersion>,
}

impl Party {
    pub fn new(players: Vec<NewPlayer>, request: Option<(IdempotencyKey, Name)>) -> Self {
        Self { players, request, admitted: Vec::new() }
    }

    pub fn users(&self) -> impl Iterator<Item = &str> {
        self.players.iter().map(|player| player.user.as_str()).filter(|user| !user.is_empty())
    }
}

/// A party's game, and its seats there.
pub struct Seated {
    pub game: GameId,
    pub seats: Vec<v1::Seat>,
}

pub fn seat(player: v1::Player, token_key: Option<&TokenKey>) -> v1::Seat {
    v1::Seat { player_token: Role::Player(player.player_id).token(token_key), player: Some(player) }
}

/// An alias of the lobby in which a user waits, so that they wait in no other of that pool.
pub fn waiting(pool: Name, user: &str) -> Name {
    Name::new("waiting", &[&pool.0, user.as_bytes()])
}

/// The tag of the pool's lobbies that have this many open seats or more. `None` for one seat in a
/// game without presence, since such a game waits only while it has one.
pub fn open_seats_tag(pool: Name, players: usize, rules: &Rules) -> Option<Name> {
    let players = u16::try_from(players).ok().filter(|&it| it > 1 || rules.presence.is_some())?;
    Some(Name::new("room for", &[&pool.0, &players.to_le_bytes()]))
}

/// The tag of the waiting quick matches with presence in which somebody has given up or lost a seat.
pub fn reopened() -> Name {
    Name::new("reopened", &[])
}

/// The tag of a game's successors.
pub fn successors(game: GameId) -> Name {
    Name::new("successors", &[game.0.as_bytes()])
}
