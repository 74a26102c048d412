//! Gets the people at this keyboard their seats, in a new game or in a server's.

use std::mem::take;

use crate::cli::failure::{Failure, Result, required};
use crate::cli::game::releases::check_server;
use crate::cli::remote::Remote;
use crate::cli::remote::follow::{self, AnyGame};
use crate::cli::text::output::{isolate, plural};
use crate::v1;

/// The keys of several players, far apart on the keyboard.
const KEYS: [char; 8] = ['a', 'l', 'c', 'm', 'r', 'u', 'z', 'p'];

pub struct Seat {
    pub player_id: i32,
    pub key: char,
    /// Empty unless the server gave it to this process.
    pub token: String,
    pub remote: Remote,
}

pub struct Host {
    pub token: String,
    pub remote: Remote,
}

impl Host {
    pub fn returning(remote: &Remote, token: &str) -> Result<Self> {
        let remote = remote.with_credential(token, "--host-token")?;
        Ok(Self { token: token.trim().to_owned(), remote })
    }
}

pub struct Seating {
    pub game: v1::Game,
    pub seats: Vec<Seat>,
    pub host: Option<Host>,
    /// The seats came from `QuickMatch`.
    pub matched: bool,
}

/// With no names, one player whom the server names.
pub fn people(names: &[String]) -> Vec<v1::NewPlayer> {
    let named = names.iter().map(|name| v1::NewPlayer { name: name.clone(), ..Default::default() });
    named.chain(names.is_empty().then(Default::default)).collect()
}

pub fn check_people_count(people: usize) -> Result {
    if people > KEYS.len() {
        let most = KEYS.len();
        return Err(Failure::new(format_args!(
            "{people} people at one keyboard; use at most {most}"
        )));
    }
    Ok(())
}

fn seats(remote: &Remote, tokens: Vec<(i32, String)>) -> Result<Vec<Seat>> {
    let seats = tokens.into_iter().zip(KEYS).map(|((player_id, token), key)| {
        Ok(Seat { player_id, key, remote: remote.with_token(&token)?, token })
    });
    seats.collect()
}

impl Seating {
    pub async fn create(remote: &Remote, request: v1::CreateGameRequest) -> Result<Self> {
        check_server(remote, &request).await?;
        let mut created = remote.call(request).await?;
        let game = required(created.game, "game")?;
        let people =
            game.players.iter().filter(|player| !player.bot).map(|player| player.player_id);
        let tokens = people.map(|id| (id, created.player_tokens.remove(&id).unwrap_or_default()));
        let seats = seats(remote, tokens.collect())?;
        let host =
            Host { remote: remote.with_token(&created.host_token)?, token: created.host_token };
        Ok(Self { game, seats, host: Some(host), matched: false })
    }

    /// Seats the `game`'s players in any game of the `pool` that has the same settings.
    pub async fn quick(
        remote: &Remote,
        pool: &str,
        mut game: v1::CreateGameRequest,
    ) -> Result<Self> {
        check_server(remote, &game).await?;
        let players = take(&mut game.players);
        game.open_seats =
            game.open_seats.saturating_add(players.len().try_into().map_err(Failure::new)?);
        let request = v1::QuickMatchRequest {
            pool: pool.to_owned(),
            game: Some(game),
            players,
            ..Default::default()
        };
        let found = remote.call(request).await?;
        let token =
            |seat: v1::Seat| Ok((required(seat.player, "player")?.player_id, seat.player_token));
        let seats = seats(remote, found.seats.into_iter().map(token).collect::<Result<_>>()?)?;
        let request = v1::GetGameRequest { game_id: found.game_id };
        let member = &required(seats.first(), "seat")?.remote;
        let game = member.call(request).await?.game;
        Ok(Self { game: required(game, "game")?, seats, host: None, matched: true })
    }

    /// In a game for members only, a client whose token may watch it.
    pub fn member(&self) -> Option<&Remote> {
        let seat = self.seats.first().map(|seat| &seat.remote);
        seat.or(self.host.as_ref().map(|host| &host.remote)).filter(|_| self.game.members_only)
    }

    /// Takes up the seat of `player`, or else an open one for each of `names`. A host needs none.
    pub async fn join(
        remote: &Remote,
        game_id: &str,
        names: &[String],
        player: Option<i32>,
        host: Option<Host>,
    ) -> Result<Self> {
        // A game for members only may be hidden from `remote`. Its host can see it and seat others.
        let (found, inviter) = match (follow::find(remote, game_id).await, &host) {
            (Err(_), Some(host)) => (follow::find(&host.remote, game_id).await?, &host.remote),
            (found, _) => (found?, remote),
        };
        let AnyGame::Ladders(game) = found else {
            return Err(Failure::new("that is a game of Snake; follow it with `snakepit watch`"));
        };
        if game.status() == v1::GameStatus::Over {
            return Err(Failure::new("the game is over; see it with `snakepit watch`"));
        }
        let seated = || game.players.iter().filter(|player| !player.bot && !player.left);
        let no_seat = |problem: String| {
            let seats: Vec<_> =
                seated().map(|p| format!("{} ({})", p.player_id, isolate(&p.name))).collect();
            Failure::new(match seats.as_slice() {
                [] => format!("{problem}; follow it with `snakepit watch`"),
                _ => format!("{problem}; --player takes up one of {}", seats.join(", ")),
            })
        };
        let mut tokens = Vec::new();
        if let Some(id) = player {
            if !seated().any(|player| player.player_id == id) {
                return Err(no_seat(format!("no person plays as {id} in this game")));
            }
            // A press for sequence 0 is always stale, so it only checks the credentials.
            let trial = v1::HoldDiceRequest {
                game_id: game_id.to_owned(),
                player_id: id,
                if_sequence: Some(0),
                ..Default::default()
            };
            remote.call(trial).await?;
            tokens.push((id, String::new()));
        } else if host.is_none() || !names.is_empty() {
            let people = people(names);
            check_people_count(people.len())?;
            if usize::try_from(game.open_seats).unwrap_or(0) < people.len() {
                return Err(no_seat(format!(
                    "the game has {}",
                    plural(game.open_seats, "open seat")
                )));
            }
            for player in people {
                let (game_id, player) = (game_id.to_owned(), Some(player));
                let request = v1::JoinGameRequest { game_id, player, ..Default::default() };
                let joined = inviter.call(request).await?;
                tokens.push((required(joined.player, "player")?.player_id, joined.player_token));
            }
        }
        Ok(Self { game: *game, seats: seats(remote, tokens)?, host, matched: false })
    }
}
