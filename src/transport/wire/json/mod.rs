//! Protobuf's canonical JSON, straight to and from protobuf's bytes.
//!
//! No message is built on the way. As `prost_reflect`'s dynamic messages, a request of 4 MiB or a
//! long replay would take hundreds of megabytes, before any limit could refuse it.

mod read;
mod schema;
mod write;

pub use self::read::read;
pub use self::schema::{Rpc, Schema, error_detail, rpc};
pub use self::write::write;
