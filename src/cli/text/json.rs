//! The contract's messages in protobuf's canonical JSON.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage, MessageDescriptor};
use serde_json::Value;

use super::output::escape;
use crate::cli::failure::{Failure, Result};
use crate::transport::json::{self, Schema};
use crate::v1;

/// A generated message, by its name in the contract.
pub trait Named: Message + Default {
    const NAME: &str;

    fn schema() -> &'static Schema;

    fn descriptor() -> MessageDescriptor {
        static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
            DescriptorPool::decode(v1::FILE_DESCRIPTOR_SET)
                .expect("the build wrote the descriptors")
        });
        POOL.get_message_by_name(Self::NAME).expect("the type was generated from this message")
    }
}

macro_rules! named {
    ($($message:ident),*) => {$(
        impl Named for v1::$message {
            const NAME: &str = concat!("snakepit.v1.", stringify!($message));

            fn schema() -> &'static Schema {
                static SCHEMA: LazyLock<Schema> =
                    LazyLock::new(|| json::schema(&v1::$message::descriptor()));
                &SCHEMA
            }
        }
    )*};
}
named!(
    AnalyzeBoardResponse,
    FeedEntry,
    Game,
    GameEvent,
    Leaderboard,
    LeaderboardEntry,
    WatchFeedResponse,
    WatchSnakeGameResponse
);

/// One line, as the server itself would write it.
pub fn write<M: Named>(message: &M) -> Result<String> {
    let mut line = Vec::new();
    json::write(M::schema(), &message.encode_to_vec(), &mut line)
        .ok_or_else(|| Failure::new(format_args!("cannot write a {} as JSON", M::NAME)))?;
    String::from_utf8(line).map(escape).map_err(Failure::new)
}

fn value<M: Named>(message: &M) -> Result<Value> {
    write(message)?.parse().map_err(Failure::new)
}

/// The first field in which `found` is not as `expected`, in words.
pub fn difference<M: Named + PartialEq>(found: &M, expected: &M) -> Option<String> {
    (found != expected).then(|| match (value(found), value(expected)) {
        (Ok(found), Ok(expected)) => escape(describe("", &found, &expected)),
        (Err(failure), _) | (_, Err(failure)) => failure.to_string(),
    })
}

fn describe(path: &str, found: &Value, expected: &Value) -> String {
    let inner = match (found, expected) {
        (Value::Object(a), Value::Object(b)) => {
            let key = a.keys().chain(b.keys()).find(|&key| a.get(key) != b.get(key));
            key.map(|key| (format!("{path}.{key}"), a.get(key), b.get(key)))
        }
        (Value::Array(a), Value::Array(b)) => {
            let index = (0..a.len().max(b.len())).find(|&i| a.get(i) != b.get(i));
            index.map(|i| (format!("{path}[{i}]"), a.get(i), b.get(i)))
        }
        _ => None,
    };
    let Some((path, found, expected)) = inner else {
        let [found, expected] = [found, expected]
            .map(|it| if it.is_null() { "unset".to_owned() } else { it.to_string() });
        return format!("{} is {found}, and should be {expected}", path.trim_start_matches('.'));
    };
    describe(&path, found.unwrap_or(&Value::Null), expected.unwrap_or(&Value::Null))
}

/// Reads one line, and skips the fields that a later version added.
pub fn read<M: Named>(line: &str) -> Result<M> {
    let mut json = serde_json::Deserializer::from_str(line);
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    let dynamic = DynamicMessage::deserialize_with_options(M::descriptor(), &mut json, &options)
        .map_err(Failure::new)?;
    json.end().map_err(Failure::new)?;
    dynamic.transcode_to().map_err(Failure::new)
}
