//! One JSON value: what a field expects of it, and its bytes in protobuf.

use std::fmt;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use prost::encoding;

use super::schema::{Field, Kind, Schema, UNSET, choice};

/// A scalar, or the start of a list or an object.
#[derive(Clone, Copy)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(&'a str),
    List,
    Object,
}

#[derive(Clone, Copy)]
pub enum Expected<'a> {
    Request(&'a Schema),
    /// All of a field, which may be a list or null.
    Field(&'a Field),
    /// One value of a list or a map.
    Item(&'a Field),
    /// A key and its value, in a map that is written as a list.
    Pair(&'a [Field; 2]),
}

/// `None` if the field cannot hold this value.
pub fn encode(field: &Field, token: Token, bytes: &mut Vec<u8>) -> Option<()> {
    let number = field.number;
    match (&field.kind, token) {
        (Kind::Bool, Token::Bool(value)) => encoding::bool::encode(number, &value, bytes),
        (Kind::Enum(choices), Token::Text(name)) => {
            encoding::int32::encode(number, &choice(choices, |known| known == name)?, bytes);
        }
        (Kind::Int32 | Kind::Enum(_), _) => {
            encoding::int32::encode(number, &token.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Int64, _) => {
            encoding::int64::encode(number, &token.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Uint32, _) => {
            encoding::uint32::encode(number, &token.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Uint64, _) => {
            encoding::uint64::encode(number, &token.integer()?.try_into().ok()?, bytes);
        }
        (Kind::Double, _) => encoding::double::encode(number, &token.float()?, bytes),
        (Kind::String, Token::Text(text)) => encoding::string::encode(number, &text.into(), bytes),
        (Kind::Bytes, Token::Text(text)) => {
            encoding::bytes::encode(number, &STANDARD.decode(text).ok()?, bytes);
        }
        (Kind::Duration, Token::Text(text)) => {
            encoding::message::encode(number, &text.parse::<prost_types::Duration>().ok()?, bytes);
        }
        (Kind::Timestamp, Token::Text(text)) => {
            encoding::message::encode(number, &text.parse::<prost_types::Timestamp>().ok()?, bytes);
        }
        _ => return None,
    }
    Some(())
}

impl Token<'_> {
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
            Self::Integer(value) => value.to_string().parse().ok(),
            Self::Float(value) => Some(value),
            Self::Text(text) => text.parse().ok(),
            _ => None,
        }
    }
}

impl<'a> Expected<'a> {
    /// The field, if one value of its kind belongs here.
    pub fn single(self) -> Option<&'a Field> {
        match self {
            Self::Request(_) | Self::Pair(_) => None,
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
                let names = choices.iter().map(|(_, name)| name.as_str());
                let names = Vec::from_iter(names.filter(|name| !name.ends_with(UNSET)));
                return write!(f, "one of {}", names.join(", "));
            }
        })
    }
}
