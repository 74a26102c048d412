//! The time that a caller allows its call.

use std::time::Duration;

use http::{HeaderMap, HeaderName};
use tokio::time::Instant;
use tonic::Status;

pub const TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");

/// The deadline of a call that has just arrived.
pub fn of(headers: &HeaderMap) -> Option<Instant> {
    time_allowed(headers).and_then(|allowed| Instant::now().checked_add(allowed))
}

pub fn exceeded() -> Status {
    Status::deadline_exceeded("the call's deadline has passed")
}

fn time_allowed(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(TIMEOUT)?.to_str().ok()?;
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_hours(1),
        "M" => Duration::from_mins(1),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}
