//! The subcommands for people, through the real executable and against a real server.

#![cfg(unix)]

mod access;
mod analyze;
mod buzzer;
mod demo;
mod feed;
mod game;
mod history;
mod house_rules;
mod leaderboard;
mod list;
mod names;
mod old_server;
mod play;
mod presence;
mod quick;
mod quiz;
mod random_boards;
mod relay;
mod serve;
mod snake;
mod support;
mod terminal;
mod users;
mod verify;
mod watch;
