//! The error for stored bytes that cannot be right.

/// Stored facts that no game could have produced. The text says which.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Corrupt(pub &'static str);

impl Corrupt {
    pub const IMPOSSIBLE: Self = Self("a record holds an impossible value");
}
