//! Snakepit: a game server where a game is never lost and never wrong.

pub mod pb;
pub mod rules;

/// The crate's insides, for its own tests, benchmarks and fuzz targets. Not a stable API.
#[cfg(feature = "internals")]
pub mod internals {
    pub use crate::rules;
}
