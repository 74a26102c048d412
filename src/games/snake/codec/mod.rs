//! Snake to and from protobuf.

pub mod load;
mod metadata;
pub mod request;
pub mod show;

pub use self::metadata::Metadata;

/// The stored form, generated from `stored.proto`.
#[allow(clippy::all, clippy::pedantic)]
pub mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored/snakepit.stored.snake.rs"));
}
