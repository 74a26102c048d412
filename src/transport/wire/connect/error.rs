//! A gRPC status as Connect's error.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use http::StatusCode;
use prost::Message;
use prost_types::Any;
use serde_json::{Value, json};
use tonic::{Code, Status};

use crate::transport::wire::json;

/// The HTTP status of a unary call that ends so, and the error.
pub fn describe(status: &Status) -> (StatusCode, Value) {
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    let (code, http_status) = name(match status.code() {
        // The server's own faults have a reason. This is gRPC's code for a malformed request.
        Code::Internal if details.is_empty() => Code::InvalidArgument,
        code => code,
    });
    let mut error = json!({ "code": code, "message": status.message() });
    if !details.is_empty() {
        error["details"] = details.iter().map(detail).collect();
    }
    (StatusCode::from_u16(http_status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR), error)
}

fn detail(Any { type_url, value }: &Any) -> Value {
    let name = type_url.rsplit('/').next().unwrap_or_default();
    let mut detail = json!({ "type": name, "value": STANDARD_NO_PAD.encode(value) });
    if let Some(readable) = readable(name, value) {
        detail["debug"] = readable;
    }
    detail
}

fn readable(name: &str, message: &[u8]) -> Option<Value> {
    let mut text = Vec::new();
    json::write(json::error_detail(name)?, message, &mut text)?;
    serde_json::from_slice(&text).ok()
}

fn name(code: Code) -> (&'static str, u16) {
    match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    }
}
