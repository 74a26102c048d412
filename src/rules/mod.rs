//! The rules of the games. Nothing here knows of Tokio, protobuf, the clock or ambient randomness.

pub mod draws;
pub mod ladders;
pub mod snake;
pub mod time;
pub mod violations;
