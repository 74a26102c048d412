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

use crate::common::violations::{FieldViolation, Violations};
use crate::engine::Error;
use crate::v1::{CallError, ErrorReason as Reason};

const DOMAIN: &str = "snakepit";
/// A status travels in headers, of which nginx takes 4 KB. This leaves some for the other headers.
const MAX_HEADER_BYTES: usize = 3_300;
/// So that a message fits in that beside one violation, even if all of it must be percent-encoded.
const MAX_TEXT_BYTES: usize = 400;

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
    let build = |message: &str, listed: &[FieldViolation]| {
        let mut details = ErrorDetails::with_error_info(name(reason), DOMAIN, metadata.clone());
        for FieldViolation { field, problem } in listed {
            details.add_bad_request_violation(clipped(field), clipped(problem));
        }
        Status::with_error_details(code, message, details)
    };
    let (message, mut listed) = (message.to_string(), fields.map_or(&[][..], Violations::listed));
    let mut status = build(&message, listed);
    if fits(&status) {
        return status;
    }
    // The message only repeats the details, so it gives way first.
    let message = fields.map_or(message, |fields| fields.line(0));
    loop {
        status = build(clipped(&message), listed);
        match listed {
            [fewer @ .., _] if !fewer.is_empty() && !fits(&status) => listed = fewer,
            _ => return status,
        }
    }
}

/// As much of `text` as a status can carry.
pub fn clipped(text: &str) -> &str {
    text.split_at(text.floor_char_boundary(MAX_TEXT_BYTES)).0
}

/// The details hold the message too, and go in base 64. Its own header is percent-encoded.
fn fits(status: &Status) -> bool {
    let width = |byte: u8| if byte.is_ascii_alphanumeric() { 1 } else { 3 };
    let message: usize = status.message().bytes().map(width).sum();
    message + status.details().len().div_ceil(3) * 4 <= MAX_HEADER_BYTES
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::Invalid(_) => (Code::InvalidArgument, Reason::InvalidField),
            Error::RequestIdReused => (Code::InvalidArgument, Reason::RequestIdReused),
            Error::GameNotFound => (Code::NotFound, Reason::GameNotFound),
            Error::CredentialsNeeded(_) => (Code::Unauthenticated, Reason::CredentialsNeeded),
            Error::NotAllowed(_) => (Code::PermissionDenied, Reason::NotAllowed),
            Error::UserBanned(_) => (Code::PermissionDenied, Reason::UserBanned),
            Error::LimitReached(_) => (Code::ResourceExhausted, Reason::LimitReached),
            Error::StoreUnavailable | Error::LostRace => {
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
        let mut metadata = HashMap::new();
        if let Error::UserBanned(user) = &error {
            metadata.insert("user_id".into(), user.to_string());
        }
        let mut status = with_metadata(code, reason, &error, fields, metadata);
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
    call_error(status).reason()
}

/// The status as a multiplexed stream carries it.
pub fn call_error(status: &Status) -> CallError {
    let (reason, metadata) =
        status.get_details_error_info().map(|it| (it.reason, it.metadata)).unwrap_or_default();
    let reason = Reason::from_str_name(&format!("ERROR_REASON_{reason}"));
    CallError {
        code: status.code().into(),
        reason: reason.unwrap_or_default().into(),
        message: status.message().into(),
        metadata: metadata.into_iter().collect(),
    }
}

/// How the call ended, if these headers or trailers end it.
pub fn code_in(headers: &HeaderMap) -> Option<Code> {
    headers.get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()))
}

/// The frame that ends a body with `status`.
pub fn trailers(status: Status) -> Result<Frame<Bytes>, Status> {
    let mut trailers = HeaderMap::new();
    status.add_header(&mut trailers)?;
    Ok(Frame::trailers(trailers))
}
