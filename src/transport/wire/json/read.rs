//! JSON to protobuf. An error names the field.

use std::collections::HashSet;
use std::fmt::{self, Write};

use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::dialect::{Dialect, Fault, ProtoJson};
use super::schema::{Field, Kind, Schema};
use super::token::{Expected, Token, encode};
use super::write::key_of;
use crate::common::protobuf::begin_field;
use crate::common::violations::Violations;

/// No request may have a map this long, so its later keys need not be remembered.
const MAX_REMEMBERED_KEYS: usize = 16_384;

/// Appends the request to `bytes`, and gives up on a list or a map that takes them past `max`.
pub fn read(
    schema: &Schema,
    json: &[u8],
    bytes: &mut Vec<u8>,
    max: usize,
) -> Result<(), Violations> {
    // UTF-16 can pass for UTF-8, but its zero bytes are in no JSON.
    let Some(json) = str::from_utf8(json).ok().filter(|json| !json.contains('\0')) else {
        return Err(Violations::one("request", "not UTF-8; send the JSON in UTF-8"));
    };
    let json = json.strip_prefix('\u{feff}').unwrap_or(json);
    read_in(&mut ProtoJson, Expected::Request(schema), json, bytes, max).map_err(|(path, error)| {
        let field = if path.is_empty() { "request" } else { &path };
        let kind = if error.is_data() { "" } else { "not JSON: " };
        Violations::one(field, format_args!("{kind}{error}"))
    })
}

/// As `read`, in any dialect. An error comes with the path of its field.
pub fn read_in(
    dialect: &mut impl Dialect,
    expected: Expected,
    json: &str,
    bytes: &mut Vec<u8>,
    max: usize,
) -> Result<(), (String, serde_json::Error)> {
    let mut output = Output { dialect, bytes, max, path: String::new() };
    let mut parser = serde_json::Deserializer::from_str(json);
    let read = Reader(expected, &mut output).deserialize(&mut parser).and_then(|()| parser.end());
    read.map_err(|error| (output.path.strip_prefix('.').unwrap_or(&output.path).into(), error))
}

struct Output<'a, D> {
    dialect: &'a mut D,
    bytes: &'a mut Vec<u8>,
    max: usize,
    /// Leads to the value that is being read. An error leaves it there.
    path: String,
}

struct Reader<'a, 'b, D>(Expected<'a>, &'a mut Output<'b, D>);

impl<D: Dialect> Reader<'_, '_, D> {
    fn mismatch<E: Error>(self, found: Token) -> Result<(), E> {
        Err(self.1.refuse(Fault::Mismatch { expected: self.0, found }))
    }

    fn scalar<E: Error>(self, token: Token) -> Result<(), E> {
        let written = self.0.single().and_then(|field| self.1.scalar(field, token));
        written.map_or_else(|| self.mismatch(token), Ok)
    }
}

impl<'de, D: Dialect> DeserializeSeed<'de> for Reader<'_, '_, D> {
    type Value = ();

    fn deserialize<P: Deserializer<'de>>(self, parser: P) -> Result<(), P::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de, D: Dialect> Visitor<'de> for Reader<'_, '_, D> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.0)
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        if matches!(self.0, Expected::Field(_)) { Ok(()) } else { self.mismatch(Token::Null) }
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<(), E> {
        self.scalar(Token::Bool(value))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<(), E> {
        self.scalar(Token::Integer(value.into()))
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<(), E> {
        self.scalar(Token::Integer(value.into()))
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<(), E> {
        self.scalar(Token::Float(value))
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<(), E> {
        self.scalar(Token::Text(value))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        match self.0 {
            Expected::Field(field) if field.is_list => {
                self.1.list(|output| items.next_element_seed(Reader(Expected::Item(field), output)))
            }
            Expected::Field(field @ Field { kind: Kind::Map(entry), .. })
                if self.1.dialect.takes_pairs(field) =>
            {
                self.1.pairs(field.number, entry, items)
            }
            Expected::Pair([key, value])
                if items.next_element_seed(Reader(Expected::Item(key), self.1))?.is_some()
                    && items
                        .next_element_seed(Reader(Expected::Item(value), self.1))?
                        .is_some()
                    && items.next_element::<IgnoredAny>()?.is_none() =>
            {
                Ok(())
            }
            _ => self.mismatch(Token::List),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        match (self.0, self.0.single()) {
            (Expected::Request(schema), _) => self.1.message(schema, entries),
            (Expected::Pair(entry), _) if self.1.named_pair(entry, &mut entries)? => Ok(()),
            (_, Some(Field { number, kind: Kind::Message(schema), .. })) => {
                let start = self.1.bytes.len();
                self.1.message(schema, entries).map(|()| self.1.enclose(*number, start))
            }
            (_, Some(Field { number, kind: Kind::Map(entry), .. })) => {
                self.1.map(*number, entry, entries)
            }
            _ => self.mismatch(Token::Object),
        }
    }
}

impl<D: Dialect> Output<'_, D> {
    fn refuse<E: Error>(&mut self, fault: Fault) -> E {
        E::custom(self.dialect.explain(fault, &mut self.path))
    }

    fn scalar(&mut self, field: &Field, token: Token) -> Option<()> {
        encode(field, self.dialect.respell(&field.kind, token)?, self.bytes)
    }

    fn message<'de, A: MapAccess<'de>>(
        &mut self,
        Schema(fields): &Schema,
        mut entries: A,
    ) -> Result<(), A::Error> {
        // Each with whether it was set, as null sets nothing.
        let (outer, mut given) = (self.path.len(), Vec::<(&Field, bool)>::new());
        while let Some(key) = entries.next_key::<String>()? {
            let is_key = |name| self.dialect.is_name(name, &key);
            let Some(field) = fields.iter().find(|it| is_key(&it.json_name) || is_key(&it.name))
            else {
                let names = Vec::from_iter(fields.iter().map(|field| field.name.as_str()));
                return Err(
                    self.refuse(Fault::UnknownField { key: &key, known: &names.join(", ") })
                );
            };
            self.path.push('.');
            self.path.push_str(&field.name);
            if given.iter().any(|(other, _)| other.number == field.number) {
                return Err(Error::custom("given twice; keep one"));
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

    /// Calls `item` until it finds none.
    fn list<E: Error>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<Option<()>, E>,
    ) -> Result<(), E> {
        let outer = self.path.len();
        for index in 0_usize.. {
            self.check_size()?;
            write!(self.path, "[{index}]").ok();
            let item = item(self)?;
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
        [field, value]: &[Field; 2],
        mut entries: A,
    ) -> Result<(), A::Error> {
        let (outer, mut keys) = (self.path.len(), HashSet::new());
        while let Some(key) = entries.next_key::<String>()? {
            self.check_size()?;
            let start = self.bytes.len();
            self.scalar(field, Token::Text(&key))
                .ok_or_else(|| self.refuse(Fault::BadKey { key: &key, field }))?;
            self.remember_key(field, start, &mut keys)?;
            self.path.push_str(&self.dialect.subscript(&key, field));
            entries.next_value_seed(Reader(Expected::Item(value), self))?;
            self.enclose(number, start);
            self.path.truncate(outer);
        }
        Ok(())
    }

    fn pairs<'de, A: SeqAccess<'de>>(
        &mut self,
        number: u32,
        entry @ [key, _]: &[Field; 2],
        mut items: A,
    ) -> Result<(), A::Error> {
        let mut keys = HashSet::new();
        self.list(|output| {
            let start = output.bytes.len();
            let pair = items.next_element_seed(Reader(Expected::Pair(entry), output))?;
            if pair.is_some() {
                output.remember_key(key, start, &mut keys)?;
                output.enclose(number, start);
            }
            Ok(pair)
        })
    }

    /// Whether the object is a pair such as `{"from": 1, "to": 2}`, in either order.
    fn named_pair<'de, A: MapAccess<'de>>(
        &mut self,
        entry: &[Field; 2],
        entries: &mut A,
    ) -> Result<bool, A::Error> {
        let all = self
            .dialect
            .pair_names()
            .iter()
            .map(|[key, value]| [(key, &entry[0]), (value, &entry[1])]);
        let mut orders = Vec::from_iter(all.flat_map(|[key, value]| [[key, value], [value, key]]));
        for step in 0..2 {
            let name = entries.next_key::<String>()?.unwrap_or_default();
            orders.retain(|order| self.dialect.is_name(order[step].0, &name));
            let Some(order) = orders.first() else { return Ok(false) };
            entries.next_value_seed(Reader(Expected::Item(order[step].1), self))?;
        }
        Ok(entries.next_key::<IgnoredAny>()?.is_none())
    }

    /// Refuses the map's entry that begins at `start`, if its key is among `keys`.
    fn remember_key<E: Error>(
        &mut self,
        field: &Field,
        start: usize,
        keys: &mut HashSet<String>,
    ) -> Result<(), E> {
        if keys.len() < MAX_REMEMBERED_KEYS
            && let Some(key) = keys.replace(key_of(field, &self.bytes[start..]))
        {
            return Err(self.refuse(Fault::RepeatedKey { key: &key, field }));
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
