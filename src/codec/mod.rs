//! The rules' types to and from protobuf: requests coming in, answers going out, and stored records.

pub mod ladders;
pub mod record;
pub mod snake;
mod values;

pub use values::enum_field;

/// The stored formats, generated from `schema/stored.proto`.
#[allow(clippy::all, clippy::pedantic)]
pub mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored/snakepit.stored.rs"));
}
