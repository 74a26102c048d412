//! Tests through a real server: in this process on port 0, or the binary itself.

#![cfg(unix)]

mod access;
mod boards;
mod browsers;
mod buzzer;
mod connect;
mod crashes;
mod data_folder;
mod deletion;
mod erasure;
mod fair_buzzer;
mod faults;
mod feed;
mod filing;
mod formats;
mod frozen_contract;
mod fuzzing;
mod gateway;
mod gzip;
mod heartbeats;
mod json;
mod labels;
mod leaderboards;
mod limits;
mod lobby;
mod matches;
mod observing;
mod process;
mod protocol;
mod rematch;
mod resting;
mod retries;
mod shares;
mod simulation;
mod snake;
mod snake_clock;
mod stores;
mod support;
mod surroundings;
mod timeouts;
mod timers;
mod upgrade;
mod users;
mod versions;
mod watching;
