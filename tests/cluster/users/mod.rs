//! Bans, erasure and leaderboards, across servers.

mod leaderboards;
mod removal;
mod store;
