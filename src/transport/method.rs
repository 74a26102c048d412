//! An RPC's policy: all that the transport needs to know of it.

use super::list_limits::ListLimit;

/// Who may make a call, and whether it is safe to repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Anybody, even when the server is full.
    HealthCheck,
    /// Anybody.
    Public,
    /// Anybody. Each call within it has its own scope.
    Multiplex,
    /// A trusted caller. Repeating it changes nothing more.
    Trusted,
    /// A trusted caller, or a user within their rate. It changes nothing.
    List,
    /// A trusted caller, or a guest within their rate. It changes nothing.
    Compute,
    /// The same callers. Its `request_id` makes it safe to repeat.
    Create,
    /// As `Compute`, and a user within their rate too.
    Browse,
    /// The same callers. Its `request_id` makes it safe to repeat.
    Match,
    /// Whoever may see the game.
    Read,
    /// The caller that the RPC names. Its `request_id` makes it safe to repeat.
    Change,
    /// The same, and a guest only within their rate, since it may create a game.
    Sequel,
    /// The caller that the RPC names. Repeating it changes nothing more.
    Idempotent,
}

impl Scope {
    pub fn changes_a_game(self) -> bool {
        matches!(
            self,
            Self::Multiplex
                | Self::Create
                | Self::Match
                | Self::Sequel
                | Self::Change
                | Self::Idempotent
        )
    }

    const fn route(self) -> Route {
        match self {
            Self::Read | Self::Change | Self::Idempotent => Route::Owner,
            _ => Route::Here,
        }
    }
}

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
}

impl Method {
    pub const fn unary(name: &'static str, scope: Scope) -> Self {
        Self {
            name,
            scope,
            route: scope.route(),
            streams_requests: false,
            streams_responses: false,
            lists: &[],
            adds: 0,
        }
    }
}
