//! Who sent a request, and which fields that lets them set.

use std::sync::Arc;

use super::Error;
use crate::common::budget::Account;
use crate::common::labels::Labels;

/// What a user token says.
#[derive(Debug, Clone, Default)]
pub struct User {
    pub id: String,
    /// Empty if the user may choose their own.
    pub name: String,
    /// The version of the user's row when the token was made.
    pub version: i64,
}

#[derive(Debug, Clone)]
pub struct Sender {
    pub account: Account,
    /// The user of a user token. Such a sender is never trusted.
    pub user: Option<Arc<User>>,
}

impl Sender {
    pub fn is_trusted(&self) -> bool {
        self.account == Account::Trusted
    }

    pub fn user_id(&self) -> Option<&str> {
        self.user.as_deref().map(|user| user.id.as_str())
    }

    /// Replaces the `name` that a request gives the user `id`, if that is the sender and their token
    /// has one.
    pub fn apply_name(&self, id: &str, name: &mut String) {
        if let Some(user) =
            self.user.as_deref().filter(|user| user.id == id && !user.name.is_empty())
        {
            name.clone_from(&user.name);
        }
    }

    /// Refuses a `user_id` that the sender may not name.
    pub fn check_user(&self, named: &str) -> Result<(), Error> {
        let allowed = named.is_empty() || self.is_trusted() || self.user_id() == Some(named);
        allowed.then_some(()).ok_or(Error::NotAllowed(
            "user_id: only a trusted caller may name a user, and a user token only its own",
        ))
    }

    /// The user that a `user_id` field stands for: unset, the sender's own, if any.
    pub fn user_for(&self, named: String) -> Result<String, Error> {
        self.check_user(&named)?;
        Ok(self.user_id().map_or(named, str::to_owned))
    }

    pub fn check_labels(&self, labels: &Labels, leaderboards: &[String]) -> Result<(), Error> {
        let allowed = self.is_trusted() || (labels.is_empty() && leaderboards.is_empty());
        let refusal = Error::NotAllowed("only a trusted caller may set labels or leaderboards");
        allowed.then_some(()).ok_or(refusal)
    }
}

/// Whose credentials make a change.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Actor {
    Player,
    Host,
    Trusted,
    /// Nobody's: a bot, a timer or the clock makes it.
    #[default]
    Server,
}

impl From<Account> for Actor {
    /// A caller who sent none of the game's tokens.
    fn from(account: Account) -> Self {
        if account == Account::Trusted { Self::Trusted } else { Self::Player }
    }
}
