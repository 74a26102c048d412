//! What only the server knows of a game.

use crate::common::budget::Account;
use crate::common::draws::Seed;

/// What signs a game's tokens.
pub type TokenKey = [u8; 32];

#[derive(Clone)]
pub struct Secrets {
    pub seed: Seed,
    /// Set if the game requires tokens.
    pub token_key: Option<TokenKey>,
    /// Whose share the game's memory and stored bytes count against.
    pub creator: Account,
}

impl Secrets {
    /// A guest's game always requires tokens.
    pub fn new(seed: Seed, require_tokens: bool, creator: Account) -> Self {
        let token_key = (require_tokens || creator != Account::Trusted).then(rand::random);
        Self { seed, token_key, creator }
    }
}
