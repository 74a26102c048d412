//! Counts a large request's lists before it is decoded. Two bytes on the wire can decode to
//! sixty in memory, so 4 MiB of empty players would otherwise take hundreds of megabytes.

use prost::encoding::{DecodeContext, WireType, decode_key, decode_varint, skip_field};

use crate::common::violations::Violations;
use crate::contract::fields::Field;

/// A repeated field or a map.
#[derive(Debug)]
pub struct ListLimit {
    field: Field,
    max: usize,
}

impl ListLimit {
    pub const fn new(field: Field, max: usize) -> Self {
        Self { field, max }
    }
}

pub fn check(message: &[u8], lists: &[ListLimit]) -> Result<(), Violations> {
    let mut counts = vec![0; lists.len()];
    count(message, &mut Vec::new(), lists, &mut counts)
}

/// The same for the message in that `field` of `outer`. A decoder merges all that have its number.
pub fn check_field(mut outer: &[u8], field: u32, lists: &[ListLimit]) -> Result<(), Violations> {
    let mut counts = vec![0; lists.len()];
    while let Some((number, payload)) = next_field(&mut outer) {
        if let Some(part) = payload.filter(|_| number == field) {
            count(part, &mut Vec::new(), lists, &mut counts)?;
        }
    }
    Ok(())
}

/// Stops quietly at the first malformed byte, as the decoder will.
fn count(
    mut message: &[u8],
    path: &mut Vec<u32>,
    lists: &[ListLimit],
    counts: &mut [usize],
) -> Result<(), Violations> {
    while let Some((number, payload)) = next_field(&mut message) {
        path.push(number);
        if let Some((list, count)) =
            lists.iter().zip(&mut *counts).find(|(list, _)| list.field.path == path)
        {
            let numbers = payload
                .filter(|_| list.field.packed)
                .map(|bytes| bytes.iter().filter(|&&byte| byte < 0x80).count());
            *count += numbers.unwrap_or(1);
            if *count > list.max {
                return Err(Violations::one(
                    list.field.name,
                    format_args!("too many; use at most {}", list.max),
                ));
            }
        } else if let Some(inner) =
            payload.filter(|_| lists.iter().any(|list| list.field.path.starts_with(path)))
        {
            count(inner, path, lists, counts)?;
        }
        path.pop();
    }
    Ok(())
}

/// A field's number, and its bytes if it has a length.
pub fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, Option<&'a [u8]>)> {
    if message.is_empty() {
        return None;
    }
    let (number, wire_type) = decode_key(message).ok()?;
    if wire_type != WireType::LengthDelimited {
        return skip_field(wire_type, number, message, DecodeContext::default())
            .ok()
            .map(|()| (number, None));
    }
    let length = usize::try_from(decode_varint(message).ok()?).ok()?;
    Some((number, Some(message.split_off(..length)?)))
}
