//! A server with a key and guests, on either store, as its back end sees it.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use prometheus_client::metrics::histogram::Histogram;
use snakepit::Config;
use snakepit::internals::store::SqliteStore;
use tempfile::TempDir;
use tonic_types::StatusExt;

use crate::support::*;
use crate::with;

pub const KEY: &str = "the-key";

#[derive(Clone, Copy)]
pub enum Backing {
    Memory,
    Sqlite,
}

/// It derefs to a client that sends the key.
pub struct Site {
    pub harness: Harness,
    backend: Client,
    _folder: Option<TempDir>,
}

fn public(config: &mut Config) {
    (config.api_keys, config.guests) = (vec![KEY.into()], true);
}

impl Site {
    pub async fn on(backing: Backing) -> Self {
        match backing {
            Backing::Memory => Self::of(Harness::with(public).await, None),
            Backing::Sqlite => {
                let folder = tempfile::tempdir().unwrap();
                let store = SqliteStore::open(folder.path(), Histogram::new([])).unwrap();
                Self::of(Harness::on(Arc::new(store), public).await, Some(folder))
            }
        }
    }

    pub async fn paused() -> Self {
        Self::of(Harness::paused_with(public).await, None)
    }

    fn of(harness: Harness, folder: Option<TempDir>) -> Self {
        Self { backend: harness.bearing(KEY), harness, _folder: folder }
    }

    pub async fn crash(&mut self) {
        self.harness.crash(Duration::ZERO).await;
        self.backend = self.harness.bearing(KEY);
    }

    /// A client with a token for this user and this name.
    pub async fn named(&self, user_id: &str, name: &str) -> Client {
        let request = with!(CreateUserTokenRequest { user_id: user_id.into(), name: name.into() });
        self.bearing(&self.users().create_user_token(request).await.ok_reply().user_token)
    }
}

impl Deref for Site {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.backend
    }
}

/// A game that nobody can win, with that many seats open.
pub fn table(players: impl Into<Vec<NewPlayer>>, open_seats: i32) -> CreateGameRequest {
    CreateGameRequest { players: players.into(), open_seats, ..endless(&[]) }
}

/// A game on these leaderboards, which the first player has won.
pub async fn won(backend: &Client, players: [NewPlayer; 2], leaderboards: &[&str]) -> String {
    let leaderboards = leaderboards.iter().map(|&name| name.into()).collect();
    let id = backend.create(CreateGameRequest { leaderboards, ..table(players, 0) }).await;
    finish(backend, &id).await;
    id
}

/// Player 1 rolls and time is called, with everybody still there for a rematch.
pub async fn finish(backend: &Client, id: &str) {
    for cell in 1..=6 {
        backend.set_capacity(id, cell, None).await.unwrap();
    }
    backend.turn(id, 1).await;
    assert_eq!(backend.end_game(id, "").await.unwrap().outcome.unwrap().ranking[0], 1);
}

pub async fn games_of(backend: &Client, user_id: &str) -> Vec<String> {
    let request = with!(ListGamesRequest { user_id: user_id.into(), page_size: 1_000 });
    backend.listed(request).await.unwrap()
}

/// The user must have neither a seat nor the host's role in any unfinished game.
pub async fn assert_in_no_game(backend: &Client, user_id: &str) {
    for game in backend.list().await.iter().filter(|game| game.status() != GameStatus::Over) {
        backend.seat(&game.game_id, user_id).await.failed(Code::NotFound, "PLAYER_NOT_IN_GAME");
    }
    for game in backend.list_snakes(SnakeStatus::Unspecified).await {
        assert!(game.user_id != user_id || game.status() == SnakeStatus::Over, "{game:?}");
    }
}

#[track_caller]
pub fn banned<T>(result: Result<T, Status>, user_id: &str) {
    let status = result.failed(Code::PermissionDenied, "USER_BANNED");
    assert_eq!(status.get_details_error_info().unwrap().metadata["user_id"], user_id);
}

#[track_caller]
pub fn void<T>(result: Result<T, Status>) {
    result.failed(Code::Unauthenticated, "CREDENTIALS_NEEDED");
}
