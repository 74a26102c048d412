//! From a request and its sender to what the engine takes.

use prost::Message;
use tonic::{Request, Status};

use super::place::Place;
use super::{Permission, Principal, Role, Staging};
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::{
    self, Authorizer, Creation, Error, Game, Grant, IdempotencyKey, Secrets, Sender,
};

/// Boxed, since each async fn that it passes through keeps room for two of it.
pub type Call = Box<engine::Call<Access>>;

impl Permission {
    pub const HOST: Self = Self::Token(Role::Host);

    pub const fn player(id: i32) -> Self {
        Self::Token(Role::Player(id))
    }
}

/// A sender, and what their call takes.
pub struct Access {
    principal: Principal,
    permission: Permission,
    pub place: Place,
    pub staging: Staging,
}

impl Authorizer for Access {
    fn authorize(&self, secrets: &Secrets, game: &impl Game) -> Result<Grant, Error> {
        self.principal.may(self.permission, secrets, game)
    }
}

/// What the transport has settled about a request, on its way to its handler.
#[derive(Clone)]
pub struct Admitted {
    pub principal: Principal,
    pub place: Place,
    pub staging: Staging,
}

pub fn open<R>(mut request: Request<R>) -> Result<(Admitted, R), Status> {
    let admitted = request.extensions_mut().remove().ok_or(Error::Panicked)?;
    Ok((admitted, request.into_inner()))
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
    Admitted { principal, place, staging }: Admitted,
    (game_id, request_id): (&str, &str),
    rpc: &str,
    fields: &R,
    permission: impl FnOnce(&R) -> Permission,
) -> Call {
    let permission = permission(fields);
    let (sender, mut violations) = (principal.sender(), Violations::default());
    let key = IdempotencyKey::new(request_id, rpc, fields, &mut violations);
    Box::new(engine::Call {
        game: GameId::parse(game_id),
        authorizer: Access { principal, permission, place, staging },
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
    key.map(|key| match &sender.user {
        Some(user) => key.of_user(user),
        None => IdempotencyKey { trusted: gives_tokens.then(|| sender.is_trusted()), ..key },
    })
}
