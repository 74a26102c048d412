//! The subcommands for whoever runs a server or builds on it: its games, its feed and its rankings.

pub mod delete;
pub mod feed;
mod flags;
pub mod leaderboard;
pub mod list;
mod pages;
mod summary;
mod table;
