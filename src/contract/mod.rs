//! The code that is generated from the contract.

mod buffers;
pub mod fields;

/// The contract's messages, clients and servers, generated from `proto/`.
///
/// It grows with the contract: messages gain fields, enums gain values and services gain methods.
/// For a program that keeps compiling, end a struct literal with `..Default::default()` and a
/// `match` with a wildcard.
#[allow(clippy::all, clippy::pedantic)]
pub mod v1 {
    include!(concat!(env!("OUT_DIR"), "/v1/snakepit.v1.rs"));

    /// The contract's encoded `FileDescriptorSet`, comments included.
    pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/v1.binpb"));
}
