//! An RPC's policy: all that the transport needs to know of it.

use crate::transport::auth::Scope;
use crate::transport::wire::list_limits::ListLimit;
use crate::transport::wire::request::MAX_REQUEST_BYTES;

/// Which server of a cluster answers a call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Here,
    /// The owner of the game that the request names.
    Owner,
    /// The owner of whichever game the handler finds that it needs.
    Discovered,
}

#[derive(Debug, Clone, Copy)]
pub struct Method {
    /// It is part of stored fingerprints, and the label in metrics and logs.
    pub name: &'static str,
    pub scope: Scope,
    pub route: Route,
    pub streams_requests: bool,
    pub streams_responses: bool,
    pub lists: &'static [ListLimit],
    /// For a change: how many bytes longer than its request its answer can be, if that is many.
    pub adds: usize,
    /// How long its request may be as JSON.
    pub max_json_bytes: usize,
}

impl Method {
    pub const fn unary(name: &'static str, scope: Scope) -> Self {
        Self {
            name,
            scope,
            route: match scope {
                Scope::Read | Scope::Change | Scope::Turn | Scope::Idempotent => Route::Owner,
                _ => Route::Here,
            },
            streams_requests: false,
            streams_responses: false,
            lists: &[],
            adds: 0,
            max_json_bytes: MAX_REQUEST_BYTES,
        }
    }

    /// A change may answer with a token beside a caller's text, and the compressed length would tell
    /// how much of the token that text has guessed. Any other answer with a token is too short to be
    /// compressed.
    pub fn may_compress(&self) -> bool {
        !self.scope.changes_a_game()
    }
}
