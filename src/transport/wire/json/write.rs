//! Protobuf to JSON, for messages as prost writes them: with the values of each field together.

use std::fmt::Display;
use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Buf;
use prost::Message;
use prost::encoding::{WireType, decode_key, decode_varint};

use super::schema::{Field, Kind, Schema};

/// Appends the message to `json`, without any field that a later version added. `None` if it is
/// malformed.
pub fn write(Schema(fields): &Schema, mut message: &[u8], json: &mut Vec<u8>) -> Option<()> {
    json.push(b'{');
    let mut last: Option<&Field> = None;
    while !message.is_empty() {
        let (number, value) = next_field(&mut message)?;
        let Some(field) = fields.iter().find(|field| field.number == number) else { continue };
        match last.replace(field) {
            Some(last) if last.number == number => json.push(b','),
            Some(last) => {
                json.extend_from_slice(brackets(last).1);
                json.push(b',');
                open(field, json);
            }
            None => open(field, json),
        }
        match (value, wire_type(&field.kind)) {
            (Value::Bytes(_), WireType::LengthDelimited) | (Value::Number(_), _) => {
                single(&field.kind, value, json)?;
            }
            (Value::Bytes(mut packed), wire_type) => {
                while !packed.is_empty() {
                    single(&field.kind, next_value(wire_type, &mut packed)?, json)?;
                    json.extend((!packed.is_empty()).then_some(b','));
                }
            }
        }
    }
    json.extend_from_slice(last.map_or(b"", |last| brackets(last).1));
    json.push(b'}');
    Some(())
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Number(u64),
    Bytes(&'a [u8]),
}

fn next_field<'a>(message: &mut &'a [u8]) -> Option<(u32, Value<'a>)> {
    let (number, wire_type) = decode_key(message).ok()?;
    Some((number, next_value(wire_type, message)?))
}

fn next_value<'a>(wire_type: WireType, bytes: &mut &'a [u8]) -> Option<Value<'a>> {
    match wire_type {
        WireType::Varint => decode_varint(bytes).ok().map(Value::Number),
        WireType::SixtyFourBit => bytes.try_get_u64_le().ok().map(Value::Number),
        WireType::ThirtyTwoBit => bytes.try_get_u32_le().ok().map(|it| Value::Number(it.into())),
        WireType::LengthDelimited => {
            let length = usize::try_from(decode_varint(bytes).ok()?).ok()?;
            bytes.split_off(..length).map(Value::Bytes)
        }
        WireType::StartGroup | WireType::EndGroup => None,
    }
}

fn wire_type(kind: &Kind) -> WireType {
    match kind {
        Kind::Bool | Kind::Int32 | Kind::Int64 | Kind::Uint32 | Kind::Uint64 | Kind::Enum(_) => {
            WireType::Varint
        }
        Kind::Double => WireType::SixtyFourBit,
        _ => WireType::LengthDelimited,
    }
}

fn brackets(field: &Field) -> (&'static [u8], &'static [u8]) {
    match field.kind {
        Kind::Map(_) => (b"{", b"}"),
        _ if field.is_list => (b"[", b"]"),
        _ => (b"", b""),
    }
}

fn open(field: &Field, json: &mut Vec<u8>) {
    for part in [b"\"", field.json_name.as_bytes(), b"\":", brackets(field).0] {
        json.extend_from_slice(part);
    }
}

fn single(kind: &Kind, value: Value, json: &mut Vec<u8>) -> Option<()> {
    match (kind, value) {
        (Kind::Bool, Value::Number(number)) => serde_json::to_writer(json, &(number != 0)).ok(),
        (Kind::Int32 | Kind::Uint32, Value::Number(number)) => {
            serde_json::to_writer(json, &number.cast_signed()).ok()
        }
        (Kind::Int64, Value::Number(number)) => quoted(&number.cast_signed(), json),
        (Kind::Uint64, Value::Number(number)) => quoted(&number, json),
        (Kind::Double, Value::Number(bits)) => match f64::from_bits(bits) {
            f64::INFINITY => quoted(&"Infinity", json),
            f64::NEG_INFINITY => quoted(&"-Infinity", json),
            number if number.is_nan() => quoted(&"NaN", json),
            number => serde_json::to_writer(json, &number).ok(),
        },
        (Kind::Enum(choices), Value::Number(number)) => {
            match choices.iter().find(|(known, _)| i64::from(*known) == number.cast_signed()) {
                Some((_, name)) => serde_json::to_writer(json, name).ok(),
                None => single(&Kind::Int32, value, json),
            }
        }
        (Kind::String, Value::Bytes(text)) => {
            serde_json::to_writer(json, str::from_utf8(text).ok()?).ok()
        }
        (Kind::Bytes, Value::Bytes(bytes)) => quoted(&STANDARD.encode(bytes), json),
        (Kind::Duration, Value::Bytes(bytes)) => {
            quoted(&prost_types::Duration::decode(bytes).ok()?, json)
        }
        (Kind::Timestamp, Value::Bytes(bytes)) => {
            quoted(&prost_types::Timestamp::decode(bytes).ok()?, json)
        }
        (Kind::Message(schema), Value::Bytes(bytes)) => write(schema, bytes, json),
        (Kind::Map(fields), Value::Bytes(bytes)) => entry(fields, bytes, json),
        _ => None,
    }
}

/// For text in which nothing needs escaping.
fn quoted(text: &dyn Display, json: &mut Vec<u8>) -> Option<()> {
    write!(json, "\"{text}\"").ok()
}

fn entry([key, value]: &[Field; 2], entry: &[u8], json: &mut Vec<u8>) -> Option<()> {
    let is_bare = matches!(key.kind, Kind::Bool | Kind::Int32 | Kind::Uint32);
    json.extend(is_bare.then_some(b'"'));
    single(&key.kind, value_or_default(key, entry), json)?;
    json.extend(is_bare.then_some(b'"'));
    json.push(b':');
    single(&value.kind, value_or_default(value, entry), json)
}

/// The key of a map's entry, spelled one way however its JSON spelled it.
pub fn key_of(key: &Field, entry: &[u8]) -> String {
    match value_or_default(key, entry) {
        Value::Number(number) => number.cast_signed().to_string(),
        Value::Bytes(text) => String::from_utf8_lossy(text).into_owned(),
    }
}

fn value_or_default<'a>(field: &Field, mut message: &'a [u8]) -> Value<'a> {
    while !message.is_empty()
        && let Some((number, value)) = next_field(&mut message)
    {
        if number == field.number {
            return value;
        }
    }
    match wire_type(&field.kind) {
        WireType::LengthDelimited => Value::Bytes(&[]),
        _ => Value::Number(0),
    }
}
