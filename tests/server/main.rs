//! Tests through a real server: in this process on port 0, or the binary itself.

#![cfg(unix)]

mod access;
mod boards;
mod browsers;
mod buzzer;
mod crashes;
mod data_folder;
mod faults;
mod filing;
mod formats;
mod frozen_contract;
mod fuzzing;
mod limits;
mod lobby;
mod observing;
mod process;
mod protocol;
mod resting;
mod shares;
mod simulation;
mod snake;
mod snake_clock;
mod stores;
mod support;
mod timers;
mod versions;
mod watching;
