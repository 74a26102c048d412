//! The games of one kind that are in memory, each behind a lock of its own.
//!
//! No map guard is held across an await, and no lock is shared between games.

mod alarm;
mod commit;
mod create;
mod grants;
mod list;
mod load;
mod read;
mod retention;
mod room;
mod slots;
mod suspend;
mod upkeep;

pub use self::list::PageRequest;
pub use self::slots::Registry;
pub use self::upkeep::AnyRegistry;
