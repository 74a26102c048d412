//! The subcommands for people, through the real executable and against a real server.

#![cfg(unix)]

mod access;
mod analyze;
mod demo;
mod names;
mod play;
mod serve;
mod snake;
mod support;
mod terminal;
mod verify;
mod watch;
