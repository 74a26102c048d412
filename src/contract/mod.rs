//! The code that is generated from the contract.

mod buffers;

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

/// The contract as it was first released. It never changes, and is still right on the wire.
///
/// Later calls and fields are in [`v1`](crate::v1) alone.
#[allow(clippy::all, clippy::pedantic)]
pub mod pb {
    include!(concat!(env!("OUT_DIR"), "/pb/snakepit.v1.rs"));

    /// That contract's encoded `FileDescriptorSet`, comments included.
    pub const FILE_DESCRIPTOR_SET: &[u8] = include_bytes!("frozen.binpb");
}
