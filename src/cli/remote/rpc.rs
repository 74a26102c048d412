//! What the contract says of each method, found by the type of its request.

use bytes::Bytes;
use prost::Message;

use crate::cli::failure::{Failure, Result};
use crate::v1;

/// The request of a method. `build.rs` implements this from the contract's descriptors.
pub trait Rpc: Message {
    type Response: Message + Default;
    const PATH: &str;
    /// Whether the method has an `idempotency_level`.
    const IDEMPOTENT: bool;

    fn request_id(&mut self) -> Option<&mut String> {
        None
    }

    fn decode_response(bytes: Bytes) -> Result<Self::Response> {
        Message::decode(bytes)
            .map_err(|error| Failure::new(format_args!("the server's answer is damaged: {error}")))
    }
}

include!(concat!(env!("OUT_DIR"), "/rpcs.rs"));

/// A request as every attempt sends it. It is not generic, so the sending code is compiled once.
#[derive(Clone)]
pub struct EncodedRequest {
    pub path: &'static str,
    pub message: Bytes,
    pub repeatable: bool,
}

impl EncodedRequest {
    /// Fills an empty `request_id` with a random one.
    pub fn new<R: Rpc>(request: &mut R) -> Self {
        let has_id = request.request_id().map(fill).is_some();
        let message = request.encode_to_vec().into();
        Self { path: R::PATH, message, repeatable: R::IDEMPOTENT || has_id }
    }
}

fn fill(request_id: &mut String) {
    if request_id.is_empty() {
        *request_id = uuid::Uuid::new_v4().to_string();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_is_repeatable_by_its_level_or_by_its_id() {
        const { assert!(!v1::HoldDiceRequest::IDEMPOTENT) };
        assert!(EncodedRequest::new(&mut v1::HoldDiceRequest::default()).repeatable);
        assert!(EncodedRequest::new(&mut v1::EndSnakeGameRequest::default()).repeatable);
        assert!(!EncodedRequest::new(&mut v1::MultiplexRequest::default()).repeatable);
    }

    #[test]
    fn an_empty_id_is_filled_anew_each_time_and_a_given_one_is_kept() {
        let sent = |request_id: &str| {
            let mut press =
                v1::HoldDiceRequest { request_id: request_id.into(), ..Default::default() };
            v1::HoldDiceRequest::decode(EncodedRequest::new(&mut press).message).unwrap().request_id
        };
        assert_ne!(sent(""), sent(""));
        assert_eq!(sent("mine"), "mine");
    }
}
