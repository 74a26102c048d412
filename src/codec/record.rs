//! The envelope around a stored fact: what watchers must not see, and a checksum.

use prost::Message;
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::stored;
use crate::rules::draws::Seed;
use crate::rules::violations::{Corrupt, Violations};

const MAX_REQUEST_ID_BYTES: usize = 128;

/// What only the server knows of a game.
#[derive(Clone)]
pub struct Secrets {
    pub seed: Seed,
    /// Set if the game requires tokens.
    pub token_key: Option<[u8; 32]>,
    pub created_by_guest: bool,
}

/// Whose recent calls a request counts among.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// One who creates or joins, and is remembered for good.
    Newcomer,
    Player(i32),
    Host,
}

/// A call that has a `request_id`. The id is a secret, so only its hash is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Request {
    pub id: [u8; 16],
    pub fingerprint: [u8; 16],
    pub caller: Caller,
}

impl Request {
    /// `None` if `request_id` is empty. `fields` is the request less its own and its game's id.
    pub fn new(
        request_id: &str,
        call: &str,
        fields: &impl Message,
        caller: Caller,
        violations: &mut Violations,
    ) -> Option<Self> {
        (violations.check_bytes("request_id", request_id, MAX_REQUEST_ID_BYTES)
            && !request_id.is_empty())
        .then(|| Self {
            id: short_hash(&[request_id.as_bytes()]),
            fingerprint: short_hash(&[call.as_bytes(), b"\0", &fields.encode_to_vec()]),
            caller,
        })
    }
}

fn short_hash(parts: &[&[u8]]) -> [u8; 16] {
    let hash = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    std::array::from_fn(|i| hash[i])
}

pub struct Record {
    pub fact: Vec<u8>,
    pub request: Option<Request>,
    /// In record 1 alone.
    pub secrets: Option<Secrets>,
}

pub struct Checkpoint {
    pub state: Vec<u8>,
    pub secrets: Secrets,
    /// Oldest first, each with the record that it made.
    pub requests: Vec<(Request, u32)>,
}

/// Where some bytes belong. The checksum covers it, so bytes in the wrong place count as damaged.
#[derive(Debug, Clone, Copy)]
pub struct Place {
    pub game: Uuid,
    pub number: u32,
}

impl Place {
    pub fn summary_of(game: Uuid) -> Self {
        Self { game, number: 0 }
    }

    /// The encoded message, then its CRC-32.
    pub fn seal(self, message: &impl Message) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(message.encoded_len() + 4);
        message.encode_raw(&mut bytes);
        let checksum = self.checksum(&bytes);
        bytes.extend(checksum);
        bytes
    }

    pub fn unseal<M: Message + Default>(self, bytes: &[u8]) -> Result<M, Corrupt> {
        let intact =
            bytes.split_last_chunk().filter(|(body, checksum)| self.checksum(body) == **checksum);
        decode(intact.ok_or(Corrupt("a checksum does not match"))?.0)
    }

    fn checksum(self, body: &[u8]) -> [u8; 4] {
        let mut crc = crc32fast::Hasher::new();
        crc.update(self.game.as_bytes());
        crc.update(&self.number.to_le_bytes());
        crc.update(body);
        crc.finalize().to_le_bytes()
    }
}

pub fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Corrupt> {
    M::decode(bytes).map_err(|_| Corrupt("a record is not the message that it should be"))
}

impl Record {
    pub fn seal(self, place: Place) -> Vec<u8> {
        place.seal(&stored::Record {
            fact: self.fact,
            request: self.request.map(Into::into),
            secrets: self.secrets.map(Into::into),
        })
    }

    pub fn unseal(place: Place, bytes: &[u8]) -> Result<Self, Corrupt> {
        let stored::Record { fact, request, secrets } = place.unseal(bytes)?;
        Ok(Self {
            fact,
            request: request.map(TryInto::try_into).transpose()?,
            secrets: secrets.map(TryInto::try_into).transpose()?,
        })
    }
}

impl Checkpoint {
    pub fn seal(self, place: Place) -> Vec<u8> {
        let remembered = |(request, number): (Request, u32)| stored::RememberedRequest {
            request: Some(request.into()),
            number,
        };
        place.seal(&stored::Checkpoint {
            state: self.state,
            secrets: Some(self.secrets.into()),
            requests: self.requests.into_iter().map(remembered).collect(),
        })
    }

    pub fn unseal(place: Place, bytes: &[u8]) -> Result<Self, Corrupt> {
        let stored::Checkpoint { state, secrets, requests } = place.unseal(bytes)?;
        let remembered = |entry: stored::RememberedRequest| {
            Ok((entry.request.unwrap_or_default().try_into()?, entry.number))
        };
        Ok(Self {
            state,
            secrets: secrets.ok_or(Corrupt("a checkpoint has no secrets"))?.try_into()?,
            requests: requests.into_iter().map(remembered).collect::<Result<_, Corrupt>>()?,
        })
    }
}

impl From<Request> for stored::Request {
    fn from(request: Request) -> Self {
        let caller = match request.caller {
            Caller::Newcomer => None,
            Caller::Player(id) => Some(stored::request::Caller::PlayerId(id)),
            Caller::Host => Some(stored::request::Caller::Host(true)),
        };
        Self { id: request.id.into(), fingerprint: request.fingerprint.into(), caller }
    }
}

impl TryFrom<stored::Request> for Request {
    type Error = Corrupt;

    fn try_from(request: stored::Request) -> Result<Self, Corrupt> {
        let caller = match request.caller {
            None => Caller::Newcomer,
            Some(stored::request::Caller::PlayerId(id)) => Caller::Player(id),
            Some(stored::request::Caller::Host(_)) => Caller::Host,
        };
        Ok(Self { id: fixed(request.id)?, fingerprint: fixed(request.fingerprint)?, caller })
    }
}

impl From<Secrets> for stored::Secrets {
    fn from(secrets: Secrets) -> Self {
        Self {
            seed: secrets.seed.reveal().into(),
            seed_chosen_by_creator: secrets.seed.chosen_by_creator(),
            token_key: secrets.token_key.map(Vec::from).unwrap_or_default(),
            created_by_guest: secrets.created_by_guest,
        }
    }
}

impl TryFrom<stored::Secrets> for Secrets {
    type Error = Corrupt;

    fn try_from(secrets: stored::Secrets) -> Result<Self, Corrupt> {
        Ok(Self {
            seed: Seed::new(secrets.seed, secrets.seed_chosen_by_creator),
            token_key: Some(secrets.token_key)
                .filter(|key| !key.is_empty())
                .map(fixed)
                .transpose()?,
            created_by_guest: secrets.created_by_guest,
        })
    }
}

fn fixed<const N: usize>(bytes: Vec<u8>) -> Result<[u8; N], Corrupt> {
    bytes.try_into().map_err(|_| Corrupt("a hash or key has the wrong length"))
}
