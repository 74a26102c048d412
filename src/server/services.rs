//! The one list of what a server serves.

use std::sync::Arc;

use crate::engine::Engine;
use crate::games::{ladders, snake};
use crate::services::{feed, leaderboards, matches, users};
use crate::transport::Service;

pub fn all(engine: &Engine) -> Vec<Service> {
    let (ladders, snakes) = (engine.register(), engine.register());
    vec![
        ladders::service(Arc::clone(&ladders), engine.registries.clone()),
        snake::service(Arc::clone(&snakes)),
        matches::service(Arc::clone(&ladders)),
        users::service(ladders, snakes),
        feed::service(Arc::clone(&engine.shared)),
        leaderboards::service(Arc::clone(&engine.shared)),
    ]
}
