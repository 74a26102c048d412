//! The subcommands for whoever runs a server or builds on it: its games, feed, rankings and users.

pub mod delete;
pub mod feed;
mod flags;
pub mod leaderboard;
pub mod list;
mod pages;
mod summary;
mod table;
pub mod user;
