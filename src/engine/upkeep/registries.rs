//! The registries of every kind of game, for what is done to all of them alike.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use tokio::time::Instant;

use super::AnyRegistry;
use crate::common::ids::GameId;
use crate::common::lock::lock;
use crate::engine::{Error, Shared};
use crate::store::{Backfill, Unindexed};

const BACKFILL_PAGE: u32 = 1_000;
const BACKFILL_AT_ONCE: usize = 6;
const LOG_EVERY: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct Registries(Arc<Mutex<Vec<Arc<dyn AnyRegistry>>>>);

impl Registries {
    pub(in crate::engine) fn add(&self, games: Arc<dyn AnyRegistry>) {
        lock(&self.0).push(games);
    }

    pub(in crate::engine) fn all(&self) -> Vec<Arc<dyn AnyRegistry>> {
        lock(&self.0).clone()
    }

    /// Erases a game of any kind, if there is one with this id.
    pub async fn delete(&self, shared: &Shared, id: GameId) -> Result<(), Error> {
        for games in self.all() {
            match games.delete(id).await {
                Err(Error::GameNotFound) => {}
                deleted => return deleted,
            }
        }
        // It may be gone by an earlier attempt, which the store showed but never confirmed.
        shared.read(shared.store.confirm().await)
    }

    /// One round of evening out the servers' loads. A server that is draining takes no part.
    pub(in crate::engine) async fn balance(&self, shared: &Shared) -> Result<(), Error> {
        let count = || self.all().iter().map(|games| games.unfinished()).sum();
        let games = (!shared.draining.is_cancelled()).then(count);
        let Some(mut surplus) = shared.store.report_load(games) else { return Ok(()) };
        for games in self.all() {
            games.hand_over(&mut surplus).await?;
        }
        Ok(())
    }

    /// Gives the games of an older storage format what they lack. It can be stopped and run again.
    pub(in crate::engine) async fn backfill(&self, shared: &Shared) -> Result<(), Error> {
        let mut logged: Option<Instant> = None;
        while let (games_left @ 1.., page) =
            shared.read(shared.store.unindexed(BACKFILL_PAGE).await)?
        {
            if logged.is_none_or(|at| at.elapsed() >= LOG_EVERY) {
                tracing::info!(games_left, "upgrading the store: adding its games to the feed");
                logged = Some(Instant::now());
            }
            let games = stream::iter(page).map(|game| self.backfill_one(game));
            let games = games.buffered(BACKFILL_AT_ONCE).try_collect().await?;
            shared.wrote(shared.store.backfill(games).await)?;
        }
        if logged.is_some() {
            tracing::info!("the store is upgraded");
        }
        Ok(())
    }

    async fn backfill_one(&self, game: Unindexed) -> Result<Backfill, Error> {
        let mut filled =
            Backfill { key: game.key, summary: None, alias: None, entries: Vec::new() };
        if let Some(games) = self.all().into_iter().find(|games| games.kind() == game.kind) {
            match games.backfill(game, &mut filled).await {
                Ok(()) | Err(Error::GameNotFound) => {}
                Err(Error::Corrupt(cause)) => {
                    tracing::error!(game = %game.id, %cause, "the feed lacks what cannot be read of a game");
                }
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }
}
