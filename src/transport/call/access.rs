//! From a request and its sender to what the engine takes.

use std::sync::Arc;

use prost::Message;

use super::admitted::Admitted;
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::{
    self, Actor, Authorizer, Creation, Error, Game, Grant, IdempotencyKey, Secrets, Sender,
};
use crate::transport::auth::{Permission, Principal};

/// Boxed, since the future of each async fn that it passes through would hold two copies of it.
pub type Call = Box<engine::Call<Access>>;

/// A sender, and the permission that their call needs.
pub struct Access {
    pub admitted: Arc<Admitted>,
    permission: Permission,
}

impl Authorizer for Access {
    fn authorize(&self, secrets: &Secrets, game: &impl Game) -> Result<(Grant, Actor), Error> {
        self.admitted.principal.may(self.permission, secrets, game)
    }
}

/// `fields` has had its `request_id` taken out.
pub fn creation(
    principal: &Principal,
    request_id: &str,
    rpc: &str,
    fields: &impl Message,
) -> Creation {
    let (sender, mut violations) = (principal.sender(), Violations::default());
    let key = IdempotencyKey::new(request_id, rpc, fields, &mut violations);
    Creation { key: scoped(key, &sender, true), sender, violations }
}

/// With a `request_id`, `fields` has had both ids taken out.
pub fn call<R: Message>(
    admitted: Arc<Admitted>,
    (game_id, request_id): (&str, &str),
    rpc: &str,
    fields: &R,
    permission: impl FnOnce(&R) -> Permission,
) -> Call {
    let permission = permission(fields);
    let (sender, mut violations) = (admitted.principal.sender(), Violations::default());
    let key = IdempotencyKey::new(request_id, rpc, fields, &mut violations);
    Box::new(engine::Call {
        game: GameId::parse(game_id),
        authorizer: Access { admitted, permission },
        key: scoped(key, &sender, matches!(permission, Permission::Join)),
        sender,
        violations,
    })
}

/// The retry of a call that `gives_tokens` gives them again, so it must come from the same kind of
/// sender. A user's ids are always their own.
fn scoped(
    key: Option<IdempotencyKey>,
    sender: &Sender,
    gives_tokens: bool,
) -> Option<IdempotencyKey> {
    key.map(|key| match sender.user_id() {
        Some(user) => key.of_user(user),
        None => IdempotencyKey { trusted: gives_tokens.then(|| sender.is_trusted()), ..key },
    })
}
