//! A folder for each game, with the same four parts: `rules`, which are pure; `codec`, to and from
//! protobuf; `game`, which puts the rules on the engine; and `service`, the RPCs.

pub mod ladders;
pub mod snake;
