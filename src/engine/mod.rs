//! Runs games: one lock for each, and one path from a decision to the disk and on to watchers.
//!
//! A kind of game implements [`Game`], and gets a [`Registry`] from the [`Engine`].

mod call;
mod clock;
mod error;
mod game;
mod idempotency;
mod lifecycle;
mod memory;
mod random;
mod registry;
mod secrets;
mod sender;
mod shared;
mod stored;
mod upkeep;
mod users;
mod watchers;

pub use self::call::{Authorizer, Call, Creation, Grant};
pub use self::clock::{Clock, Moment};
pub use self::error::Error;
pub use self::game::{Game, HasKind, Mentions, Outbox, Stage};
pub use self::idempotency::IdempotencyKey;
pub use self::lifecycle::{Engine, Settings};
pub use self::random::Random;
pub use self::registry::{PageRequest, Recalled, Registry, Remainder, Removal, Summarized};
pub use self::secrets::{Secrets, TokenKey};
pub use self::sender::{Actor, Sender, User};
pub use self::shared::Shared;
#[cfg(feature = "internals")]
pub use self::stored::envelope;
#[cfg(feature = "internals")]
pub use self::stored::history::History;
pub use self::stored::notice::{Milestone, Notice};
pub use self::stored::tags;
pub use self::upkeep::Registries;
pub use self::watchers::{Cursor, FeedReader, Next};
