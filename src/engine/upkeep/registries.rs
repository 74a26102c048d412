//! The registries of every kind of game, for what is done to all of them alike.

use std::sync::{Arc, Mutex};

use super::AnyRegistry;
use crate::common::ids::GameId;
use crate::common::lock::lock;
use crate::engine::{Error, Shared};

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
        // An earlier attempt may have deleted the game in a write that is visible but not yet
        // durable.
        shared.read(shared.store.confirm().await)
    }

    /// Reports this server's load, and hands over any surplus. A server that is draining takes no
    /// part.
    pub(in crate::engine) async fn balance(&self, shared: &Shared) -> Result<(), Error> {
        let count = || self.all().iter().map(|games| games.unfinished()).sum();
        let games = (!shared.draining.is_cancelled()).then(count);
        let Some(mut surplus) = shared.store.report_load(games) else { return Ok(()) };
        for games in self.all() {
            games.hand_over(&mut surplus).await?;
        }
        Ok(())
    }
}
