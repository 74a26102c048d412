//! Tokens that say who a user is. Each holds all that it says and a signature, so none is stored.

use crate::common::signer::Signer;
use crate::common::time::Time;
use crate::engine::{Clock, User};

const PREFIX: &str = "user.";

/// Who asked for a token. The token works only while the server still accepts that issuer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Issuer {
    /// The SHA-256 of an API key.
    Key([u8; 32]),
    /// A server that trusts everybody.
    Open,
    /// A guest, on a server that admits guests.
    Guest,
}

impl Issuer {
    fn scope(&self) -> Vec<u8> {
        let issuer: &[u8] = match self {
            Self::Key(hash) => hash,
            Self::Open => b"open",
            Self::Guest => b"guest",
        };
        [b"user token ", issuer].concat()
    }
}

#[derive(Clone, Copy)]
pub struct UserTokens {
    pub signer: Signer,
    pub clock: Clock,
}

impl UserTokens {
    pub(super) fn looks_like_one(text: &str) -> bool {
        text.starts_with(PREFIX)
    }

    /// The version and the name come last, and are left out where the user has neither.
    pub fn make(&self, issuer: Issuer, User { id, name, version }: &User, expires: Time) -> String {
        let mut text = format!("{PREFIX}{}.{:x}", hex::encode(id), expires.0);
        if *version > 0 || !name.is_empty() {
            text = format!("{text}.{version:x}.{}", hex::encode(name));
        }
        self.signer.sign(&issuer.scope(), &text)
    }

    /// The user that `token` proves if `issuer` asked for it, unless it has expired.
    pub(super) fn user_of(&self, issuer: Issuer, token: &str) -> Option<User> {
        let mut parts =
            self.signer.verify(&issuer.scope(), token)?.strip_prefix(PREFIX)?.split('.');
        let text = |part| String::from_utf8(hex::decode(part).ok()?).ok();
        let number = |part| i64::from_str_radix(part, 16).ok();
        let (id, expires) = (text(parts.next()?)?, Time(number(parts.next()?)?));
        let (version, name) =
            (number(parts.next().unwrap_or("0"))?, text(parts.next().unwrap_or(""))?);
        (self.clock.now() < expires).then_some(User { id, name, version })
    }
}
