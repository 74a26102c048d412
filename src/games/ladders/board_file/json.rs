//! A board as the JSON that `CreateGame` takes, in the looser spellings that people write.

use prost::Message;

use super::values::{quoted, whole_number};
use crate::common::text_file::MIB;
use crate::games::ladders::codec::request::NEW_GAME_LISTS;
use crate::transport::json::{self, Dialect, Expected, Fault, Field, Kind, Token};
use crate::transport::list_limits;
use crate::v1::CreateGameRequest;

/// As protobuf. Several times the largest request that is legal.
const MAX_REQUEST_BYTES: usize = MIB;

/// The request, and whether it describes jumps. Empty maps do not: protobuf's JSON writers give
/// those for the classic board.
pub fn read(text: &str) -> Result<(CreateGameRequest, bool), String> {
    let rpc = json::rpc("/snakepit.v1.GameService/CreateGame").expect("the contract has it");
    // Jumps with nothing around them are read as the snakes, and sorted afterwards.
    let bare = rpc.request.0.iter().find(|field| field.name == "snakes" && is_bare(text));
    let expected = bare.map_or(Expected::Request(&rpc.request), Expected::Field);

    let (mut dialect, mut bytes) = (Handwritten::default(), Vec::new());
    json::read_in(&mut dialect, expected, text, &mut bytes, MAX_REQUEST_BYTES)
        .map_err(|(path, error)| explain(text, &path, &error))?;
    list_limits::check(&bytes, NEW_GAME_LISTS).map_err(|too_many| too_many.to_string())?;
    let mut request = CreateGameRequest::decode(&bytes[..]).map_err(|error| error.to_string())?;
    let has_jumps = dialect.lists_jumps || request.snakes.len() + request.ladders.len() > 0;
    if bare.is_some() {
        (request.snakes, request.ladders) =
            request.snakes.into_iter().partition(|(from, to)| to < from);
    }
    Ok((request, has_jumps))
}

/// Such as `[[3, 16], [34, 21]]` or `{"3": 16, "34": 21}`.
fn is_bare(text: &str) -> bool {
    let mut starts = text.chars().filter(|&c| !c.is_whitespace() && c != '"');
    matches!(starts.nth(1), Some('[' | '{' | '0'..='9'))
}

fn explain(text: &str, path: &str, error: &serde_json::Error) -> String {
    if error.is_data() {
        return if path.is_empty() { error.to_string() } else { format!("{path}: {error}") };
    }
    // Quoting the place shows up a comment, a NaN or a curly quote better than its number does.
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let (_, rest) = line.split_at(line.floor_char_boundary(error.column().saturating_sub(1)));
    let place = if error.is_eof() { String::new() } else { format!(", at {}", quoted(rest)) };
    format!("not JSON: {error}{place}")
}

#[derive(Default)]
struct Handwritten {
    /// The snakes or the ladders were a list, even an empty one.
    lists_jumps: bool,
}

impl Dialect for Handwritten {
    /// `board_size`, `boardSize` and `Board Size` are one name.
    fn is_name(&self, name: &str, written: &str) -> bool {
        fn letters(name: &str) -> impl Iterator<Item = u8> {
            name.bytes()
                .filter(|c| !matches!(c, b'_' | b'-' | b' '))
                .map(|c| c.to_ascii_lowercase())
        }
        // The bound keeps a key of megabytes from being compared with every name.
        written.len() <= 2 * name.len() + 2 && letters(name).eq(letters(written))
    }

    fn respell<'a>(&self, kind: &Kind, token: Token<'a>) -> Option<Token<'a>> {
        let number = match (kind, token) {
            (Kind::Bool, Token::Text(text)) => return text.parse().ok().map(Token::Bool),
            (Kind::Int32, Token::Text(text)) => whole_number(text)?,
            (Kind::Enum(choices), _) => {
                let number = match token {
                    Token::Text(text) => json::choice(choices, |name| self.is_name(name, text))
                        .or_else(|| text.parse().ok()),
                    Token::Integer(number) => number.try_into().ok(),
                    _ => None,
                };
                number.filter(|number| choices.iter().any(|(known, _)| known == number))?
            }
            _ => return Some(token),
        };
        Some(Token::Integer(number.into()))
    }

    fn takes_pairs(&mut self, map: &Field) -> bool {
        self.lists_jumps |= matches!(map.name.as_str(), "snakes" | "ladders");
        matches!(&map.kind, Kind::Map(entry) if is_cell(&entry[0]))
    }

    fn pair_names(&self) -> &'static [[&'static str; 2]] {
        &[["from", "to"], ["start", "end"], ["head", "tail"], ["bottom", "top"]]
    }

    fn subscript(&self, key: &str, field: &Field) -> String {
        let cell = whole_number(key).filter(|_| is_cell(field));
        format!("[{}]", cell.map_or_else(|| quoted(key), |cell| cell.to_string()))
    }

    fn explain(&self, fault: Fault, path: &mut String) -> String {
        match fault {
            Fault::Mismatch { expected, found } => {
                format!("expected {}, found {}", wanted(expected), shown(found))
            }
            Fault::UnknownField { key, known } => {
                format!("unknown key {}; the keys are {known}", quoted(key))
            }
            Fault::BadKey { key, .. } => format!("{} is not a cell's number", quoted(key)),
            Fault::RepeatedKey { key, field } if is_cell(field) => {
                format!("cell {key} is given twice; keep one")
            }
            Fault::RepeatedKey { key, field } => {
                path.push_str(&self.subscript(key, field));
                "given twice; keep one".to_owned()
            }
        }
    }
}

/// Every map of the request is keyed by a cell, except the labels.
fn is_cell(key: &Field) -> bool {
    matches!(key.kind, Kind::Int32)
}

fn wanted(expected: Expected) -> String {
    match expected {
        Expected::Pair(_) => "a pair such as [16, 6]".to_owned(),
        Expected::Field(Field { kind: Kind::Map(entry), .. }) if is_cell(&entry[0]) => {
            r#"an object such as {"16": 6}, or pairs such as [[16, 6]]"#.to_owned()
        }
        Expected::Field(Field { kind: Kind::Map(_), .. }) => {
            r#"an object such as {"cup": "spring"}"#.to_owned()
        }
        _ => expected.to_string(),
    }
}

fn shown(found: Token) -> String {
    match found {
        Token::Null => "null".to_owned(),
        Token::Bool(value) => value.to_string(),
        Token::Integer(value) => value.to_string(),
        Token::Float(value) => format!("{value:?}"),
        Token::Text(text) => quoted(text),
        Token::List => "a list".to_owned(),
        Token::Object => "an object".to_owned(),
    }
}
