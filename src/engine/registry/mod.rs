//! The games of one kind that are in memory, each behind a lock of its own.
//!
//! No map guard is held across an await, and no lock is shared between games.

mod alarm;
mod any;
mod backfill;
mod commit;
mod create;
mod delete;
mod grants;
mod handover;
mod list;
mod load;
mod read;
mod recall;
mod replay;
mod retry;
mod room;
mod slots;
mod upkeep;

pub use self::any::AnyRegistry;
pub use self::list::PageRequest;
pub use self::recall::Recalled;
pub use self::slots::Registry;
