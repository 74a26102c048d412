//! Tasks and locks.

pub mod lock;
pub mod task;
pub mod unstoppable;
