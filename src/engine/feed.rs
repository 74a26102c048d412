//! The feed: what its entries hold, and reading them in order.

use std::sync::Arc;

use prost::Message;
use tokio::sync::watch;
use uuid::Uuid;

use super::envelope::{Location, decode, fixed, stored};
use super::{Error, Game, Shared, Stage};
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::task;
use crate::common::time::Time;
use crate::store::{Entry, FeedRow, Kind, Mark};

/// The most that a reader holds at once.
const PAGE: u32 = 256;
const PAGE_BYTES: usize = 64 << 10;
const LOCATION: Location = Location { game: GameId(Uuid::nil()), number: 0 };

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Milestone {
    Reached(Stage),
    Deleted,
}

/// In the order of their stored numbers, from 1.
const MILESTONES: [Milestone; 4] = [
    Milestone::Reached(Stage::Created),
    Milestone::Reached(Stage::Started),
    Milestone::Reached(Stage::Ended),
    Milestone::Deleted,
];

/// What one entry says.
pub struct Notice {
    pub kind: Kind,
    pub id: GameId,
    pub milestone: Milestone,
    pub status: i32,
    summary: Vec<u8>,
}

impl Notice {
    pub(super) fn reached<G: Game>(id: GameId, stage: Stage, game: &G, time: Time) -> Entry {
        let (status, summary) = (game.status(), game.summary(time).encode_to_vec());
        Self { kind: G::KIND, id, milestone: Milestone::Reached(stage), status, summary }.seal(time)
    }

    pub(super) fn deleted(kind: Kind, id: GameId, time: Time) -> Entry {
        Self { kind, id, milestone: Milestone::Deleted, status: 0, summary: Vec::new() }.seal(time)
    }

    fn seal(self, time: Time) -> Entry {
        let number = (1..).zip(MILESTONES).find(|(_, milestone)| *milestone == self.milestone);
        let notice = stored::Notice {
            kind: self.kind.0.into(),
            game_id: self.id.0.into_bytes().into(),
            milestone: number.map_or(0, |(number, _)| number),
            status: self.status,
            summary: self.summary,
        };
        Entry { time: time.0, body: LOCATION.seal(&notice) }
    }

    pub fn unseal(body: &[u8]) -> Result<Self, Corrupt> {
        let stored::Notice { kind, game_id, milestone, status, summary } = LOCATION.unseal(body)?;
        let known = (1..).zip(MILESTONES).find(|(number, _)| *number == milestone);
        Ok(Self {
            kind: Kind(kind.try_into().map_err(|_| Corrupt::IMPOSSIBLE)?),
            id: GameId(Uuid::from_bytes(fixed(game_id)?)),
            milestone: known.ok_or(Corrupt::IMPOSSIBLE)?.1,
            status,
            summary,
        })
    }

    pub fn summary<G: Game>(&self) -> Result<G::Summary, Corrupt> {
        decode(&self.summary)
    }
}

/// Reads the feed a page at a time. Nobody waits for it, and nothing queues for it.
pub struct Reader {
    shared: Arc<Shared>,
    grown: watch::Receiver<()>,
}

impl Reader {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { grown: shared.feed_grown.subscribe(), shared }
    }

    /// The place after every change that has been answered.
    pub async fn end(&self) -> Result<Mark, Error> {
        self.shared.check_running()?;
        self.shared.read(self.shared.store.feed_end().await)
    }

    /// The place before the oldest entry that is kept.
    pub async fn start(&self) -> Result<Mark, Error> {
        let first = self.shared.read(self.shared.store.feed(0, 1, PAGE_BYTES).await)?;
        Ok(first.first().map(|row| row.mark).unwrap_or_default())
    }

    /// The next rows, or `None` if the feed has no such place as `mark`. They are read in a task of
    /// their own, since a stream whose reader has stopped may be left at any await.
    pub async fn after(&mut self, mark: Mark) -> Result<Option<Vec<FeedRow>>, Error> {
        self.grown.mark_unchanged();
        self.shared.check_running()?;
        let store = Arc::clone(&self.shared.store);
        let reading = task::apart(async move { store.feed(mark.position, PAGE, PAGE_BYTES).await });
        let mut rows = self.shared.read(reading.await?)?.into_iter();
        Ok(rows.next().filter(|first| first.mark == mark).map(|_| rows.collect()))
    }

    /// Returns when there may be more than `after` last gave, or the server is stopping.
    pub async fn growth(&mut self) {
        self.grown.changed().await.ok();
    }
}
