//! From a request and its sender to what the engine takes.

use prost::Message;
use tonic::{Request, Status};

use super::place::Place;
use super::{Permission, Principal, Role};
use crate::common::ids::GameId;
use crate::common::violations::Violations;
use crate::engine::{
    self, Authorizer, Creation, Error, Game, Grant, IdempotencyKey, Requester, Secrets, Sender,
};

/// Boxed, since each async fn that it passes through keeps room for two of it.
pub type Call = Box<engine::Call<Access>>;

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
pub struct Access {
    principal: Principal,
    permission: Permission,
    pub place: Place,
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
    let key = IdempotencyKey::new(request_id, rpc, fields, Requester::Newcomer, &mut violations);
    Creation { key: scoped(key, &sender), sender, violations }
}

/// With a `request_id`, `fields` has had both ids taken out.
pub fn call<R: Message>(
    Admitted { principal, place }: Admitted,
    (game_id, request_id): (&str, &str),
    rpc: &str,
    fields: &R,
    caller: impl FnOnce(&R) -> Caller,
) -> Call {
    let Caller { permission, requester } = caller(fields);
    let (sender, mut violations) = (principal.sender(), Violations::default());
    let key = IdempotencyKey::new(request_id, rpc, fields, requester, &mut violations);
    Box::new(engine::Call {
        game: GameId::parse(game_id),
        authorizer: Access { principal, permission, place },
        key: scoped(key, &sender),
        sender,
        violations,
    })
}

/// A user's request ids are their own, so no other caller's retry is given their seat.
fn scoped(key: Option<IdempotencyKey>, sender: &Sender) -> Option<IdempotencyKey> {
    key.map(|key| sender.user.as_ref().map_or(key, |user| key.of_user(user)))
}
