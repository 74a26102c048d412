//! The one list of what a server serves.

use std::sync::Arc;

use crate::engine::Engine;
use crate::games::{ladders, snake};
use crate::services::{feed, gateway, leaderboards, matches, users};
use crate::transport::Service;

pub fn all(engine: &Engine) -> Vec<Service> {
    let (ladders, snakes) = (engine.register(), engine.register());
    let game = ladders::Handlers::new(Arc::clone(&ladders), engine.registries.clone());
    let arcade = snake::Handlers::new(Arc::clone(&snakes));
    vec![
        Arc::clone(&game).service(),
        Arc::clone(&arcade).service(),
        gateway::service(game, arcade),
        matches::service(Arc::clone(&ladders)),
        users::service(ladders, snakes),
        feed::service(Arc::clone(&engine.shared)),
        leaderboards::service(Arc::clone(&engine.shared)),
    ]
}
