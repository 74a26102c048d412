//! Errors as gRPC statuses. Each game maps its own, and these are the engine's.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;

use bytes::Bytes;
use http::{HeaderMap, Response};
use http_body::Frame;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::common::violations::Violations;
use crate::engine::Error;
use crate::v1::ErrorReason as Reason;

const DOMAIN: &str = "snakepit";
/// A status travels in headers, of which Java's and Python's clients take 8 KB. With the message
/// percent-encoded and the details in base 64, this much of them stays under that.
const MAX_VIOLATION_BYTES: usize = 3_200;

fn name(reason: Reason) -> &'static str {
    reason.as_str_name().trim_start_matches("ERROR_REASON_")
}

/// A status with the details that the contract promises.
pub fn new(
    code: Code,
    reason: Reason,
    message: impl Display,
    fields: Option<&Violations>,
) -> Status {
    with_metadata(code, reason, message, fields, HashMap::new())
}

pub fn with_metadata(
    code: Code,
    reason: Reason,
    message: impl Display,
    fields: Option<&Violations>,
    metadata: HashMap<String, String>,
) -> Status {
    let mut details = ErrorDetails::with_error_info(name(reason), DOMAIN, metadata);
    for violation in fields.into_iter().flat_map(|fields| fields.within(MAX_VIOLATION_BYTES)) {
        details.add_bad_request_violation(&violation.field, &violation.problem);
    }
    Status::with_error_details(code, message.to_string(), details)
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::Invalid(_) => (Code::InvalidArgument, Reason::InvalidField),
            Error::RequestIdReused => (Code::InvalidArgument, Reason::RequestIdReused),
            Error::GameNotFound => (Code::NotFound, Reason::GameNotFound),
            Error::CredentialsNeeded(_) => (Code::Unauthenticated, Reason::CredentialsNeeded),
            Error::NotAllowed(_) => (Code::PermissionDenied, Reason::NotAllowed),
            Error::LimitReached(_) => (Code::ResourceExhausted, Reason::LimitReached),
            Error::StoreUnavailable | Error::AliasTaken => {
                (Code::Unavailable, Reason::StoreUnavailable)
            }
            Error::Panicked => (Code::Internal, Reason::ServerFault),
            Error::ShuttingDown => (Code::Unavailable, Reason::ShuttingDown),
            Error::OwnerChanged | Error::NotOwner(_) => (Code::Unavailable, Reason::OwnerChanged),
            Error::Corrupt(_) => (Code::DataLoss, Reason::GameCorrupt),
        };
        let fields = match &error {
            Error::Invalid(violations) => Some(violations),
            Error::RequestIdReused => {
                Some(&Violations::one("request_id", "already used for a different call"))
            }
            _ => None,
        };
        let mut status = new(code, reason, &error, fields);
        // It stays in this server, where `cause` reads it.
        status.set_source(Arc::new(error));
        status
    }
}

/// The error that ended a call at this server before its answer began.
pub fn cause(response: &Response<Body>) -> Option<&Error> {
    cause_of(response.extensions().get::<Status>()?)
}

pub fn cause_of(status: &Status) -> Option<&Error> {
    std::error::Error::source(status)?.downcast_ref()
}

pub fn reason(status: &Status) -> Reason {
    let named = status.get_details_error_info().map(|info| format!("ERROR_REASON_{}", info.reason));
    named.and_then(|name| Reason::from_str_name(&name)).unwrap_or_default()
}

/// The frame that ends a body with `status`.
pub fn trailers(status: Status) -> Result<Frame<Bytes>, Status> {
    let mut trailers = HeaderMap::new();
    status.add_header(&mut trailers)?;
    Ok(Frame::trailers(trailers))
}
