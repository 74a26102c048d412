//! What JSON needs to know of each message, gathered from the descriptors when it is first used.

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, FieldDescriptor, Kind as Declared, MessageDescriptor};

use crate::v1;

/// An enum's first value is this, after the prefix that all its values share.
pub const UNSET: &str = "UNSPECIFIED";

pub struct Rpc {
    path: String,
    pub request: Schema,
    pub response: Schema,
}

/// A message's fields.
pub struct Schema(pub Vec<Field>);

pub struct Field {
    pub number: u32,
    pub name: String,
    pub json_name: String,
    pub kind: Kind,
    pub is_list: bool,
    pub oneof: Option<i32>,
}

pub enum Kind {
    Bool,
    Int32,
    Int64,
    Uint32,
    Uint64,
    Double,
    String,
    Bytes,
    Enum(Vec<(i32, String)>),
    Duration,
    Timestamp,
    Message(Schema),
    /// The key and the value of an entry.
    Map(Box<[Field; 2]>),
}

struct Schemas {
    rpcs: Vec<Rpc>,
    error_details: [(&'static str, Schema); 2],
}

static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    let mut pool = DescriptorPool::global();
    for files in [
        v1::FILE_DESCRIPTOR_SET,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
        tonic_types::pb::FILE_DESCRIPTOR_SET,
    ] {
        pool.decode_file_descriptor_set(files).expect("a build wrote the descriptors");
    }
    let mut rpcs = Vec::new();
    for service in pool.services() {
        for method in service.methods() {
            let path = format!("/{}/{}", service.full_name(), method.name());
            let (request, response) = (schema(&method.input()), schema(&method.output()));
            rpcs.push(Rpc { path, request, response });
        }
    }
    let named = |name| (name, schema(&pool.get_message_by_name(name).expect("tonic has it")));
    Schemas { rpcs, error_details: ["google.rpc.ErrorInfo", "google.rpc.BadRequest"].map(named) }
});

/// The RPC that a request with this path calls.
pub fn rpc(path: &str) -> Option<&'static Rpc> {
    SCHEMAS.rpcs.iter().find(|rpc| rpc.path == path)
}

/// One of the messages that the server's errors carry, by its full name.
pub fn error_detail(name: &str) -> Option<&'static Schema> {
    SCHEMAS.error_details.iter().find(|(known, _)| *known == name).map(|(_, schema)| schema)
}

/// The number of the enum's value that `is_named`, with its prefix or without.
pub fn choice(choices: &[(i32, String)], is_named: impl Fn(&str) -> bool) -> Option<i32> {
    let prefix = choices.first()?.1.strip_suffix(UNSET).unwrap_or_default();
    let named = |name: &str| is_named(name) || name.strip_prefix(prefix).is_some_and(&is_named);
    choices.iter().find(|(_, name)| named(name)).map(|(number, _)| *number)
}

pub fn schema(message: &MessageDescriptor) -> Schema {
    Schema(message.fields().map(|declared| field(&declared)).collect())
}

fn field(declared: &FieldDescriptor) -> Field {
    Field {
        number: declared.number(),
        name: declared.name().into(),
        json_name: declared.json_name().into(),
        kind: kind(declared.kind()),
        is_list: declared.is_list(),
        oneof: declared.field_descriptor_proto().oneof_index,
    }
}

fn kind(declared: Declared) -> Kind {
    match declared {
        Declared::Bool => Kind::Bool,
        Declared::Int32 => Kind::Int32,
        Declared::Int64 => Kind::Int64,
        Declared::Uint32 => Kind::Uint32,
        Declared::Uint64 => Kind::Uint64,
        Declared::Double => Kind::Double,
        Declared::String => Kind::String,
        Declared::Bytes => Kind::Bytes,
        Declared::Enum(choices) => {
            Kind::Enum(choices.values().map(|it| (it.number(), it.name().into())).collect())
        }
        Declared::Message(message) => match message.full_name() {
            "google.protobuf.Duration" => Kind::Duration,
            "google.protobuf.Timestamp" => Kind::Timestamp,
            _ if message.is_map_entry() => Kind::Map(Box::new([
                field(&message.map_entry_key_field()),
                field(&message.map_entry_value_field()),
            ])),
            _ => Kind::Message(schema(&message)),
        },
        other => panic!("the contract has gained a field of type {other:?}; add it to Kind"),
    }
}
