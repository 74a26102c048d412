//! Bans and erasure: the commands that make them, and what they do to the other commands.

mod commands;
mod mid_game;
mod verify;

use snakepit::v1;
use snakepit::v1::user_service_client::UserServiceClient;

use crate::support::{Outcome, Server};

const REMOVALS: [&str; 2] = ["ban", "forget"];

/// A player whose user id is their name in small letters, and whose piece is no default.
fn user(name: &str) -> v1::NewPlayer {
    let (user_id, piece) = (name.to_lowercase(), name[..2].to_owned());
    v1::NewPlayer { name: name.to_owned(), user_id, piece, ..Default::default() }
}

async fn token_of(server: &Server, name: &str) -> String {
    let v1::NewPlayer { user_id, name, .. } = user(name);
    let request = v1::CreateUserTokenRequest { user_id, name, ..Default::default() };
    let mut users = UserServiceClient::connect(server.url.clone()).await.unwrap();
    users.create_user_token(request).await.unwrap().into_inner().user_token
}

/// Bans or forgets Ada, who must have a game.
#[track_caller]
fn remove_ada(server: &Server, how: &str) {
    let (_, remarks) = server.command(&format!("user {how} ada")).remarks();
    assert!(!remarks.contains("No game"), "{remarks}");
}
