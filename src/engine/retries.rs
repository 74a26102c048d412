//! A game's memory of request ids, and of the record that each one made.

use prost::Message;
use sha2::{Digest, Sha256};

use super::Error;
use crate::common::violations::Violations;

const MAX_REQUEST_ID_BYTES: usize = 128;

/// Whose recent calls a request counts among.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Requester {
    /// One who creates or joins, and is remembered for good.
    Newcomer,
    Player(i32),
    Host,
}

/// What tells a retry from a new call. A `request_id` is a secret, so only its hash is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct IdempotencyKey {
    pub id: [u8; 16],
    pub fingerprint: [u8; 16],
    pub requester: Requester,
}

impl IdempotencyKey {
    /// `None` if `request_id` is empty. `fields` is the request less its own and its game's id.
    pub fn new(
        request_id: &str,
        rpc: &str,
        fields: &impl Message,
        requester: Requester,
        violations: &mut Violations,
    ) -> Option<Self> {
        let valid = violations.check_bytes("request_id", request_id, MAX_REQUEST_ID_BYTES);
        (valid && !request_id.is_empty()).then(|| Self {
            id: short_hash(&[request_id.as_bytes()]),
            fingerprint: short_hash(&[rpc.as_bytes(), b"\0", &fields.encode_to_vec()]),
            requester,
        })
    }

    /// The same key among one user's own, where no other caller's `request_id` can meet it.
    pub fn of_user(self, user: &str) -> Self {
        Self { id: short_hash(&[b"\xffuser", &self.id, user.as_bytes()]), ..self }
    }
}

fn short_hash(parts: &[&[u8]]) -> [u8; 16] {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    std::array::from_fn(|i| hash[i])
}

/// Oldest first.
#[derive(Default)]
pub struct Retries(pub Vec<(IdempotencyKey, u32)>);

impl Retries {
    /// The record that an earlier attempt with `key` made.
    pub fn find(&self, key: &IdempotencyKey) -> Result<Option<u32>, Error> {
        match self.0.iter().find(|(known, _)| known.id == key.id) {
            None => Ok(None),
            Some((known, number)) if known.fingerprint == key.fingerprint => Ok(Some(*number)),
            Some(_) => Err(Error::RequestIdReused),
        }
    }

    /// Remembers `key`, and forgets all but the `recent` newest of its requester.
    pub fn remember(&mut self, key: IdempotencyKey, number: u32, recent: usize) {
        let same = |(known, _): &(IdempotencyKey, u32)| known.requester == key.requester;
        if key.requester != Requester::Newcomer
            && self.0.iter().filter(|known| same(known)).count() >= recent
            && let Some(oldest) = self.0.iter().position(same)
        {
            self.0.remove(oldest);
        }
        // Doubled, the list of a game for two would stay half empty.
        if self.0.len() == self.0.capacity() {
            self.0.reserve_exact(recent.max(self.0.len() / 4));
        }
        self.0.push((key, number));
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(IdempotencyKey, u32)>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_players_and_a_creator_take_room_for_no_more_than_is_remembered() {
        let key = |n, requester| IdempotencyKey { id: [n; 16], fingerprint: [0; 16], requester };
        let mut retries = Retries(vec![(key(0, Requester::Newcomer), 1)]);
        for n in 1..=100 {
            retries.remember(key(n, Requester::Player((n % 2).into())), n.into(), 8);
        }
        assert_eq!((retries.0.len(), retries.0.capacity()), (17, 17));
    }
}
