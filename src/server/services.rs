//! The one list of what a server serves.

use crate::engine::Engine;
use crate::games::{ladders, snake};
use crate::transport::Service;

pub fn all(engine: &Engine) -> Vec<Service> {
    vec![ladders::service(engine), snake::service(engine)]
}
