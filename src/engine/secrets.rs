//! What only the server knows of a game.

use super::{Random, Sender};
use crate::common::budget::Account;
use crate::common::draws::Seed;
use crate::store::Name;

/// What signs a game's tokens.
pub type TokenKey = [u8; 32];

#[derive(Clone)]
pub struct Secrets {
    pub seed: Seed,
    /// Set if the game requires tokens.
    pub token_key: Option<TokenKey>,
    /// What signs the host's token in place of `token_key`: in a rematch, that of the game before,
    /// and once the host is dismissed, a key that has signed nothing.
    pub host_key: Option<TokenKey>,
    /// The account that the game's memory and stored bytes count against.
    pub creator: Account,
    /// The user whose token created it.
    pub host: Option<String>,
    /// Knowing the game's id is not enough to read or join it.
    pub members_only: bool,
    /// For a quick match: the pool in which its players met.
    pub pool: Option<Name>,
    /// For a quick match: the tag of the games with the same pool and settings.
    pub table: Option<Name>,
    /// The players who stayed to the game's end, and whose users have been forgotten since. A ban
    /// can no longer be traced to them, so their seats lead to no other game.
    pub forgotten: Vec<i32>,
}

impl Secrets {
    /// A guest's game always requires tokens.
    pub fn new(seed: Seed, require_tokens: bool, creator: Account, random: &Random) -> Self {
        let token_key = (require_tokens || creator != Account::Trusted).then(|| random.draw());
        let (host_key, host, members_only, pool, table, forgotten) = Default::default();
        Self { seed, token_key, host_key, creator, host, members_only, pool, table, forgotten }
    }

    /// The secrets of a game that `sender` creates, and so hosts.
    pub fn hosted(
        seed: Seed,
        require_tokens: bool,
        members_only: bool,
        sender: &Sender,
        random: &Random,
    ) -> Self {
        let secrets = Self::new(seed, require_tokens || members_only, sender.account, random);
        Self { host: sender.user_id().map(str::to_owned), members_only, ..secrets }
    }

    /// What signs the host's token, if the game requires tokens.
    pub fn key_of_host(&self) -> Option<&TokenKey> {
        self.host_key.as_ref().or(self.token_key.as_ref())
    }

    /// From now on no user hosts the game, and the host's token is void.
    pub fn dismiss_host(&mut self, random: &Random) {
        (self.host, self.host_key) = (None, self.token_key.map(|_| random.draw()));
    }

    /// The account that pays for what `caller` asks of the game, or with `None` for what a timer
    /// does. It is the creator's, except that in a quick match among guests each pays for their own
    /// calls. Otherwise the creator could stall the game by using up their limit.
    pub(super) fn payer(&self, caller: Option<Account>) -> Account {
        match (self.pool, self.creator) {
            (Some(_), Account::Guest(_)) => caller.unwrap_or(self.creator),
            _ => self.creator,
        }
    }
}
