//! Snakes and Ladders to and from protobuf.

pub mod load;
pub mod request;
pub mod show;
