//! Deleting the games that `--retain` no longer keeps.

use std::sync::Arc;
use std::time::Duration;

use super::Registry;
use crate::engine::{Error, Game};
use crate::store::{Scan, Timed};

const PAGE: u32 = 100;

impl<G: Game> Registry<G> {
    /// Deletes the games that are not loaded, and whose last record and any deadline are older
    /// than `retain`.
    pub(in crate::engine) async fn delete_old(
        self: &Arc<Self>,
        retain: Duration,
    ) -> Result<(), Error> {
        // A deadline that an outage let pass is still waited on, however long ago that was.
        self.wake_due().await.ok();
        let mut scan = Scan {
            kind: G::KIND,
            until: self.shared.clock.now().minus(retain).0,
            after: None,
            limit: PAGE,
        };
        while let page = self.shared.health.read(self.shared.store.quiet(scan).await)?
            && let Some(&last) = page.last()
        {
            // Together, so that the deletions share a sync.
            let mut deletions = tokio::task::JoinSet::new();
            for game in page {
                deletions.spawn(Arc::clone(self).delete(game, scan.until));
            }
            deletions.join_all().await.into_iter().collect::<Result<(), Error>>()?;
            scan.after = Some(last);
        }
        self.shared.health.read(self.shared.store.finish_deletions().await)
    }

    async fn delete(
        self: Arc<Self>,
        Timed { id, key, .. }: Timed,
        until: i64,
    ) -> Result<(), Error> {
        let mut guard = self.lock(id).await?;
        if guard.live.is_some() || guard.slot.watchers.is_watched() {
            return Ok(());
        }
        let deleted = self.shared.health.wrote(self.shared.store.delete_if_quiet(key, until).await);
        self.retire(&mut guard, Error::GameNotFound);
        match deleted {
            Ok(true) => tracing::debug!(game = %id, "deleted an old game"),
            Ok(false) | Err(Error::Corrupt(_)) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }
}
