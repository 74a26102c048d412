//! Tokens that say who a user is. Each is the user, an expiry and a signature, so none is stored.

use crate::common::signer::Signer;
use crate::common::time::Time;
use crate::engine::Clock;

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

    pub fn make(&self, issuer: Issuer, user: &str, expires: Time) -> String {
        self.signer.sign(&issuer.scope(), &format!("{PREFIX}{}.{:x}", hex::encode(user), expires.0))
    }

    /// The user that `token` proves if `issuer` asked for it, unless it has expired.
    pub(super) fn user_of(&self, issuer: Issuer, token: &str) -> Option<String> {
        let text = self.signer.verify(&issuer.scope(), token)?;
        let (user, expires) = text.strip_prefix(PREFIX)?.split_once('.')?;
        let is_current = self.clock.now() < Time(i64::from_str_radix(expires, 16).ok()?);
        String::from_utf8(hex::decode(user).ok()?).ok().filter(|_| is_current)
    }
}
