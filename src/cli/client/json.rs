//! The contract's messages in protobuf's canonical JSON.

use std::sync::LazyLock;

use prost::Message;
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage, MessageDescriptor};

use super::failure::{Failure, Result};
use crate::v1;

/// A generated message, by its name in the contract.
pub trait Named: Message + Default {
    const NAME: &str;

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
        }
    )*};
}
named!(AnalyzeBoardResponse, CreateGameRequest, GameEvent, WatchSnakeGameResponse);

/// One line, with its keys sorted so that equal messages give equal lines.
pub fn write<M: Named>(message: &M) -> Result<String> {
    let mut dynamic = DynamicMessage::new(M::descriptor());
    dynamic.transcode_from(message).map_err(Failure::new)?;
    Ok(serde_json::to_value(&dynamic).map_err(Failure::new)?.to_string())
}

/// Skips the fields that a later version added.
pub fn read<M: Named>(line: &str) -> Result<M> {
    let mut json = serde_json::Deserializer::from_str(line);
    let options = DeserializeOptions::new().deny_unknown_fields(false);
    let dynamic = DynamicMessage::deserialize_with_options(M::descriptor(), &mut json, &options)
        .map_err(Failure::new)?;
    json.end().map_err(Failure::new)?;
    dynamic.transcode_to().map_err(Failure::new)
}
