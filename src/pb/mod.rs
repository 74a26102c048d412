//! The contract's messages, clients and servers, generated from `proto/`.

mod buffers;

#[allow(clippy::all, clippy::pedantic)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/snakepit.v1.rs"));
}

pub use generated::*;

/// The contract's encoded `FileDescriptorSet`, comments included.
pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
