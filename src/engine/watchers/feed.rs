//! Reading the feed's entries in order.

use std::pin::Pin;
use std::sync::Arc;

use tokio::sync::futures::OwnedNotified;

use crate::common::task;
use crate::engine::{Error, Shared};
use crate::store::{FeedRow, Mark};

/// The most that a reader holds at once.
const PAGE: u32 = 256;
const PAGE_BYTES: usize = 64 << 10;

/// Reads the feed a page at a time. No write waits for a reader, and nothing is buffered for one.
pub struct FeedReader {
    shared: Arc<Shared>,
    grown: Pin<Box<OwnedNotified>>,
}

impl FeedReader {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { grown: Box::pin(Arc::clone(&shared.feed_grown).notified_owned()), shared }
    }

    /// The position after every change that has been answered.
    pub async fn end(&self) -> Result<Mark, Error> {
        self.shared.check_running()?;
        self.shared.read(self.shared.store.feed_end().await)
    }

    /// The position before the oldest entry that is kept.
    pub async fn start(&self) -> Result<Mark, Error> {
        let first = self.shared.read(self.shared.store.feed(0, 1, PAGE_BYTES).await)?;
        Ok(first.first().map(|row| row.mark).unwrap_or_default())
    }

    /// The next rows, or `None` if the feed no longer has the position `mark`. They are read in a
    /// task of their own, since a stream whose client has stopped reading may be left at any await.
    pub async fn after(&mut self, mark: Mark) -> Result<Option<Vec<FeedRow>>, Error> {
        self.grown.set(Arc::clone(&self.shared.feed_grown).notified_owned());
        self.shared.check_running()?;
        let store = Arc::clone(&self.shared.store);
        let reading =
            task::detached(async move { store.feed(mark.position, PAGE, PAGE_BYTES).await });
        let mut rows = self.shared.read(reading.await?)?.into_iter();
        Ok(rows.next().filter(|first| first.mark == mark).map(|_| rows.collect()))
    }

    /// Returns when there may be more than `after` last gave, or the server is stopping.
    pub async fn growth(&mut self) {
        self.grown.as_mut().await;
    }
}
