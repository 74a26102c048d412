//! Snake to and from protobuf.

pub mod load;
pub mod request;
pub mod show;

/// The stored form, generated from `stored.proto`.
#[allow(clippy::all, clippy::pedantic)]
pub mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored/snakepit.stored.snake.rs"));
}
