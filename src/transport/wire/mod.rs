//! Messages and errors as bytes: framing, gzip, JSON, Connect and statuses.

pub mod connect;
pub mod content_type;
pub mod deadline;
pub mod encoding;
pub mod framing;
pub mod gzip;
pub mod heartbeat;
pub mod json;
pub mod list_limits;
pub mod message_buffer;
pub mod request;
pub mod status;
pub mod streaming;
