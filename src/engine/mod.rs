//! Runs games: one lock for each, and one path from a decision to the disk and on to watchers.
//!
//! A kind of game implements [`Game`], and gets a [`Registry`] from the [`Engine`].

mod adoption;
mod call;
mod clock;
pub mod envelope;
mod error;
mod feed;
mod game;
mod health;
mod hints;
mod history;
mod idempotency;
mod lifecycle;
mod live;
mod registries;
mod registry;
mod secrets;
mod sender;
mod shared;
mod slot;
mod storage_rate;
pub mod tags;
mod watchers;
mod workers;

pub use self::call::{Authorizer, Call, Creation, Grant};
pub use self::clock::{Clock, Moment};
pub use self::error::Error;
pub use self::feed::{Milestone, Notice, Reader};
pub use self::game::{Game, Outbox, Stage};
#[cfg(feature = "internals")]
pub use self::history::History;
pub use self::idempotency::IdempotencyKey;
pub use self::lifecycle::{Engine, Settings};
pub use self::registries::Registries;
pub use self::registry::{PageRequest, Recalled, Registry};
pub use self::secrets::{Secrets, TokenKey};
pub use self::sender::Sender;
pub use self::shared::Shared;
pub use self::watchers::{Cursor, Next};
