//! Learning who sent a request, and whether they may make its call at all.

use std::net::IpAddr;

use http::HeaderMap;
use http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};

use super::admission::Client;
use super::guests::Guests;
use super::principal::{Credential, Policy, Principal};
use super::{Issuer, Scope, UserTokens};
use crate::common::budget::Account;
use crate::engine::{Error, Shared};

pub struct Authenticator {
    /// Hashed, so that comparing them takes the same time whatever their lengths.
    keys: Vec<[u8; 32]>,
    policy: Policy,
    user_tokens: UserTokens,
    pub(super) guests: Guests,
}

impl Authenticator {
    pub fn new(keys: &[String], admits_guests: bool, shared: &Shared) -> Self {
        Self {
            keys: keys.iter().map(|key| Sha256::digest(key).into()).collect(),
            policy: Policy { has_key: !keys.is_empty(), admits_guests },
            user_tokens: UserTokens { signer: shared.signer(), clock: shared.clock },
            guests: Guests::new(shared.store.secret()),
        }
    }

    /// The account of a caller at `address` who shows nothing.
    pub fn account_at(&self, address: IpAddr) -> Account {
        if self.policy.is_open() {
            Account::Trusted
        } else {
            Account::Guest(self.guests.at(address))
        }
    }

    pub fn authenticate(&self, headers: &HeaderMap, client: &Client) -> Principal {
        let credential = headers.get(AUTHORIZATION).map_or(Credential::None, |header| {
            let bearer = header.to_str().ok().and_then(|text| text.split_once(' '));
            let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
            self.recognize(bearer.map_or("", |(_, text)| text.trim()))
        });
        let account = match &credential {
            Credential::Key(_) => Account::Trusted,
            // Anybody can make guests' users, so only those that somebody vouches for count apart.
            Credential::User(user, Issuer::Key(_) | Issuer::Open) => {
                Account::Guest(self.guests.user(user))
            }
            _ => client.account,
        };
        let vouched =
            (account != Account::Trusted).then(|| self.guests.vouched_for(headers)).flatten();
        Principal {
            credential,
            account: vouched.map_or(account, Account::Guest),
            vouched: vouched.is_some(),
            policy: self.policy,
        }
    }

    /// The checks that need no game.
    pub fn authorize(&self, principal: &Principal, scope: Scope) -> Result<(), Error> {
        if matches!(scope, Scope::HealthCheck | Scope::Public) {
            return Ok(());
        }
        principal.check_current()?;
        let is_user = matches!(principal.credential, Credential::User(..));
        let admits_anybody = self.policy.admits_guests || self.policy.is_open();
        let is_admitted = match scope {
            Scope::Trusted => false,
            Scope::List if is_user => return Ok(()),
            Scope::List => false,
            Scope::Compute | Scope::Create => admits_anybody,
            Scope::Browse | Scope::Match => admits_anybody || is_user,
            Scope::HealthCheck
            | Scope::Public
            | Scope::Read
            | Scope::Change
            | Scope::Idempotent => {
                return Ok(());
            }
        };
        match principal.account {
            Account::Guest(guest) if is_admitted => {
                principal.check_not_wrong()?;
                Ok(self.guests.spend(guest)?)
            }
            _ => principal.check_trusted(),
        }
    }

    fn recognize(&self, text: &str) -> Credential {
        if self.policy.has_key {
            let hash: [u8; 32] = Sha256::digest(text).into();
            if self.keys.iter().fold(Choice::from(0), |found, key| found | key.ct_eq(&hash)).into()
            {
                return Credential::Key(hash);
            }
        }
        if !UserTokens::looks_like_one(text) {
            return Credential::Other(text.into());
        }
        let guests = self.policy.admits_guests.then_some(Issuer::Guest);
        let open = self.policy.is_open().then_some(Issuer::Open);
        (self.keys.iter().copied().map(Issuer::Key).chain(guests).chain(open))
            .find_map(|issuer| {
                Some(Credential::User(self.user_tokens.user_of(issuer, text)?, issuer))
            })
            .unwrap_or(Credential::Lapsed)
    }
}
