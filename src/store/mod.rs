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
mod standings;
pub mod upgrade;
mod users;

pub use effects::{Alias, Aliased, Effects, Entry, FeedRow, Mark, Name, UserVersion};
pub use interface::{
    Append, Erasure, Found, Header, Kind, Listed, Listing, NewGame, OpenError, Order, Record,
    Rewrite, Scan, Store, StoreError, Summaries, Timed,
};
pub use memory::MemoryStore;
pub use ownership::{Claim, Contact, Key, Peer, Surplus};
pub use postgres::{PostgresStore, import, is_postgres_url};
pub use sqlite::{SqliteStore, back_up};
pub use standings::{Points, RankKey, Score, Standing, Standings, StandingsQuery};
pub use users::{UserChange, UserRow};
