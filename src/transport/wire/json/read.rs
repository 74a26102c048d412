//! JSON to protobuf. An error names the field, and never quotes a value, which may be a secret.

use std::collections::HashSet;
use std::fmt::{self, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use prost::encoding;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::schema::{Field, Kind, Schema};
use crate::common::protobuf::begin_field;
use crate::common::violations::Violations;

/// No request may have a map this long, so its later keys need not be remembered.
const MAX_REMEMBERED_KEYS: usize = 16_384;
const MAX_SHOWN_CODE_POINTS: usize = 64;

/// Appends the message to `bytes`, and gives up on a list or a map that takes them past `max`.
pub fn read(
    schema: &Schema,
    json: &[u8],
    bytes: &mut Vec<u8>,
    max: usize,
) -> Result<(), Violations> {
    let mut output = Output { bytes, max, path: String::new() };
    let mut parser = serde_json::Deserializer::from_slice(json);
    let read = Reader(Expected::Request(schema), &mut output).deserialize(&mut parser);
    read.and_then(|()| parser.end()).map_err(|error| {
        let field = output.path.strip_prefix('.').unwrap_or("request");
        Violations::one(
            field,
            format!("{}{error}", if error.is_data() { "" } else { "not JSON: " }),
        )
    })
}

struct Output<'a> {
    bytes: &'a mut Vec<u8>,
    max: usize,
    /// Leads to the value that is being read. An error leaves it there.
    path: String,
}

#[derive(Clone, Copy)]
enum Expected<'a> {
    Request(&'a Schema),
    /// All of a field, which may be a list or null.
    Field(&'a Field),
    /// One value of a list or a map.
    Item(&'a Field),
}

#[derive(Clone, Copy)]
enum Scalar<'a> {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(&'a str),
}

struct Reader<'a, 'b>(Expected<'a>, &'a mut Output<'b>);

impl Reader<'_, '_> {
    fn mismatch<E: Error>(&self) -> E {
        E::custom(format_args!("expected {}", self.0))
    }

    fn scalar<E: Error>(self, scalar: Scalar) -> Result<(), E> {
        let written = self.0.single().and_then(|field| encode(field, scalar, self.1.bytes));
        written.ok_or_else(|| self.mismatch())
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0)
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        if matches!(self.0, Expected::Field(_)) { Ok(()) } else { Err(self.mismatch()) }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(Scalar::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.scalar(Scalar::Integer(value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.scalar(Scalar::Integer(value.into()))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.scalar(Scalar::Float(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.scalar(Scalar::Text(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<(), A::Error> {
        match self.0 {
            Expected::Field(field) if field.is_list => self.1.list(field, items),
            _ => Err(self.mismatch()),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<(), A::Error> {
        match (self.0, self.0.single()) {
            (Expected::Request(schema), _) => self.1.message(schema, entries),
            (_, Some(Field { number, kind: Kind::Message(schema), .. })) => {
                let start = self.1.bytes.len();
                self.1.message(schema, entries).map(|()| self.1.enclose(*number, start))
            }
            (_, Some(Field { number, kind: Kind::Map(entry), .. })) => {
                self.1.map(*number, entry, entries)
            }
            _ => Err(self.mismatch()),
        }
    }
}

impl Output<'_> {
    fn message<'de, A: MapAccess<'de>>(
        &mut self,
        Schema(fields): &Schema,
        mut entries: A,
    ) -> Result<(), A::Error> {
        // Each with whether it was set, as null sets nothing.
        let (outer, mut given) = (self.path.len(), Vec::<(&Field, bool)>::new());
        while let Some(key) = entries.next_key::<String>()? {
            self.path.push('.');
            let Some(field) = fields.iter().find(|it| it.json_name == key || it.name == key) else {
                self.path.push_str(&shown(&key));
                let names = Vec::from_iter(fields.iter().map(|field| field.name.as_str()));
                return Err(Error::custom(format!("no such field among {}", names.join(", "))));
            };
            self.path.push_str(&field.name);
            if given.iter().any(|(other, _)| other.number == field.number) {
                return Err(Error::custom("given twice"));
            }
            let before = self.bytes.len();
            entries.next_value_seed(Reader(Expected::Field(field), self))?;
            let is_set = self.bytes.len() > before;
            let rival = given.iter().find(|(other, set)| *set && other.oneof == field.oneof);
            if let Some((rival, _)) = rival.filter(|_| is_set && field.oneof.is_some()) {
                return Err(Error::custom(format!("cannot be given with {}", rival.name)));
            }
            given.push((field, is_set));
            self.path.truncate(outer);
        }
        Ok(())
    }

    fn list<'de, A: SeqAccess<'de>>(
        &mut self,
        field: &Field,
        mut items: A,
    ) -> Result<(), A::Error> {
        let outer = self.path.len();
        for index in 0_usize.. {
            self.check_size()?;
            write!(self.path, "[{index}]").ok();
            let item = items.next_element_seed(Reader(Expected::Item(field), self))?;
            self.path.truncate(outer);
            if item.is_none() {
                break;
            }
        }
        Ok(())
    }

    fn map<'de, A: MapAccess<'de>>(
        &mut self,
        number: u32,
        [key_field, value_field]: &[Field; 2],
        mut entries: A,
    ) -> Result<(), A::Error> {
        let (outer, mut keys) = (self.path.len(), HashSet::new());
        while let Some(key) = entries.next_key::<String>()? {
            self.check_size()?;
            write!(self.path, "[{}]", shown(&key)).ok();
            let start = self.bytes.len();
            encode(key_field, Scalar::Text(&key), self.bytes).ok_or_else(|| {
                Error::custom(format_args!("expected as its key {}", Expected::Item(key_field)))
            })?;
            if keys.len() < MAX_REMEMBERED_KEYS && !keys.insert(key) {
                return Err(Error::custom("given twice"));
            }
            entries.next_value_seed(Reader(Expected::Item(value_field), self))?;
            self.enclose(number, start);
            self.path.truncate(outer);
        }
        Ok(())
    }

    /// Makes the bytes from `start` on the value of the field `number`.
    fn enclose(&mut self, number: u32, start: usize) {
        let length = self.bytes.len() - start;
        begin_field(number, length, self.bytes);
        self.bytes[start..].rotate_left(length);
    }

    fn check_size<E: Error>(&self) -> Result<(), E> {
        if self.bytes.len() > self.max { Err(E::custom("far too long")) } else { Ok(()) }
    }
}

/// `None` if the field cannot hold this value.
fn encode(field: &Field, scalar: Scalar, bytes: &mut Vec<u8>) -> Option<()> {
    let number = field.number;
    match (&field.kind, scalar) {
        (Kind::Bool, Scalar::Bool(value)) => encoding::bool::encode(number, &value, bytes),
        (Kind::Enum(choices), Scalar::Text(name)) => {
            let (value, _) = choices.iter().find(|(_, known)| known == name)?;
            encoding::int32::encode(number, value, bytes);
        }
        (Kind::Int32 | Kind::Enum(_), _) => {
            encoding::int32::encode(number, &scalar.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Int64, _) => {
            encoding::int64::encode(number, &scalar.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Uint32, _) => {
            encoding::uint32::encode(number, &scalar.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Uint64, _) => {
            encoding::uint64::encode(number, &scalar.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Double, _) => encoding::double::encode(number, &scalar.float()?, bytes),
        (Kind::String, Scalar::Text(text)) => encoding::string::encode(number, &text.into(), bytes),
        (Kind::Bytes, Scalar::Text(text)) => {
            encoding::bytes::encode(number, &STANDARD.decode(text).ok()?, bytes);
        }
        (Kind::Duration, Scalar::Text(text)) => {
            encoding::message::encode(number, &text.parse::<prost_types::Duration>().ok()?, bytes);
        }
        (Kind::Timestamp, Scalar::Text(text)) => {
            encoding::message::encode(number, &text.parse::<prost_types::Timestamp>().ok()?, bytes);
        }
        _ => return None,
    }
    Some(())
}

impl Scalar<'_> {
    /// `100`, `1e2` and `100.0` are one number, in quotes or not.
    fn integer(self) -> Option<i128> {
        let exact = match self {
            Self::Integer(value) => Some(value),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        };
        exact.or_else(|| self.float()?.to_string().parse().ok())
    }

    fn float(self) -> Option<f64> {
        match self {
            Self::Bool(_) => None,
            Self::Integer(value) => value.to_string().parse().ok(),
            Self::Float(value) => Some(value),
            Self::Text(text) => text.parse().ok(),
        }
    }
}

impl<'a> Expected<'a> {
    /// The field, if one value of its kind belongs here.
    fn single(self) -> Option<&'a Field> {
        match self {
            Self::Request(_) => None,
            Self::Field(field) => Some(field).filter(|field| !field.is_list),
            Self::Item(field) => Some(field),
        }
    }
}

impl fmt::Display for Expected<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self.single().map(|field| &field.kind) {
            None if matches!(self, Self::Field(_)) => "a list in [ ]",
            None | Some(Kind::Message(_) | Kind::Map(_)) => "an object in { }",
            Some(Kind::Bool) => "true or false",
            Some(Kind::Int32) => "a whole number of 32 bits",
            Some(Kind::Int64) => "a whole number of 64 bits",
            Some(Kind::Uint32) => "a whole number of 32 bits, 0 or more",
            Some(Kind::Uint64) => "a whole number of 64 bits, 0 or more",
            Some(Kind::Double) => "a number",
            Some(Kind::String) => "text in quotes",
            Some(Kind::Bytes) => "base 64 in quotes",
            Some(Kind::Duration) => r#"seconds such as "1.5s""#,
            Some(Kind::Timestamp) => r#"a time such as "2030-01-31T12:00:00Z""#,
            Some(Kind::Enum(choices)) => {
                let names = Vec::from_iter(choices.iter().map(|(_, name)| name.as_str()));
                return write!(f, "one of {}", names.join(", "));
            }
        })
    }
}

/// The start of a caller's key, with no control character.
fn shown(key: &str) -> String {
    key.escape_debug().take(MAX_SHOWN_CODE_POINTS).collect()
}
