//! A game's tokens. Each is its role and an HMAC of that role, so none needs storing.

use subtle::ConstantTimeEq;

use crate::common::hmac::hmac;
use crate::engine::TokenKey;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Host,
    Player(i32),
}

impl Role {
    /// Empty if the game requires no tokens.
    pub fn token(self, key: Option<&TokenKey>) -> String {
        let Some(key) = key else { return String::new() };
        let role = match self {
            Self::Host => "host".into(),
            Self::Player(id) => format!("player{id}"),
        };
        format!("{role}.{}", hex::encode(&hmac(key, &[role.as_bytes()])[..20]))
    }

    /// The role that `token` proves in the game with this key.
    pub fn proved_by(token: &str, key: &TokenKey) -> Option<Self> {
        let role = match token.split_once('.')?.0 {
            "host" => Self::Host,
            other => Self::Player(other.strip_prefix("player")?.parse().ok()?),
        };
        bool::from(role.token(Some(key)).as_bytes().ct_eq(token.as_bytes())).then_some(role)
    }
}
