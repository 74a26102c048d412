//! The sender of a request, and what they may do in a game.

use std::sync::Arc;

use tokio_util::sync::WaitForCancellationFutureOwned;

use super::api_keys::ApiKey;
use super::game_tokens::Role;
use super::user_tokens::Issuer;
use crate::common::budget::Account;
use crate::engine::{Actor, Error, Game, Grant, Secrets, Sender, User};
use crate::transport::net::proxies;

const KEY_NEEDED: Error = Error::CredentialsNeeded(
    "this call needs the server's API key, sent as \"authorization: Bearer KEY\"",
);
const TOKEN_NEEDED: Error = Error::CredentialsNeeded(
    "this call needs one of this game's tokens, sent as \"authorization: Bearer TOKEN\"",
);
const WRONG: Error = Error::CredentialsNeeded("the key or token that was sent is not valid here");
pub const WITHDRAWN: Error = Error::CredentialsNeeded("the API key has been withdrawn");
const USERS_ARE_UNTRUSTED: Error =
    Error::NotAllowed("only a trusted caller may do this, and a user token is not trusted");
const USERS_NEED_TOKENS: Error =
    Error::NotAllowed("this takes one of the game's own tokens; GetSeat gives a user theirs");

/// What a caller needs for a call in a game.
#[derive(Debug, Clone, Copy)]
pub enum Permission {
    /// Getting or watching.
    View,
    /// Taking a seat.
    Join,
    /// The host, or any player if the game says so.
    Start,
    Token(Role),
    /// Removing a player, who is unknown if the request fails to say.
    PlayerOrHost(Option<i32>),
}

impl Permission {
    pub const HOST: Self = Self::Token(Role::Host);

    pub const fn player(id: i32) -> Self {
        Self::Token(Role::Player(id))
    }
}

/// Whom a server lets in.
#[derive(Clone, Copy)]
pub(super) struct Audience {
    pub has_key: bool,
    pub admits_guests: bool,
}

impl Audience {
    /// Whether it trusts everybody.
    pub fn is_open(self) -> bool {
        !self.has_key && !self.admits_guests
    }
}

#[derive(Clone)]
pub(super) enum Credential {
    None,
    Key(Arc<ApiKey>),
    User(Arc<User>, Issuer),
    /// A user token that is wrong or expired.
    Lapsed,
    /// Whatever came through a proxy, to a server that allows none.
    Barred,
    /// Perhaps a game's token. One that is not even well formed is the empty text.
    Other(String),
}

#[derive(Clone)]
pub struct Principal {
    pub(super) credential: Credential,
    pub account: Account,
    pub(super) audience: Audience,
}

impl Principal {
    pub fn sender(&self) -> Sender {
        Sender { account: self.account, user: self.user().cloned() }
    }

    pub fn user(&self) -> Option<&Arc<User>> {
        if let Credential::User(user, _) = &self.credential { Some(user) } else { None }
    }

    /// The issuer of a user token that this caller asks for.
    pub fn issuer(&self) -> Result<Issuer, Error> {
        match &self.credential {
            Credential::Key(key) => Ok(Issuer::Key(key.hash)),
            Credential::User(_, Issuer::Key(_)) => Err(Error::NotAllowed(
                "a user token that an API key made cannot renew itself; sign in again",
            )),
            _ if self.audience.is_open() => Ok(Issuer::Open),
            _ => Ok(Issuer::Guest),
        }
    }

    /// The role that the caller's token proves in the game with these secrets.
    pub fn role(&self, secrets: &Secrets) -> Option<Role> {
        let Credential::Other(token) = &self.credential else { return None };
        Role::proved_by(token, secrets)
    }

    /// The checks of a call on the game with these secrets.
    pub fn may(
        &self,
        permission: Permission,
        secrets: &Secrets,
        game: &impl Game,
    ) -> Result<(Grant, Actor), Error> {
        let role = self.role(secrets);
        let actor = match role {
            Some(Role::Player(_)) => Actor::Player,
            Some(Role::Host) => Actor::Host,
            None => self.account.into(),
        };
        Ok((self.grant(permission, role, secrets, game)?, actor))
    }

    fn grant(
        &self,
        permission: Permission,
        role: Option<Role>,
        secrets: &Secrets,
        game: &impl Game,
    ) -> Result<Grant, Error> {
        if secrets.token_key.is_none() {
            let checked = if self.audience.is_open() { Ok(()) } else { self.check_trusted() };
            return checked.map(|()| Grant::Full);
        }
        if matches!(self.credential, Credential::Key(_)) {
            return Ok(Grant::Full);
        }
        let grant =
            if secrets.creator == Account::Trusted { Grant::Full } else { Grant::RateLimited };
        let is_public = !secrets.members_only || self.account == Account::Trusted;
        match (permission, role) {
            (Permission::View | Permission::Join, None) if is_public => {
                self.check_not_wrong().map(|()| grant)
            }
            (_, None) => Err(match self.credential {
                Credential::None => TOKEN_NEEDED,
                Credential::User(..) => USERS_NEED_TOKENS,
                _ => WRONG,
            }),
            (Permission::View, Some(_)) => Ok(grant),
            (Permission::Join, Some(_)) if is_public => Ok(grant),
            (Permission::Join, Some(Role::Player(_))) => Err(not_allowed(Role::Host)),
            (Permission::Start, Some(Role::Player(_))) if !game.players_may_start() => {
                Err(not_allowed(Role::Host))
            }
            (Permission::Token(needed), Some(role)) if role != needed => Err(not_allowed(needed)),
            (Permission::PlayerOrHost(Some(leaver)), Some(Role::Player(id))) if id != leaver => {
                Err(not_allowed(Role::Host))
            }
            (_, Some(Role::Player(id))) if !game.is_playing(id) => Ok(Grant::RetryOnly),
            (_, Some(_)) => Ok(grant),
        }
    }

    pub(super) fn check_trusted(&self) -> Result<(), Error> {
        match self.credential {
            _ if self.account == Account::Trusted => Ok(()),
            Credential::User(..) => Err(USERS_ARE_UNTRUSTED),
            _ => self.check_not_wrong().and(Err(KEY_NEEDED)),
        }
    }

    /// Even an open server refuses a bad user token, or its user would go on as an anonymous caller.
    pub(super) fn check_current(&self) -> Result<(), Error> {
        match &self.credential {
            Credential::Lapsed => Err(Error::LAPSED),
            Credential::Barred => Err(Error::NotAllowed(proxies::BARRED)),
            Credential::Key(key) if key.withdrawn.is_cancelled() => Err(WITHDRAWN),
            _ => Ok(()),
        }
    }

    /// What ends a stream that was opened with an API key.
    pub fn withdrawal(&self) -> Option<WaitForCancellationFutureOwned> {
        let Credential::Key(key) = &self.credential else { return None };
        Some(key.withdrawn.clone().cancelled_owned())
    }

    /// For a credential that proved nothing. A server with a key refuses it, and any other ignores it.
    pub(super) fn check_not_wrong(&self) -> Result<(), Error> {
        match self.credential {
            Credential::Other(_) if self.audience.has_key => Err(WRONG),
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
