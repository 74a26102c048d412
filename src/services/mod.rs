//! The services that span games.

pub mod feed;
pub mod gateway;
pub mod leaderboards;
pub mod matches;
pub mod users;
