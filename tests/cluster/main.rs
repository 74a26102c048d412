//! Tests of a cluster: real server processes on a real PostgreSQL. `make check-cluster` runs them.

#![cfg(unix)]

mod back_end;
mod buzzer;
mod connecting;
mod database_faults;
mod failover;
mod formats;
mod forwarding;
mod gateway;
mod handover;
mod matches;
mod moving_in;
#[allow(dead_code, reason = "the benchmark uses the rest")]
mod postgres;
mod presence;
mod proxies;
mod quiz;
mod rig;
mod shared_database;
mod starting;
mod store;
mod store_effects;
#[path = "../server/support/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the tests of one server use the rest")]
mod support;
mod takeover;
mod unconfirmed;
mod upgrading;
mod users;
