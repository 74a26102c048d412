//! Where games are kept. A store knows ids, numbers and bytes, never a rule.

mod batches;
#[cfg(feature = "internals")]
pub mod conformance;
mod effects;
mod interface;
mod memory;
mod ownership;
mod pages;
mod postgres;
mod sqlite;
pub mod upgrade;

pub use effects::{
    Alias, Aliased, Effects, Entry, FeedRow, Mark, Name, Points, RankKey, Score, Standing,
};
pub use interface::{
    Append, Found, Header, Kind, Listed, Listing, NewGame, OpenError, Order, Record, Scan, Store,
    StoreError, Timed,
};
pub use memory::MemoryStore;
pub use ownership::{Claim, Contact, Key, Peer, Surplus};
pub use postgres::{PostgresStore, import, is_postgres_url};
pub use sqlite::{SqliteStore, back_up};
