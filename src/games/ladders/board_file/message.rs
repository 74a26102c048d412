//! A board as the JSON that `CreateGame` takes, read by the contract's own descriptors.
//!
//! Protobuf's JSON readers keep the last of two equal keys. This one names the repeat instead, and
//! also reads lists of pairs and the short names of enum values.

use std::collections::{HashMap, HashSet};

use prost_reflect::{
    DescriptorPool, DynamicMessage, EnumDescriptor, FieldDescriptor, Kind, MapKey,
    MessageDescriptor, Value,
};
use serde_json::Value as Scalar;

use super::tree::Json;
use super::values::{quoted, whole_number};
use crate::v1::{self, CreateGameRequest};

const PAIR_KEYS: [(&str, &str); 4] =
    [("from", "to"), ("start", "end"), ("head", "tail"), ("bottom", "top")];

type Result<T> = std::result::Result<T, String>;

/// The request, and whether its snakes or ladders were a list of pairs.
pub fn read(text: &str) -> Result<(CreateGameRequest, bool)> {
    let json = serde_json::from_str(text).map_err(|error| not_json(text, &error))?;
    let request = message(&descriptor(), &json, "")?;
    let lists_jumps = |(key, value): &(String, Json)| {
        matches!(value, Json::Array(_)) && (same_name("snakes", key) || same_name("ladders", key))
    };
    let has_pairs = matches!(&json, Json::Object(entries) if entries.iter().any(lists_jumps));
    Ok((request.transcode_to().map_err(|error| error.to_string())?, has_pairs))
}

pub fn descriptor() -> MessageDescriptor {
    let pool = DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET).expect("the build wrote it");
    pool.get_message_by_name("snakepit.v1.CreateGameRequest").expect("the contract has it")
}

fn at(path: &str, problem: &str) -> String {
    if path.is_empty() { problem.to_owned() } else { format!("{path}: {problem}") }
}

/// Quotes the place, which shows up a comment, a NaN or a curly quote better than its number does.
fn not_json(text: &str, error: &serde_json::Error) -> String {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let (_, rest) = line.split_at(line.floor_char_boundary(error.column().saturating_sub(1)));
    let place = if error.is_eof() { String::new() } else { format!(", at {}", quoted(rest)) };
    format!("not JSON: {error}{place}")
}

fn expected(path: &str, wanted: &str, found: &Json) -> String {
    at(path, &format!("expected {wanted}, found {found}"))
}

fn message(descriptor: &MessageDescriptor, json: &Json, path: &str) -> Result<DynamicMessage> {
    let Json::Object(entries) = json else {
        return Err(expected(path, "an object in { }", json));
    };
    let mut message = DynamicMessage::new(descriptor.clone());
    let mut seen = HashSet::new();
    for (key, json) in entries {
        let Some(field) = descriptor.fields().find(|field| same_name(field.name(), key)) else {
            let known: Vec<_> = descriptor.fields().map(|field| field.name().to_owned()).collect();
            let problem = format!("unknown key {}; the keys are {}", quoted(key), known.join(", "));
            return Err(at(path, &problem));
        };
        let path = format!("{path}{}{}", if path.is_empty() { "" } else { "." }, field.name());
        if !seen.insert(field.number()) {
            return Err(at(&path, "given twice; keep one"));
        }
        if !matches!(json, Json::Scalar(Scalar::Null)) {
            let value = field_value(&field, json, &path)?;
            message.try_set_field(&field, value).map_err(|e| at(&path, &e.to_string()))?;
        }
    }
    Ok(message)
}

fn field_value(field: &FieldDescriptor, json: &Json, path: &str) -> Result<Value> {
    match json {
        Json::Object(entries) if has_text_keys(field) => texts(entries, path),
        _ if has_text_keys(field) => {
            Err(expected(path, r#"an object such as {"cup": "spring"}"#, json))
        }
        Json::Object(entries) if field.is_map() => {
            cells(entries.iter().map(|(key, json)| Ok((key.clone(), json))), path)
        }
        Json::Array(items) if field.is_map() => {
            cells((0..).zip(items).map(|(i, item)| pair(item, &format!("{path}[{i}]"))), path)
        }
        _ if field.is_map() => {
            Err(expected(path, r#"an object such as {"16": 6}, or pairs such as [[16, 6]]"#, json))
        }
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

fn has_text_keys(field: &FieldDescriptor) -> bool {
    let keyed_by_text =
        |entry: &MessageDescriptor| entry.map_entry_key_field().kind() == Kind::String;
    field.is_map() && field.kind().as_message().is_some_and(keyed_by_text)
}

/// A map from text to text.
fn texts(entries: &[(String, Json)], path: &str) -> Result<Value> {
    let mut map = HashMap::new();
    for (key, json) in entries {
        let path = format!("{path}[{}]", quoted(key));
        if map.insert(MapKey::String(key.clone()), single(&Kind::String, json, &path)?).is_some() {
            return Err(at(&path, "given twice; keep one"));
        }
    }
    Ok(Value::Map(map))
}

/// A map from a cell to a number.
fn cells<'a>(
    entries: impl Iterator<Item = Result<(String, &'a Json)>>,
    path: &str,
) -> Result<Value> {
    let mut map = HashMap::new();
    for entry in entries {
        let (key, json) = entry?;
        let cell = whole_number(&key)
            .ok_or_else(|| at(path, &format!("{} is not a cell's number", quoted(&key))))?;
        let value = single(&Kind::Int32, json, &format!("{path}[{cell}]"))?;
        if map.insert(MapKey::I32(cell), value).is_some() {
            return Err(at(path, &format!("cell {cell} is given twice; keep one")));
        }
    }
    Ok(Value::Map(map))
}

/// `[16, 6]`, or an object with one of the `PAIR_KEYS`, as a map's key and value.
fn pair<'a>(json: &'a Json, path: &str) -> Result<(String, &'a Json)> {
    let ends = match json {
        Json::Array(items) if items.len() == 2 => items.first().zip(items.last()),
        Json::Object(entries) if entries.len() == 2 => {
            let get = |name| entries.iter().find(|(key, _)| same_name(name, key)).map(|(_, it)| it);
            PAIR_KEYS.into_iter().find_map(|(from, to)| get(from).zip(get(to)))
        }
        _ => None,
    };
    match ends {
        Some((Json::Scalar(from), to)) => Ok((text_of(from), to)),
        _ => Err(expected(path, "a pair such as [16, 6]", json)),
    }
}

fn text_of(scalar: &Scalar) -> String {
    scalar.as_str().map_or_else(|| scalar.to_string(), str::to_owned)
}

/// `board_size`, `boardSize` and `Board Size` are one name.
fn same_name(name: &str, written: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| !"_- ".contains(*c)).map(|c| c.to_ascii_lowercase())
    }
    letters(name).eq(letters(written))
}

fn single(kind: &Kind, json: &Json, path: &str) -> Result<Value> {
    let scalar = if let Json::Scalar(scalar) = json { scalar } else { &Scalar::Null };
    let text = text_of(scalar);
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

/// By its number, or by its name with or without the prefix, which is the enum's own name.
fn choice(choices: &EnumDescriptor, text: &str) -> Option<Value> {
    let spellings = [text.to_owned(), format!("{}{text}", choices.name())];
    let named = choices.values().find(|it| spellings.iter().any(|name| same_name(it.name(), name)));
    let choice = named.or_else(|| choices.get_value(text.parse().ok()?));
    choice.map(|choice| Value::EnumNumber(choice.number()))
}

fn one_of(choices: &EnumDescriptor) -> String {
    let names: Vec<_> = choices.values().skip(1).map(|choice| choice.name().to_owned()).collect();
    format!("one of {}", names.join(", "))
}
