//! The prefix before each message of gRPC, gRPC-Web and Connect's streams: a flag, then the length.

use bytes::{BufMut, Bytes};
use prost::Message;

pub const PREFIX: usize = 5;
/// The flag of a compressed message. That of any other is 0.
pub const COMPRESSED: u8 = 1;

/// The length of the message that `framed` starts with, once its prefix has come.
pub fn message_length(framed: &[u8]) -> Option<usize> {
    let &[_, length @ ..] = framed.first_chunk::<PREFIX>()?;
    Some(usize::try_from(u32::from_be_bytes(length)).unwrap_or(usize::MAX))
}

/// Takes the first message off `framed`, if all of it has come.
pub fn next_message<'a>(framed: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (message, rest) = framed.get(PREFIX..)?.split_at_checked(message_length(framed)?)?;
    *framed = rest;
    Some(message)
}

/// Fills in the prefix at the start of `framed`, which one message follows.
pub fn write_prefix(flag: u8, framed: &mut [u8]) {
    if let Some((prefix, message)) = framed.split_first_chunk_mut::<PREFIX>() {
        let [a, b, c, d] = u32::try_from(message.len()).unwrap_or(u32::MAX).to_be_bytes();
        *prefix = [flag, a, b, c, d];
    }
}

pub fn put_message(message: &impl Message, batch: &mut Vec<u8>) {
    put_prefix(message.encoded_len(), batch);
    message.encode_raw(batch);
}

/// For a message that is not compressed.
pub fn put_prefix(length: usize, batch: &mut Vec<u8>) {
    batch.reserve(PREFIX + length);
    batch.put_u8(0);
    batch.put_u32(length.try_into().unwrap_or(u32::MAX));
}

/// Bytes that keep `permits` until the connection has sent them, which may outlast the call.
pub fn until_sent(bytes: Bytes, permits: impl Send + 'static) -> Bytes {
    struct Charged<P>(Bytes, P);

    impl<P> AsRef<[u8]> for Charged<P> {
        fn as_ref(&self) -> &[u8] {
            &self.0
        }
    }

    Bytes::from_owner(Charged(bytes, permits))
}
