//! The gRPC client that the subcommands share.

mod api_key;
mod channel;
mod client;
mod flags;
pub mod follow;
pub mod resume;
mod retry;
mod rpc;

pub use client::Remote;
pub use flags::{ServerFlags, some_time};
