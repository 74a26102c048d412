//! Where games are kept. A store knows ids, numbers and bytes, never a rule.

mod batches;
#[cfg(feature = "internals")]
pub mod conformance;
mod interface;
mod memory;
mod ownership;
mod postgres;
mod sqlite;

pub use interface::{
    Append, Found, Header, Kind, Listed, Listing, NewGame, OpenError, Record, Scan, Store,
    StoreError, Timed,
};
pub use memory::MemoryStore;
pub use ownership::{Claim, Contact, Key, Peer};
pub use postgres::{PostgresStore, import, is_postgres_url};
pub use sqlite::{SqliteStore, back_up};
