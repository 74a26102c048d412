//! An event as its watchers get it, encoded once for all of them and for the store.

use bytes::Bytes;

use crate::common::protobuf::{begin_field, field_bytes};
use crate::contract::fields::watch_game_response;
use crate::v1;

const EVENT_FIELD: u32 = watch_game_response::EVENT.number();

#[derive(Clone)]
pub struct Update {
    /// An encoded `WatchGameResponse`.
    pub response: Bytes,
    pub is_last: bool,
}

impl Update {
    pub fn new(event: &v1::GameEvent, encoded: &[u8]) -> Self {
        let mut response = Vec::with_capacity(field_bytes(EVENT_FIELD, encoded.len()));
        begin_field(EVENT_FIELD, encoded.len(), &mut response);
        response.extend_from_slice(encoded);
        Self { response: response.into(), is_last: event.outcome.is_some() }
    }
}
