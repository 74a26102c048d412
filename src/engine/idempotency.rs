//! What tells a retry from a new call.

use prost::Message;
use sha2::{Digest, Sha256};

use crate::common::violations::Violations;

const MAX_REQUEST_ID_BYTES: usize = 128;

/// A `request_id` is a secret, so only its hash is kept.
#[derive(Clone, Copy)]
pub struct IdempotencyKey {
    pub id: [u8; 16],
    pub fingerprint: [u8; 16],
    /// Whether the sender was trusted. It is set for a call that anybody may make and whose answer
    /// has tokens, so that a guest who guesses a back end's id is not given them.
    pub trusted: Option<bool>,
}

impl IdempotencyKey {
    /// `None` if `request_id` is empty. `fields` is the request without its `request_id` and
    /// `game_id`.
    pub fn new(
        request_id: &str,
        rpc: &str,
        fields: &impl Message,
        violations: &mut Violations,
    ) -> Option<Self> {
        let valid = violations.check_bytes("request_id", request_id, MAX_REQUEST_ID_BYTES);
        (valid && !request_id.is_empty()).then(|| Self {
            id: short_hash(&[request_id.as_bytes()]),
            fingerprint: short_hash(&[rpc.as_bytes(), b"\0", &fields.encode_to_vec()]),
            trusted: None,
        })
    }

    /// This key in `user`'s own namespace, where no other caller's `request_id` can collide with
    /// it.
    pub fn of_user(self, user: &str) -> Self {
        Self { id: short_hash(&[b"\xffuser", &self.id, user.as_bytes()]), ..self }
    }

    /// Whether the two calls have the same `request_id`, and are not known to be one guest's and
    /// one trusted caller's.
    pub fn has_id_of(&self, other: &Self) -> bool {
        self.id == other.id
            && self.trusted.zip(other.trusted).is_none_or(|(ours, theirs)| ours == theirs)
    }
}

pub(super) fn short_hash(parts: &[&[u8]]) -> [u8; 16] {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    std::array::from_fn(|i| hash[i])
}
