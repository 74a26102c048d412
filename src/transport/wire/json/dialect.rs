//! How the API's JSON is spelled and its errors are worded, and where a file's may differ.

use std::fmt::Write;

use super::schema::{Field, Kind};
use super::token::{Expected, Token};

const MAX_SHOWN_CODE_POINTS: usize = 64;

pub enum Fault<'a> {
    Mismatch {
        expected: Expected<'a>,
        found: Token<'a>,
    },
    UnknownField {
        key: &'a str,
        known: &'a str,
    },
    /// The key of a map, which `field` cannot hold.
    BadKey {
        key: &'a str,
        field: &'a Field,
    },
    RepeatedKey {
        key: &'a str,
        field: &'a Field,
    },
}

/// What JSON that people write by hand may do beyond the API's. The defaults allow nothing more.
pub trait Dialect {
    /// Whether `written` spells `name`.
    fn is_name(&self, name: &str, written: &str) -> bool {
        name == written
    }

    /// `token` as the API would spell it. `None` refuses it.
    fn respell<'a>(&self, _: &Kind, token: Token<'a>) -> Option<Token<'a>> {
        Some(token)
    }

    /// Asked when a map is written as a list: whether that is read as pairs.
    fn takes_pairs(&mut self, _: &Field) -> bool {
        false
    }

    /// What a pair that is written as an object may call its key and its value.
    fn pair_names(&self) -> &'static [[&'static str; 2]] {
        &[]
    }

    /// A map's key, as a step of an error's path.
    fn subscript(&self, key: &str, field: &Field) -> String;

    /// `path` leads to the message or the map in which a key is at fault, and may be extended.
    fn explain(&self, fault: Fault, path: &mut String) -> String;
}

/// Its errors never quote a value, which may be a secret.
pub struct ProtoJson;

impl Dialect for ProtoJson {
    fn subscript(&self, key: &str, _: &Field) -> String {
        format!("[{}]", shown(key))
    }

    fn explain(&self, fault: Fault, path: &mut String) -> String {
        match fault {
            Fault::Mismatch { expected, .. } => format!("expected {expected}"),
            Fault::UnknownField { key, known } => {
                write!(path, ".{}", shown(key)).ok();
                format!("no such field among {known}")
            }
            Fault::BadKey { key, field } => {
                path.push_str(&self.subscript(key, field));
                format!("expected as its key {}", Expected::Item(field))
            }
            Fault::RepeatedKey { key, field } => {
                path.push_str(&self.subscript(key, field));
                "given twice; keep one".to_owned()
            }
        }
    }
}

/// The start of a caller's key, with no control character.
fn shown(key: &str) -> String {
    key.escape_debug().take(MAX_SHOWN_CODE_POINTS).collect()
}
