//! The kinds of RPC, by who may call them and whether they are safe to repeat.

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
    /// Anybody, and a guest only within their rate. It changes nothing.
    Lookup,
    /// Whoever may see the game.
    Read,
    /// The caller that the RPC names. Its `request_id` makes it safe to repeat.
    Change,
    /// The same, and no user's row is read, so that the store cannot change the order of arrival.
    Turn,
    /// As `Change`, and a guest only within their rate, since it may create a game.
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
                | Self::Turn
                | Self::Idempotent
        )
    }
}
