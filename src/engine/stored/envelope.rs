//! The envelope around a stored fact: what watchers must not see, and a checksum.

use prost::Message;

use crate::common::budget::{Account, GuestId};
use crate::common::corrupt::Corrupt;
use crate::common::draws::Seed;
use crate::common::ids::GameId;
use crate::common::time::Time;
use crate::engine::idempotency::IdempotencyKey;
use crate::engine::secrets::Secrets;
use crate::store::{Name, Record};

/// The stored form, generated from `envelope.proto`.
#[allow(clippy::all, clippy::pedantic)]
pub mod stored {
    include!(concat!(env!("OUT_DIR"), "/stored/snakepit.stored.envelope.rs"));
}

pub const MISSING: Corrupt = Corrupt("a record is missing");
pub const NO_SECRETS: Corrupt = Corrupt("the first record has no secrets");

#[derive(Default)]
pub struct Envelope {
    pub fact: Vec<u8>,
    pub key: Option<IdempotencyKey>,
    /// Set in record 1 alone.
    pub secrets: Option<Secrets>,
    /// In a guest's game in which only bots move: when somebody last looked at it.
    pub attended: Option<Time>,
    pub hints: Option<stored::HintBlock>,
}

pub struct Checkpoint {
    pub state: Vec<u8>,
    pub secrets: Secrets,
}

/// Where some bytes belong. The checksum covers it, so bytes in the wrong place count as damaged.
#[derive(Debug, Clone, Copy)]
pub struct Location {
    pub game: GameId,
    pub number: u32,
}

impl Location {
    pub fn summary_of(game: GameId) -> Self {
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
        crc.update(self.game.0.as_bytes());
        crc.update(&self.number.to_le_bytes());
        crc.update(body);
        crc.finalize().to_le_bytes()
    }
}

pub(in crate::engine) fn log_damage(game: GameId, cause: &Corrupt) {
    tracing::error!(%game, %cause, "a record cannot be read");
}

pub fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Corrupt> {
    M::decode(bytes).map_err(|_| Corrupt("a record is not the message that it should be"))
}

impl Envelope {
    pub fn seal(self, location: Location) -> Vec<u8> {
        location.seal(&stored::Envelope {
            fact: self.fact,
            key: self.key.map(Into::into),
            secrets: self.secrets.map(Into::into),
            attended: self.attended.map(|time| time.0),
            hints: self.hints,
        })
    }

    /// Opens what should be the record at `location`.
    pub fn unseal(location: Location, record: &Record) -> Result<Self, Corrupt> {
        if record.number != location.number {
            return Err(MISSING);
        }
        let stored::Envelope { fact, key, secrets, attended, hints } =
            location.unseal(&record.body)?;
        Ok(Self {
            fact,
            key: key.map(TryInto::try_into).transpose()?,
            secrets: secrets.map(TryInto::try_into).transpose()?,
            attended: attended.map(Time),
            hints,
        })
    }
}

impl Checkpoint {
    pub fn seal(self, location: Location) -> Vec<u8> {
        let (state, secrets) = (self.state, Some(self.secrets.into()));
        location.seal(&stored::Checkpoint { state, secrets, old_secrets: None })
    }

    pub fn unseal(location: Location, bytes: &[u8]) -> Result<Self, Corrupt> {
        let stored::Checkpoint { state, secrets, old_secrets } = location.unseal(bytes)?;
        let secrets = secrets.or(old_secrets).ok_or(Corrupt("a checkpoint has no secrets"))?;
        Ok(Self { state, secrets: secrets.try_into()? })
    }
}

impl From<IdempotencyKey> for stored::IdempotencyKey {
    fn from(IdempotencyKey { id, fingerprint, trusted }: IdempotencyKey) -> Self {
        Self { id: id.into(), fingerprint: fingerprint.into(), trusted }
    }
}

impl TryFrom<stored::IdempotencyKey> for IdempotencyKey {
    type Error = Corrupt;

    fn try_from(key: stored::IdempotencyKey) -> Result<Self, Corrupt> {
        Ok(Self { id: fixed(key.id)?, fingerprint: fixed(key.fingerprint)?, trusted: key.trusted })
    }
}

impl From<Secrets> for stored::Secrets {
    fn from(secrets: Secrets) -> Self {
        let guest = if let Account::Guest(guest) = secrets.creator { Some(guest.0) } else { None };
        Self {
            seed: secrets.seed.reveal().into(),
            seed_chosen_by_creator: secrets.seed.chosen_by_creator(),
            token_key: secrets.token_key.map(Vec::from).unwrap_or_default(),
            created_by_guest: guest.is_some(),
            guest,
            host: secrets.host,
            members_only: secrets.members_only,
            pool: secrets.pool.map(|pool| pool.0.into()),
            host_key: secrets.host_key.map(Vec::from),
            table: secrets.table.map(|table| table.0.into()),
            forgotten: secrets.forgotten,
        }
    }
}

impl TryFrom<stored::Secrets> for Secrets {
    type Error = Corrupt;

    fn try_from(secrets: stored::Secrets) -> Result<Self, Corrupt> {
        let of_its_own = secrets.token_key.first_chunk().copied().map(u64::from_le_bytes);
        let guest = GuestId(secrets.guest.or(of_its_own).unwrap_or_default());
        Ok(Self {
            seed: Seed::new(secrets.seed, secrets.seed_chosen_by_creator),
            token_key: Some(secrets.token_key)
                .filter(|key| !key.is_empty())
                .map(fixed)
                .transpose()?,
            creator: if secrets.created_by_guest {
                Account::Guest(guest)
            } else {
                Account::Trusted
            },
            host: secrets.host,
            members_only: secrets.members_only,
            pool: secrets.pool.map(fixed).transpose()?.map(Name),
            host_key: secrets.host_key.map(fixed).transpose()?,
            table: secrets.table.map(fixed).transpose()?.map(Name),
            forgotten: secrets.forgotten,
        })
    }
}

pub(in crate::engine) fn fixed<const N: usize>(bytes: Vec<u8>) -> Result<[u8; N], Corrupt> {
    bytes.try_into().map_err(|_| Corrupt("a hash or key has the wrong length"))
}
