//! From a request and its sender to what the engine takes.

use prost::Message;
use tonic::{Request, Status};

use super::credentials::{Permission, Principal};
use super::tokens::Role;
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::{self, Authorizer, Creation, Error, Grant, IdempotencyKey, Requester, Secrets};

pub type Call = engine::Call<Access>;

/// Who may make a call on a game, and among whose request ids it is remembered.
#[derive(Debug, Clone, Copy)]
pub struct Caller {
    pub permission: Permission,
    pub requester: Requester,
}

impl Caller {
    pub const VIEWER: Self = Self { permission: Permission::View, requester: Requester::Newcomer };
    pub const HOST: Self =
        Self { permission: Permission::Token(Role::Host), requester: Requester::Host };

    pub const fn player(id: i32) -> Self {
        Self { permission: Permission::Token(Role::Player(id)), requester: Requester::Player(id) }
    }
}

/// A sender, and what their call takes.
pub struct Access(Principal, Permission);

impl Authorizer for Access {
    fn authorize(
        &self,
        secrets: &Secrets,
        is_playing: impl FnOnce(i32) -> bool,
    ) -> Result<Grant, Error> {
        self.0.may(self.1, secrets, is_playing)
    }
}

/// Splits a request into its sender and its message.
pub fn open<R>(mut request: Request<R>) -> Result<(Principal, R), Status> {
    let principal = request.extensions_mut().remove().ok_or(Error::Panicked)?;
    Ok((principal, request.into_inner()))
}

/// `fields` has had its `request_id` taken out.
pub fn creation(
    principal: &Principal,
    request_id: &str,
    rpc: &str,
    fields: &impl Message,
) -> Creation {
    let mut violations = Violations::default();
    let key = IdempotencyKey::new(request_id, rpc, fields, Requester::Newcomer, &mut violations);
    Creation { creator: principal.account, key, violations }
}

/// With a `request_id`, `fields` has had both ids taken out.
pub fn call<R: Message>(
    principal: Principal,
    (game_id, request_id): (&str, &str),
    rpc: &str,
    fields: &R,
    caller: impl FnOnce(&R) -> Caller,
) -> Call {
    let Caller { permission, requester } = caller(fields);
    let mut violations = Violations::default();
    let key = IdempotencyKey::new(request_id, rpc, fields, requester, &mut violations);
    Call {
        game: GameId::parse(game_id),
        account: principal.account,
        authorizer: Access(principal, permission),
        key,
        violations,
    }
}
