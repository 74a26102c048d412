//! What only the server knows of a game.

use crate::common::draws::Seed;

/// What signs a game's tokens.
pub type TokenKey = [u8; 32];

#[derive(Clone)]
pub struct Secrets {
    pub seed: Seed,
    /// Set if the game requires tokens.
    pub token_key: Option<TokenKey>,
    pub created_by_guest: bool,
}

impl Secrets {
    /// A guest's game always requires tokens.
    pub fn new(seed: Seed, require_tokens: bool, created_by_guest: bool) -> Self {
        let token_key = (require_tokens || created_by_guest).then(rand::random);
        Self { seed, token_key, created_by_guest }
    }
}
