//! `FeedService`: the beginnings and ends of all games, from a cursor on.

use std::sync::Arc;

use async_stream::try_stream;
use tokio::time::{Instant, timeout_at};
use tonic::{Code, Status};

use crate::common::corrupt::Corrupt;
use crate::common::labels::{Labels, MAX_LABELS};
use crate::common::protobuf::{enum_field, timestamp};
use crate::common::signer::Signer;
use crate::common::time::Time;
use crate::common::violations::Violations;
use crate::contract::fields::watch_feed_request;
use crate::engine::{Error, FeedReader, Milestone, Notice, Shared, Stage};
use crate::games::GameKind;
use crate::games::ladders::game::Ladders;
use crate::games::snake::game::Snake;
use crate::store::{FeedRow, Mark};
use crate::transport::heartbeat::QUIET;
use crate::transport::{ListLimit, Responses, Service, service, status};
use crate::v1::{self, ErrorReason, FeedChange, FeedEntry, WatchFeedResponse, feed_entry};

const CURSOR: &[u8] = b"feed cursor";
const LISTS: &[ListLimit] = &[
    ListLimit::new(watch_feed_request::CHANGES, 64),
    ListLimit::new(watch_feed_request::LABELS, MAX_LABELS),
];

service! {
    impl feed_service_server::FeedService for Handlers as FeedServiceServer;

    watch_feed(WatchFeedRequest) -> Responses<WatchFeedResponse> as WatchFeedStream: Trusted, lists LISTS;
}

pub fn service(shared: Arc<Shared>) -> Service {
    Arc::new(Handlers { shared }).service()
}

struct Handlers {
    shared: Arc<Shared>,
}

impl Handlers {
    async fn watch_feed(
        &self,
        request: v1::WatchFeedRequest,
    ) -> Result<Responses<WatchFeedResponse>, Status> {
        let (signer, from_now) = (self.shared.signer(), request.from_now);
        let (after, filter) = parse(request, signer).map_err(Error::Invalid)?;
        let mut reader = FeedReader::new(Arc::clone(&self.shared));
        let end = reader.end().await?;
        let mut mark = match after {
            Some(mark) => mark,
            None if from_now => end,
            None => reader.start().await?,
        };
        let mut rows = reader.after(mark).await?.ok_or_else(expired)?;

        let responses = try_stream! {
            let mut beat = Instant::now();
            loop {
                if beat <= Instant::now() {
                    yield WatchFeedResponse { cursor: cursor(signer, mark), entry: None };
                    beat = Instant::now() + QUIET;
                }
                if rows.is_empty() {
                    timeout_at(beat, reader.growth()).await.ok();
                }
                for row in rows {
                    mark = row.mark;
                    let entry = entry(row).map_err(|cause| damaged(cause, &cursor(signer, mark)))?;
                    if let Some(entry) = entry.filter(|entry| filter.passes(entry)) {
                        yield WatchFeedResponse { cursor: cursor(signer, mark), entry: Some(entry) };
                        beat = Instant::now() + QUIET;
                    }
                }
                rows = reader.after(mark).await?.ok_or_else(expired)?;
            }
        };
        Ok(Responses::new(responses))
    }
}

struct Filter {
    changes: Vec<FeedChange>,
    labels: Labels,
}

impl Filter {
    fn passes(&self, entry: &FeedEntry) -> bool {
        let has =
            |labels: &Labels| self.labels.iter().all(|(key, value)| labels.get(key) == Some(value));
        let is_labelled = match &entry.game {
            Some(feed_entry::Game::Ladders(game)) => has(&game.labels),
            Some(feed_entry::Game::Snake(game)) => has(&game.labels),
            None => false,
        };
        (self.changes.is_empty() || self.changes.contains(&entry.change()))
            && (is_labelled || entry.change() == FeedChange::Deleted)
    }
}

fn parse(
    request: v1::WatchFeedRequest,
    signer: Signer,
) -> Result<(Option<Mark>, Filter), Violations> {
    let v1::WatchFeedRequest { after_cursor, from_now, changes, labels } = request;
    let mut violations = Violations::default();
    let after = mark_in(signer, &after_cursor);
    if after.is_none() && !after_cursor.is_empty() {
        violations.add(
            "after_cursor",
            "not a cursor of this store's feed; send one unchanged, as it came",
        );
    }
    if from_now && !after_cursor.is_empty() {
        violations.add("from_now", "after_cursor is set too; give only one of them");
    }
    let change = |(i, &number): (usize, &i32)| {
        if number == 0 {
            violations.add(format_args!("changes[{i}]"), "is unspecified; name a change");
        }
        enum_field(format_args!("changes[{i}]"), number, &mut violations)
    };
    let changes = changes.iter().enumerate().map(change).collect();
    violations.check_labels(&labels);
    violations.or((after, Filter { changes, labels }))
}

fn cursor(signer: Signer, Mark { position, time }: Mark) -> String {
    signer.sign(CURSOR, &format!("{position}.{time}"))
}

fn mark_in(signer: Signer, cursor: &str) -> Option<Mark> {
    let (position, time) = signer.verify(CURSOR, cursor)?.split_once('.')?;
    Some(Mark { position: position.parse().ok()?, time: time.parse().ok()? })
}

/// `None` for what is left of a deleted game's entry.
fn entry(FeedRow { mark, body }: FeedRow) -> Result<Option<FeedEntry>, Corrupt> {
    let Some(body) = body else { return Ok(None) };
    let notice = Notice::unseal(&body)?;
    let (game_id, status) = (notice.id.to_string(), notice.status);
    let game = match GameKind::of(notice.kind).ok_or(Corrupt::IMPOSSIBLE)? {
        GameKind::Ladders => {
            let summary = notice.summary::<Ladders>()?;
            feed_entry::Game::Ladders(v1::GameSummary {
                game_id: game_id.clone(),
                status,
                ..summary
            })
        }
        GameKind::Snake => {
            let summary = notice.summary::<Snake>()?;
            feed_entry::Game::Snake(v1::SnakeGameSummary {
                game_id: game_id.clone(),
                status,
                ..summary
            })
        }
    };
    let change = match notice.milestone {
        Milestone::Reached(Stage::Created) => FeedChange::Created,
        Milestone::Reached(Stage::Started) => FeedChange::Started,
        Milestone::Reached(Stage::Ended) => FeedChange::Ended,
        Milestone::Deleted => FeedChange::Deleted,
    };
    let time = Some(timestamp(Time(mark.time)));
    Ok(Some(FeedEntry { change: change.into(), game_id, time, game: Some(game) }))
}

fn expired() -> Status {
    let message = "the feed no longer has this cursor's place; read it from its start, and skip the entries already handled";
    status::new(Code::OutOfRange, ErrorReason::CursorExpired, message, None)
}

/// A damaged entry ends the stream. Skipping it would break the promise that no entry is missing.
fn damaged(cause: Corrupt, cursor: &str) -> Status {
    tracing::error!(%cause, cursor, "an entry of the feed cannot be read");
    let message = format_args!(
        "the next entry cannot be read: {cause}; to go on without it, resume after the cursor {cursor}"
    );
    status::new(Code::DataLoss, ErrorReason::GameCorrupt, message, None)
}
