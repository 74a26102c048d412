//! The one place where an error becomes a gRPC status.

use std::collections::HashMap;
use std::sync::Arc;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::engine::Error;
use crate::v1::ErrorReason as Reason;

const DOMAIN: &str = "snakepit";
/// A status travels in headers, of which Java's and Python's clients take 8 KB. With the message
/// percent-encoded and the details in base 64, this much of them stays under that.
const MAX_VIOLATION_BYTES: usize = 3_200;

pub fn name(reason: Reason) -> &'static str {
    reason.as_str_name().trim_start_matches("ERROR_REASON_")
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let (code, reason) = match &error {
            Error::Invalid(_) => (Code::InvalidArgument, Reason::InvalidField),
            Error::Unwinnable(_) => (Code::InvalidArgument, Reason::BoardUnwinnable),
            Error::RequestIdReused => (Code::InvalidArgument, Reason::RequestIdReused),
            Error::GameNotFound => (Code::NotFound, Reason::GameNotFound),
            Error::PlayerNotInGame(_) => (Code::NotFound, Reason::PlayerNotInGame),
            Error::WrongStatus(_) => (Code::FailedPrecondition, Reason::WrongStatus),
            Error::GameFull(_) => (Code::FailedPrecondition, Reason::GameFull),
            Error::ClockNotManual => (Code::FailedPrecondition, Reason::ClockNotManual),
            Error::SequenceAhead { .. } => (Code::OutOfRange, Reason::SequenceAhead),
            Error::CredentialsNeeded(_) => (Code::Unauthenticated, Reason::CredentialsNeeded),
            Error::NotAllowed(_) => (Code::PermissionDenied, Reason::NotAllowed),
            Error::LimitReached(_) => (Code::ResourceExhausted, Reason::LimitReached),
            Error::StoreUnavailable | Error::Panicked => {
                (Code::Unavailable, Reason::StoreUnavailable)
            }
            Error::ShuttingDown => (Code::Unavailable, Reason::ShuttingDown),
            Error::OwnerChanged | Error::NotOwner(_) => (Code::Unavailable, Reason::OwnerChanged),
            Error::Corrupt(_) => (Code::DataLoss, Reason::GameCorrupt),
        };
        let mut details = ErrorDetails::with_error_info(name(reason), DOMAIN, HashMap::new());
        match &error {
            Error::Invalid(violations) | Error::Unwinnable(violations) => {
                for violation in violations.within(MAX_VIOLATION_BYTES) {
                    details.add_bad_request_violation(&violation.field, &violation.problem);
                }
            }
            Error::RequestIdReused => {
                details
                    .add_bad_request_violation("request_id", "already used for a different call");
            }
            _ => {}
        }
        let mut status = Self::with_error_details(code, error.to_string(), details);
        // It stays in this server, where forwarding reads the owner from it.
        status.set_source(Arc::new(error));
        status
    }
}
