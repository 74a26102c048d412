//! Messages and errors as bytes: framing, gzip, JSON, Connect and statuses.

pub mod compression;
pub mod connect;
pub mod content_type;
pub mod deadline;
pub mod encoding;
pub mod framing;
pub mod heartbeat;
pub mod json;
pub mod list_limits;
mod offload;
pub mod request;
pub mod status;
pub mod streaming;
