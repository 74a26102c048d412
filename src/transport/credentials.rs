//! Who may do what. The whole access table is decided here.

use std::net::IpAddr;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

use super::guests::Guests;
use super::method::Scope;
use super::tokens::Role;
use crate::common::budget::Account;
use crate::engine::{Error, Grant, Secrets};

const KEY_NEEDED: Error = Error::CredentialsNeeded(
    "this call needs the server's API key, sent as \"authorization: Bearer KEY\"",
);
const TOKEN_NEEDED: Error = Error::CredentialsNeeded(
    "this call needs one of this game's tokens, sent as \"authorization: Bearer TOKEN\"",
);
const WRONG: Error = Error::CredentialsNeeded("the key or token that was sent is not valid here");

/// What a call in a game takes.
#[derive(Debug, Clone, Copy)]
pub enum Permission {
    /// Getting, watching or taking a seat.
    View,
    Token(Role),
    /// Removing a player, who is unknown if the request fails to say.
    PlayerOrHost(Option<i32>),
}

pub struct Authenticator {
    /// Hashed, so that comparing them takes the same time whatever their lengths.
    keys: Vec<[u8; 32]>,
    guests_may_create: bool,
    pub(super) guests: Guests,
}

#[derive(Clone)]
enum Credential {
    None,
    Key,
    /// Perhaps a token. One that is not even well formed is the empty text.
    Other(String),
}

/// The sender of one request.
#[derive(Clone)]
pub struct Principal {
    credential: Credential,
    pub account: Account,
    /// Another server of the cluster passed the call on for a guest.
    pub vouched: bool,
    server_has_key: bool,
}

impl Authenticator {
    pub fn new(keys: &[String], guests_may_create: bool, secret: [u8; 32]) -> Self {
        Self {
            keys: keys.iter().map(|key| Sha256::digest(key).into()).collect(),
            guests_may_create,
            guests: Guests::new(secret),
        }
    }

    /// The account of a caller at `address` who shows no key. A server with neither a key nor
    /// guests trusts everybody.
    pub fn account_at(&self, address: IpAddr) -> Account {
        let open_to_all = self.keys.is_empty() && !self.guests_may_create;
        if open_to_all { Account::Trusted } else { Account::Guest(self.guests.at(address)) }
    }

    /// `unproven` is the account of the request's address.
    pub fn authenticate(&self, headers: &HeaderMap, unproven: Account) -> Principal {
        let credential = headers.get(AUTHORIZATION).map_or(Credential::None, |header| {
            let bearer = header.to_str().ok().and_then(|text| text.split_once(' '));
            let text = bearer
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                .map_or("", |(_, text)| text.trim());
            if self.is_key(text) { Credential::Key } else { Credential::Other(text.into()) }
        });
        let (account, vouched) = match (&credential, unproven) {
            (Credential::Key, _) | (_, Account::Trusted) => (Account::Trusted, None),
            _ => {
                let vouched = self.guests.vouched_for(headers);
                (vouched.map_or(unproven, Account::Guest), vouched)
            }
        };
        Principal {
            credential,
            account,
            vouched: vouched.is_some(),
            server_has_key: !self.keys.is_empty(),
        }
    }

    /// The checks that need no game.
    pub fn authorize(&self, principal: &Principal, scope: Scope) -> Result<(), Error> {
        match (scope, principal.account) {
            (Scope::Create | Scope::Compute, Account::Guest(guest)) if self.guests_may_create => {
                principal.check_not_wrong()?;
                Ok(self.guests.spend(guest)?)
            }
            (Scope::Create | Scope::Compute | Scope::List, _) => principal.check_trusted(),
            (
                Scope::HealthCheck
                | Scope::Public
                | Scope::Read
                | Scope::Change
                | Scope::Idempotent,
                _,
            ) => Ok(()),
        }
    }

    fn is_key(&self, text: &str) -> bool {
        !self.keys.is_empty() && {
            let hash: [u8; 32] = Sha256::digest(text).into();
            self.keys.iter().fold(Choice::from(0), |found, key| found | key.ct_eq(&hash)).into()
        }
    }
}

impl Principal {
    fn check_trusted(&self) -> Result<(), Error> {
        if self.account == Account::Trusted {
            Ok(())
        } else {
            self.check_not_wrong().and(Err(KEY_NEEDED))
        }
    }

    /// The checks of a call on the game with these secrets.
    pub fn may(
        &self,
        permission: Permission,
        secrets: &Secrets,
        is_playing: impl FnOnce(i32) -> bool,
    ) -> Result<Grant, Error> {
        let Some(token_key) = &secrets.token_key else {
            return self.check_trusted().map(|()| Grant::Full);
        };
        let role = match &self.credential {
            Credential::Key => return Ok(Grant::Full),
            Credential::Other(token) => Role::proved_by(token, token_key),
            Credential::None => None,
        };
        let grant =
            if secrets.creator == Account::Trusted { Grant::Full } else { Grant::RateLimited };
        match (permission, role) {
            (Permission::View, Some(_)) => Ok(grant),
            (Permission::View, None) => self.check_not_wrong().map(|()| grant),
            (_, None) if matches!(self.credential, Credential::None) => Err(TOKEN_NEEDED),
            (_, None) => Err(WRONG),
            (Permission::Token(needed), Some(role)) if role != needed => Err(not_allowed(needed)),
            (Permission::PlayerOrHost(Some(leaver)), Some(Role::Player(id))) if id != leaver => {
                Err(not_allowed(Role::Host))
            }
            (_, Some(Role::Player(id))) if !is_playing(id) => Ok(Grant::RetryOnly),
            (_, Some(_)) => Ok(grant),
        }
    }

    /// For a credential that proved nothing. Only a server with no key overlooks one.
    fn check_not_wrong(&self) -> Result<(), Error> {
        match self.credential {
            Credential::Other(_) if self.server_has_key => Err(WRONG),
            _ => Ok(()),
        }
    }
}

fn not_allowed(needed: Role) -> Error {
    Error::NotAllowed(match needed {
        Role::Host => "only the host's token allows this",
        Role::Player(_) => "only that player's own token allows this",
    })
}
