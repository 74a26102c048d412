//! A watcher's stream: from memory while it keeps up, and from the store when it does not.

use std::sync::Arc;
use std::time::Duration;

use async_stream::try_stream;
use futures_util::StreamExt;
use prost::Message;

use super::error::Error;
use super::game::{Ladders, Update};
use super::rules::Status;
use crate::engine::{Next, Registry};
use crate::transport::heartbeat::{Heartbeat, QUIET};
use crate::transport::{Call, Responses};
use crate::v1::{self, watch_game_response};

/// How much a watcher who is behind holds at once.
const PAGE: u32 = 48;
const PAGE_BYTES: usize = 4 << 10;

/// Every event after `after`, or else a snapshot and every event after that.
pub async fn watch(
    games: Arc<Registry<Ladders>>,
    call: Call,
    after: Option<u32>,
    heartbeats: bool,
) -> Result<Responses<v1::WatchGameResponse>, Error> {
    let following = games.follow(call, |ladders, newest| {
        if after.is_some_and(|after| after > newest) {
            return Err(Error::SequenceAhead { newest });
        }
        let nothing_to_come =
            ladders.game.status == Status::Over && after.is_none_or(|after| after == newest);
        Ok((after.is_none().then(|| snapshot(ladders)), nothing_to_come))
    });
    let ((snapshot, mut over), mut cursor) = following.await?;
    let starts_quiet = after.map(u64::from) == Some(cursor.position);
    cursor.position = after.map_or(cursor.position, u64::from);

    let responses = try_stream! {
        if let Some(snapshot) = snapshot {
            yield snapshot.into();
        }
        while !over {
            match cursor.advance().await? {
                Next::Update(update) => {
                    over = update.is_last;
                    yield update.response;
                }
                Next::Behind { newest } => {
                    let [read, newest] = [cursor.position, newest].map(|n| u32::try_from(n).unwrap_or(u32::MAX));
                    let page = games.facts(&cursor, read, PAGE.min(newest - read), PAGE_BYTES);
                    // An event is large, so no waiting watcher holds room for one.
                    let page = page.await?.map(|event| event.map(|it| Update::new(&it, &it.encode_to_vec())));
                    for update in page {
                        let update = update?;
                        cursor.position += 1;
                        over = update.is_last;
                        yield update.response;
                    }
                }
            }
        }
    };
    let responses = Responses::encoded(responses.boxed());
    if !heartbeats {
        return Ok(responses);
    }
    Ok(Heartbeat::first_after(if starts_quiet { Duration::ZERO } else { QUIET }).among(responses))
}

fn snapshot(ladders: &Ladders) -> Vec<u8> {
    let update = Some(watch_game_response::Update::Snapshot(ladders.snapshot()));
    v1::WatchGameResponse { update }.encode_to_vec()
}
