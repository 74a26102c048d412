//! Board files: the JSON that `CreateGame` takes, read by the contract's own descriptors.
//!
//! Protobuf's JSON readers keep the last of two equal keys. This one names the repeat instead.

#[cfg(test)]
mod tests;
mod tree;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use prost_reflect::{
    DynamicMessage, EnumDescriptor, FieldDescriptor, Kind, MapKey, MessageDescriptor, Value,
};
use serde_json::Value as Scalar;

use self::tree::{Json, quoted};
use super::failure::{self, Failure};
use super::json::Named;
use super::text_file;
use crate::v1::CreateGameRequest;

/// Several times the largest request that is legal, even indented and in UTF-16.
const MAX_BYTES: usize = 4 * text_file::MIB;

/// What is wrong with a board file, and where.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct BadBoardFile(String);

type Result<T> = std::result::Result<T, BadBoardFile>;

/// Checks the file's form. Whether its board is legal is for the server to say.
pub fn read_board_file(bytes: &[u8]) -> Result<CreateGameRequest> {
    text_file::check_size(bytes, MAX_BYTES).map_err(BadBoardFile)?;
    let text = match text_file::decode(bytes) {
        (text, None) => text,
        (_, Some(problem)) => return Err(BadBoardFile(problem)),
    };
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(fault("", "the file is empty; the classic board is {}"));
    }
    let json = serde_json::from_str(text).map_err(|error| not_json(text, &error))?;
    let request = message(&CreateGameRequest::descriptor(), &json, "")?;
    request.transcode_to().map_err(|error| fault("", &error.to_string()))
}

/// Without a file, the classic board.
pub(super) fn load(path: Option<&Path>) -> failure::Result<CreateGameRequest> {
    path.map_or(Ok(CreateGameRequest::default()), |path| {
        read_board_file(&text_file::read(path, MAX_BYTES)?)
            .map_err(|problem| Failure::in_file(path, problem))
    })
}

fn fault(path: &str, problem: &str) -> BadBoardFile {
    BadBoardFile(if path.is_empty() { problem.to_owned() } else { format!("{path}: {problem}") })
}

/// Quotes the place, which shows up a comment, a NaN or a curly quote better than its number does.
fn not_json(text: &str, error: &serde_json::Error) -> BadBoardFile {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let (_, rest) = line.split_at(line.floor_char_boundary(error.column().saturating_sub(1)));
    let place = if error.is_eof() { String::new() } else { format!(", at {}", quoted(rest)) };
    fault("", &format!("not JSON: {error}{place}"))
}

fn expected(path: &str, wanted: &str, found: &Json) -> BadBoardFile {
    fault(path, &format!("expected {wanted}, found {found}"))
}

fn message(descriptor: &MessageDescriptor, json: &Json, path: &str) -> Result<DynamicMessage> {
    let Json::Object(entries) = json else {
        return Err(expected(path, "an object in { }", json));
    };
    let mut message = DynamicMessage::new(descriptor.clone());
    let mut seen = HashSet::new();
    for (key, json) in entries {
        let field =
            descriptor.get_field_by_name(key).or_else(|| descriptor.get_field_by_json_name(key));
        let Some(field) = field else {
            let known: Vec<_> = descriptor.fields().map(|field| field.name().to_owned()).collect();
            let problem = format!("unknown key {}; the keys are {}", quoted(key), known.join(", "));
            return Err(fault(path, &problem));
        };
        let path = format!("{path}{}{}", if path.is_empty() { "" } else { "." }, field.name());
        if !seen.insert(field.number()) {
            return Err(fault(&path, "given twice; keep one"));
        }
        if !matches!(json, Json::Scalar(Scalar::Null)) {
            let value = field_value(&field, json, &path)?;
            message.try_set_field(&field, value).map_err(|e| fault(&path, &e.to_string()))?;
        }
    }
    Ok(message)
}

fn field_value(field: &FieldDescriptor, json: &Json, path: &str) -> Result<Value> {
    match json {
        Json::Object(entries) if field.is_map() => cells(entries, path),
        _ if field.is_map() => Err(expected(path, r#"an object such as {"16": 6}"#, json)),
        Json::Array(items) if field.is_list() => {
            let items = items.iter().enumerate();
            let values =
                items.map(|(i, item)| single(&field.kind(), item, &format!("{path}[{i}]")));
            values.collect::<Result<_>>().map(Value::List)
        }
        _ if field.is_list() => Err(expected(path, "a list in [ ]", json)),
        _ => single(&field.kind(), json, path),
    }
}

/// Each of the request's maps is from a cell to a number.
fn cells(entries: &[(String, Json)], path: &str) -> Result<Value> {
    let mut map = HashMap::new();
    for (key, json) in entries {
        let cell = whole_number(key)
            .ok_or_else(|| fault(path, &format!("{} is not a cell's number", quoted(key))))?;
        let value = single(&Kind::Int32, json, &format!("{path}[{cell}]"))?;
        if map.insert(MapKey::I32(cell), value).is_some() {
            return Err(fault(path, &format!("cell {cell} is given twice; keep one")));
        }
    }
    Ok(Value::Map(map))
}

fn single(kind: &Kind, json: &Json, path: &str) -> Result<Value> {
    let scalar = if let Json::Scalar(scalar) = json { scalar } else { &Scalar::Null };
    let text = scalar.as_str().map_or_else(|| scalar.to_string(), str::to_owned);
    let (value, wanted) = match kind {
        Kind::Message(duration) if duration.full_name() == "google.protobuf.Duration" => (
            DynamicMessage::deserialize(duration.clone(), scalar).ok().map(Value::Message),
            r#"seconds such as "1.5s""#.to_owned(),
        ),
        Kind::Message(descriptor) => return message(descriptor, json, path).map(Value::Message),
        Kind::Enum(choices) => (choice(choices, &text), one_of(choices)),
        Kind::Bool => (text.parse().ok().map(Value::Bool), "true or false".to_owned()),
        Kind::String => {
            (scalar.is_string().then_some(Value::String(text)), "text in quotes".to_owned())
        }
        _ => (whole_number(&text).map(Value::I32), "a whole number of 32 bits".to_owned()),
    };
    value.ok_or_else(|| expected(path, &wanted, json))
}

/// Spreadsheets and scripts write 16 as "16.0". "1.000" could be a thousand, so it is no number.
fn whole_number(text: &str) -> Option<i32> {
    let text = text.trim();
    text.strip_suffix(".0").or_else(|| text.strip_suffix(".00")).unwrap_or(text).parse().ok()
}

fn choice(choices: &EnumDescriptor, text: &str) -> Option<Value> {
    let choice = choices.get_value_by_name(text).or_else(|| choices.get_value(text.parse().ok()?));
    choice.map(|choice| Value::EnumNumber(choice.number()))
}

fn one_of(choices: &EnumDescriptor) -> String {
    let names: Vec<_> = choices.values().skip(1).map(|choice| choice.name().to_owned()).collect();
    format!("one of {}", names.join(", "))
}
