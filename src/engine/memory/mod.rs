//! One game in memory: its state, its lock, and since when this server has had it.

pub mod adoption;
pub mod live;
pub mod slot;
