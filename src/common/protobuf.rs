//! Small values to and from protobuf: times, durations, enums and the proof of randomness.

use std::fmt::Display;
use std::time::Duration;

use prost::encoding::{WireType, encode_key, encode_varint, key_len};

use super::corrupt::Corrupt;
use super::draws::Seed;
use super::time::Time;
use super::violations::Violations;
use crate::v1;

const MICROS_PER_SECOND: i64 = 1_000_000;

/// Starts a field that holds `length` bytes, for a message that is already encoded.
pub fn begin_field(number: u32, length: usize, bytes: &mut Vec<u8>) {
    encode_key(number, WireType::LengthDelimited, bytes);
    encode_varint(length as u64, bytes);
}

/// The size of such a field, with its key and its length.
pub fn field_bytes(number: u32, length: usize) -> usize {
    key_len(number) + prost::length_delimiter_len(length) + length
}

pub fn timestamp(time: Time) -> prost_types::Timestamp {
    let nanos = time.0.rem_euclid(MICROS_PER_SECOND) * 1_000;
    prost_types::Timestamp {
        seconds: time.0.div_euclid(MICROS_PER_SECOND),
        nanos: nanos.try_into().unwrap_or(0),
    }
}

pub fn time(stamp: prost_types::Timestamp) -> Time {
    Time(
        stamp
            .seconds
            .saturating_mul(MICROS_PER_SECOND)
            .saturating_add((stamp.nanos / 1_000).into()),
    )
}

pub fn stored_time(stamp: Option<prost_types::Timestamp>) -> Result<Time, Corrupt> {
    stamp.map(time).ok_or(Corrupt("a time is missing"))
}

pub fn duration(duration: Duration) -> prost_types::Duration {
    prost_types::Duration {
        seconds: duration.as_secs().try_into().unwrap_or(i64::MAX),
        nanos: duration.subsec_nanos().try_into().unwrap_or(0),
    }
}

pub fn duration_field(
    field: impl Display,
    given: Option<prost_types::Duration>,
    violations: &mut Violations,
) -> Option<Duration> {
    let given = given?;
    match (u64::try_from(given.seconds), u32::try_from(given.nanos)) {
        (Ok(seconds), Ok(nanos @ ..1_000_000_000)) => return Some(Duration::new(seconds, nanos)),
        (Ok(_), Ok(nanos)) => violations.add(
            field,
            format_args!("{nanos} nanos is a second or more; put whole seconds in seconds"),
        ),
        _ => violations.add(field, "is negative; use a positive duration"),
    }
    None
}

/// The value of an enum field. A number that this version does not know is a violation, not the
/// default.
pub fn enum_field<E: TryFrom<i32> + Default>(
    field: impl Display,
    number: i32,
    violations: &mut Violations,
) -> E {
    E::try_from(number).unwrap_or_else(|_| {
        violations.add(
            field,
            format_args!("{number} is not one of its values; use a name from the contract"),
        );
        E::default()
    })
}

pub fn randomness(seed: &Seed, over: bool) -> v1::Randomness {
    v1::Randomness {
        commitment: seed.commitment(),
        seed: if over { seed.reveal().into() } else { String::new() },
        chosen_by_creator: seed.chosen_by_creator(),
    }
}

/// A count that the rules keep small, as the contract's `int32`.
pub fn count(count: usize) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}
