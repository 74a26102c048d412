//! What every call has, however it came in: its policy, its permits and its metrics.

pub mod access;
mod admitted;
mod gates;
mod method;
mod metrics;
mod open_call;
mod service;
mod staging;

pub use self::admitted::{Admitted, CallId, InStream, Suspended};
pub use self::gates::{Gates, LARGE_BYTES, Limits};
pub use self::method::{Method, Route};
pub use self::metrics::MeteredMethod;
pub use self::open_call::{Arrival, OpenCall};
pub(crate) use self::service::service;
pub use self::service::{Rpc, Service};
pub use self::staging::{Reservation, Staged};
