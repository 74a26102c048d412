//! Who may do what. The whole access table is decided here.

use std::net::IpAddr;

use sha2::{Digest, Sha256};
use subtle::{Choice, ConstantTimeEq};
use tonic::Request;

use super::rates::GuestRates;
use super::tokens::Role;
use crate::codec::record::Secrets;
use crate::engine::{Creator, Error, Grant};

const KEY_NEEDED: Error = Error::CredentialsNeeded(
    "this call needs the server's API key, sent as \"authorization: Bearer KEY\"",
);
const TOKEN_NEEDED: Error = Error::CredentialsNeeded(
    "this call needs one of this game's tokens, sent as \"authorization: Bearer TOKEN\"",
);
const WRONG: Error = Error::CredentialsNeeded("the key or token that was sent is not valid here");

/// The address that a request came from.
#[derive(Clone, Copy)]
pub struct Peer(pub IpAddr);

/// What a call in a game takes.
#[derive(Debug, Clone, Copy)]
pub enum Need {
    /// Getting, watching or taking a seat.
    GameId,
    Token(Role),
    /// Removing a player, who is unknown if the request fails to say.
    PlayerOrHost(Option<i32>),
}

pub struct Access {
    /// Hashed, so that comparing them takes the same time whatever their lengths.
    keys: Vec<[u8; 32]>,
    guests: Option<GuestRates>,
}

enum Credential {
    None,
    Key,
    /// Perhaps a token. One that is not even well formed is the empty text.
    Other(String),
}

/// The sender of one request.
pub struct Principal<'a> {
    access: &'a Access,
    credential: Credential,
    peer: Option<Peer>,
}

impl Access {
    pub fn new(keys: &[String], guests: bool) -> Self {
        Self {
            keys: keys.iter().map(|key| Sha256::digest(key).into()).collect(),
            guests: guests.then(GuestRates::default),
        }
    }

    /// Splits a request into its sender and its message.
    pub fn authenticate<T>(&self, request: Request<T>) -> (Principal<'_>, T) {
        let credential =
            request.metadata().get("authorization").map_or(Credential::None, |header| {
                let bearer = header.to_str().ok().and_then(|text| text.split_once(' '));
                let text = bearer
                    .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                    .map_or("", |(_, text)| text.trim());
                if self.is_key(text) { Credential::Key } else { Credential::Other(text.into()) }
            });
        (
            Principal { access: self, credential, peer: request.extensions().get().copied() },
            request.into_inner(),
        )
    }

    fn is_key(&self, text: &str) -> bool {
        !self.keys.is_empty() && {
            let hash: [u8; 32] = Sha256::digest(text).into();
            self.keys.iter().fold(Choice::from(0), |found, key| found | key.ct_eq(&hash)).into()
        }
    }
}

impl Principal<'_> {
    /// Creating a game, analysing a board or playing a replay.
    pub fn may_create(&self) -> Result<Creator, Error> {
        match &self.access.guests {
            Some(rates) if !matches!(self.credential, Credential::Key) => {
                self.check_not_wrong()?;
                rates.spend(self.peer.map(|peer| peer.0))?;
                Ok(Creator { guest: true })
            }
            _ => self.may_list().map(|()| Creator { guest: false }),
        }
    }

    /// Listing games, and so also any call on a game without tokens.
    pub fn may_list(&self) -> Result<(), Error> {
        let open_to_all = self.access.keys.is_empty() && self.access.guests.is_none();
        if open_to_all || matches!(self.credential, Credential::Key) {
            return Ok(());
        }
        self.check_not_wrong().and(Err(KEY_NEEDED))
    }

    pub fn may_look(&self, secrets: &Secrets) -> Result<(), Error> {
        self.may(Need::GameId, secrets, |_| true).map(drop)
    }

    pub fn may(
        &self,
        need: Need,
        secrets: &Secrets,
        still_plays: impl FnOnce(i32) -> bool,
    ) -> Result<Grant, Error> {
        let Some(token_key) = &secrets.token_key else {
            return self.may_list().map(|()| Grant::Full);
        };
        let role = match &self.credential {
            Credential::Key => return Ok(Grant::Full),
            Credential::Other(token) => Role::proved_by(token, token_key),
            Credential::None => None,
        };
        let grant = if secrets.created_by_guest { Grant::RateLimited } else { Grant::Full };
        match (need, role) {
            (Need::GameId, Some(_)) => Ok(grant),
            (Need::GameId, None) => self.check_not_wrong().map(|()| grant),
            (_, None) if matches!(self.credential, Credential::None) => Err(TOKEN_NEEDED),
            (_, None) => Err(WRONG),
            (Need::Token(needed), Some(role)) if role != needed => Err(not_allowed(needed)),
            (Need::PlayerOrHost(Some(leaver)), Some(Role::Player(id))) if id != leaver => {
                Err(not_allowed(Role::Host))
            }
            (_, Some(Role::Player(id))) if !still_plays(id) => Ok(Grant::RetryOnly),
            (_, Some(_)) => Ok(grant),
        }
    }

    /// For a credential that proved nothing. Only a server with no key overlooks one.
    fn check_not_wrong(&self) -> Result<(), Error> {
        match self.credential {
            Credential::Other(_) if !self.access.keys.is_empty() => Err(WRONG),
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
