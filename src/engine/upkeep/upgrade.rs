//! The engine's part in the upgrade from storage format 1: working out from each game's records what
//! it would have stored beside them today.

use std::time::Duration;

use futures_util::stream::{self, StreamExt, TryStreamExt};
use tokio::time::Instant;

use super::Registries;
use crate::common::time::Time;
use crate::engine::stored::history::History;
use crate::engine::{Error, Game, Registry, Shared, Stage, tags};
use crate::store::upgrade::{Backfill, Unindexed, Upgrade};

const PAGE: u32 = 1_000;
const GAMES_AT_ONCE: usize = 6;
const LOG_EVERY: Duration = Duration::from_secs(5);

impl Registries {
    /// If this is interrupted, the next start goes on from where it stopped.
    pub(in crate::engine) async fn upgrade(
        &self,
        shared: &Shared,
        store: &dyn Upgrade,
    ) -> Result<(), Error> {
        let mut logged: Option<Instant> = None;
        while let page = shared.read(store.unindexed(PAGE).await)?
            && let Some(&Unindexed { remaining: games_left, .. }) = page.first()
        {
            if logged.is_none_or(|at| at.elapsed() >= LOG_EVERY) {
                tracing::info!(games_left, "upgrading the store: adding its games to the feed");
                logged = Some(Instant::now());
            }
            let games = stream::iter(page).map(|game| self.backfill(game));
            let games = games.buffered(GAMES_AT_ONCE).try_collect().await?;
            shared.wrote(store.backfill(games).await)?;
        }
        shared.read(store.finish().await)?;
        if logged.is_some() {
            tracing::info!("the store is upgraded");
        }
        Ok(())
    }

    /// A damaged game keeps what can be read of it, and does not hold up the others.
    async fn backfill(&self, game: Unindexed) -> Result<Backfill, Error> {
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

impl<G: Game> Registry<G> {
    pub(super) async fn backfill_from_records(
        &self,
        Unindexed { key, id, time, .. }: Unindexed,
        filled: &mut Backfill,
    ) -> Result<(), Error> {
        let first = self.envelopes(id, key, 1, 1).await?.remove(0);
        let request = first.key;
        let mut history = History::<G>::from_envelope(id, first)?;
        let last_time = Time(time);
        let created = history.game.time().unwrap_or(last_time);
        filled.alias = request.as_ref().map(tags::request::<G>);
        filled.entries = history.first_entries(created);

        if history.game.stage() == Stage::Created {
            let waits = |game: &G| game.stage() == Stage::Created;
            history = self.replay_from(key, id, Some(history), waits).await?;
            if history.game.stage() == Stage::Started {
                filled.entries.push(history.entry(Stage::Started, created));
            }
        }
        let history = self.catch_up(self.find(id).await?, id, Some(history)).await?;
        let last_time = last_time.max(created);
        if history.game.stage() == Stage::Ended {
            filled.entries.push(history.entry(Stage::Ended, last_time));
        }
        filled.summary = Some(history.header(last_time).summary);
        Ok(())
    }
}
