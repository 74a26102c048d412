//! The games of one kind that are in memory, each behind a lock of its own.
//!
//! No map guard is held across an await, and no lock is shared between games.

mod alarm;
pub(super) mod commit;
mod create;
mod eviction;
mod grants;
mod list;
mod load;
mod read;
mod recall;
mod removal;
mod retry;
pub(super) mod slots;

pub use self::list::{PageRequest, Summarized};
pub use self::recall::Recalled;
pub use self::removal::{Remainder, Removal};
pub use self::slots::Registry;
