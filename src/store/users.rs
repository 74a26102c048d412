//! What a store keeps of a user: a ban, and which of their tokens are void.

/// A user whom nobody has banned or forgotten has no row, and so the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct UserRow {
    /// Every change raises it: to the time of the change, or else by one. So a store that is
    /// restored from a backup gives no version out twice.
    pub version: i64,
    pub banned_until: i64,
    /// Tokens that were made under an earlier version than this are void.
    pub valid_from: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UserChange {
    BanUntil(i64),
    VoidTokens,
}

impl UserRow {
    pub(super) fn after(self, change: UserChange, time: i64) -> Self {
        let version = time.max(self.version + 1);
        match change {
            UserChange::BanUntil(banned_until) => Self { version, banned_until, ..self },
            UserChange::VoidTokens => Self { version, valid_from: version, ..self },
        }
    }
}

impl UserChange {
    pub(super) fn banned_until(self) -> Option<i64> {
        if let Self::BanUntil(time) = self { Some(time) } else { None }
    }
}
