//! Protobuf's canonical JSON, straight to and from protobuf's bytes.
//!
//! No message is built on the way. As `prost_reflect`'s dynamic messages, a request of 4 MiB or a
//! long replay would take hundreds of megabytes, before any limit could refuse it.

mod dialect;
mod read;
mod schema;
mod token;
mod write;

pub use self::dialect::{Dialect, Fault};
pub use self::read::{read, read_in};
pub use self::schema::{Field, Kind, Rpc, Schema, choice, error_detail, rpc, schema};
pub use self::token::{Expected, Token};
pub use self::write::write;
