//! Learning who sent a request, and whether they may make its call at all.

use std::net::IpAddr;

use http::header::AUTHORIZATION;
use http::{HeaderMap, Request};

use super::api_keys::ApiKeys;
use super::guests::Guests;
use super::principal::{Audience, Credential, Principal};
use super::scope::Scope;
use super::user_tokens::{Issuer, UserTokens};
use crate::common::budget::Account;
use crate::engine::{Error, Shared};
use crate::transport::net::{Client, Proxies};

/// Where a request comes from.
#[derive(Clone, Copy)]
pub struct Source {
    /// That of a caller at this address who sends no key or token.
    pub account: Account,
    /// Another server of the cluster passed the request on, and says so.
    pub vouched: bool,
    /// It came by a proxy that is trusted to say from where.
    pub proxied: bool,
    /// It came by a proxy, to a server that allows none.
    pub barred: bool,
    pub address: IpAddr,
}

pub struct Authenticator {
    keys: ApiKeys,
    pub proxies: Proxies,
    audience: Audience,
    user_tokens: UserTokens,
    pub guests: Guests,
}

impl Authenticator {
    pub fn new(keys: ApiKeys, admits_guests: bool, proxies: Proxies, shared: &Shared) -> Self {
        Self {
            audience: Audience { has_key: !keys.all().is_empty(), admits_guests },
            keys,
            proxies,
            user_tokens: UserTokens { signer: shared.signer(), clock: shared.clock },
            guests: Guests::new(shared.store.secret()),
        }
    }

    /// Whose share a new connection takes. A proxy's is not any one guest's.
    pub fn account_of_peer(&self, address: IpAddr) -> Account {
        if self.proxies.include(address) { Account::Trusted } else { self.account_at(address) }
    }

    /// The account of a caller at `address` who sends no key or token.
    fn account_at(&self, address: IpAddr) -> Account {
        if self.audience.is_open() {
            Account::Trusted
        } else {
            Account::Guest(self.guests.at(address))
        }
    }

    pub fn source<B>(&self, request: &Request<B>, client: &Client) -> Source {
        let (headers, barred) = (request.headers(), self.proxies.bar(request));
        let vouched = self.guests.vouched_for(headers).filter(|_| !self.audience.is_open());
        let proxied = self.proxies.include(client.address);
        let (address, account) = if proxied {
            let caller = self.proxies.caller(client.address, headers);
            (caller, self.account_at(caller))
        } else {
            (client.address, client.account)
        };
        let account = vouched.map_or(account, Account::Guest);
        Source { account, vouched: vouched.is_some(), proxied, barred, address }
    }

    pub fn authenticate(&self, headers: &HeaderMap, source: Source) -> Principal {
        let secret = headers.get(AUTHORIZATION).map(|header| {
            let bearer = header.to_str().ok().and_then(|text| text.split_once(' '));
            let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
            bearer.map_or("", |(_, text)| text)
        });
        self.identify(secret, source)
    }

    /// The sender who shows this key or token, or none.
    pub fn identify(
        &self,
        secret: Option<&str>,
        Source { account, barred, .. }: Source,
    ) -> Principal {
        let credential = match secret {
            _ if barred => Credential::Barred,
            Some(text) => self.recognize(text.trim()),
            None => Credential::None,
        };
        let account = match &credential {
            Credential::Key(_) => Account::Trusted,
            // A guest can get any number of user tokens, so only a user that a trusted caller
            // signed in has a share of their own.
            Credential::User(user, Issuer::Key(_) | Issuer::Open) => {
                Account::Guest(self.guests.user(&user.id))
            }
            _ => account,
        };
        Principal { credential, account, audience: self.audience }
    }

    /// The checks that need no game.
    pub fn authorize(&self, principal: &Principal, scope: Scope) -> Result<(), Error> {
        if matches!(scope, Scope::HealthCheck | Scope::Public) {
            return Ok(());
        }
        principal.check_current()?;
        let is_user = matches!(principal.credential, Credential::User(..));
        let admits_anybody = self.audience.admits_guests || self.audience.is_open();
        let is_admitted = match scope {
            Scope::Trusted => false,
            Scope::List => is_user,
            Scope::Sequel | Scope::Lookup => true,
            Scope::Compute | Scope::Create => admits_anybody,
            Scope::Browse | Scope::Match => admits_anybody || is_user,
            Scope::HealthCheck
            | Scope::Public
            | Scope::Multiplex
            | Scope::Read
            | Scope::Change
            | Scope::Turn
            | Scope::Idempotent => {
                return Ok(());
            }
        };
        match principal.account {
            Account::Guest(guest) if is_admitted => {
                // Only the game can tell whether a token is one of its own.
                if scope != Scope::Sequel {
                    principal.check_not_wrong()?;
                }
                Ok(self.guests.spend(guest)?)
            }
            _ => principal.check_trusted(),
        }
    }

    fn recognize(&self, text: &str) -> Credential {
        if self.audience.has_key
            && let Some(key) = self.keys.find(text)
        {
            return Credential::Key(key);
        }
        if !UserTokens::looks_like_one(text) {
            return Credential::Other(text.into());
        }
        let guests = self.audience.admits_guests.then_some(Issuer::Guest);
        let open = self.audience.is_open().then_some(Issuer::Open);
        (self.keys.all().iter().map(|key| Issuer::Key(key.hash)).chain(guests).chain(open))
            .find_map(|issuer| {
                Some(Credential::User(self.user_tokens.user_of(issuer, text)?.into(), issuer))
            })
            .unwrap_or(Credential::Lapsed)
    }
}
