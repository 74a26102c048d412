//! Runs games: one lock for each, and one path from a decision to the disk and on to watchers.

mod clock;
mod error;
mod game;
pub mod ladders;
mod live;
mod memory;
mod registry;
mod retries;
mod shared;
mod slot;
pub mod snake;
mod watchers;
mod workers;

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

pub use self::clock::Clock;
pub use self::error::Error;
pub use self::game::Game;
use self::ladders::Ladders;
#[cfg(feature = "internals")]
pub use self::live::History;
pub use self::registry::{Call, Creator, Grant, PageRequest, Registry};
use self::shared::Shared;
use self::snake::Snake;
use crate::metrics::Metrics;
use crate::rules::time::Time;
use crate::store::Store;

/// How often due games are woken.
const SWEEP_EVERY: Duration = Duration::from_millis(500);
/// The same in a cluster, where it leaves most of a second to load the games of a server that stops.
const SWEEP_SHARED_EVERY: Duration = Duration::from_millis(200);
/// How often idle games are evicted and a failing store probed.
const UPKEEP_EVERY: Duration = Duration::from_secs(1);
const EVICT_AFTER: Duration = Duration::from_secs(30);
const DELETE_EVERY: Duration = Duration::from_mins(1);

pub type Stream<T> = Pin<Box<dyn tokio_stream::Stream<Item = Result<T, Error>> + Send>>;

#[derive(Debug, Clone, Copy)]
pub struct Settings {
    /// For the loaded games of each kind.
    pub max_game_bytes: usize,
    pub retain: Option<Duration>,
    pub clock: Clock,
}

pub struct Engine {
    pub ladders: Arc<Registry<Ladders>>,
    pub snakes: Arc<Registry<Snake>>,
    shared: Arc<Shared>,
    upkeep: CancellationToken,
}

impl Engine {
    /// Stored games that are due start moving at once.
    pub fn start(store: Arc<dyn Store>, settings: Settings, metrics: Arc<Metrics>) -> Self {
        let shared = Arc::new(Shared::new(store, settings.clock, metrics));
        let engine = Self {
            ladders: Registry::new(Arc::clone(&shared), settings.max_game_bytes),
            snakes: Registry::new(Arc::clone(&shared), settings.max_game_bytes),
            shared: Arc::clone(&shared),
            upkeep: CancellationToken::new(),
        };
        engine.keep_up(&engine.ladders, settings.retain);
        engine.keep_up(&engine.snakes, settings.retain);
        engine.repeat(UPKEEP_EVERY, shared, |shared| async move {
            if !shared.store_is_up() {
                shared.wrote(shared.store.probe().await).ok();
            }
        });
        engine
    }

    /// `Some` while the store takes writes.
    pub fn health(&self) -> watch::Receiver<Option<Time>> {
        self.shared.up_since.subscribe()
    }

    #[cfg(feature = "internals")]
    pub fn workers(&self) -> &workers::Workers {
        &self.shared.workers
    }

    /// Refuses new calls, and ends streams, timers, bots and clocks.
    pub fn stop(&self) {
        self.shared.stopping.store(true, Ordering::SeqCst);
        self.upkeep.cancel();
        self.ladders.stop();
        self.snakes.stop();
    }

    /// After `stop`: waits for the changes under way, and frees the games for other servers.
    pub async fn release(&self) {
        self.shared.commits.close();
        self.shared.commits.wait().await;
        self.shared.store.release().await;
    }

    /// After `release`, when no call is left.
    pub async fn close(&self) {
        self.shared.commits.wait().await;
        self.shared.store.close().await;
    }

    /// A round that fails has been logged, and the next one tries again.
    fn keep_up<G: Game>(&self, games: &Arc<Registry<G>>, retain: Option<Duration>) {
        self.repeat(UPKEEP_EVERY, Arc::clone(games), |games| async move {
            games.evict(EVICT_AFTER);
            games.revive();
        });
        let sweep = if self.shared.store.is_shared() { SWEEP_SHARED_EVERY } else { SWEEP_EVERY };
        self.repeat(sweep, Arc::clone(games), |games| async move { games.wake_due().await });
        if let Some(retain) = retain {
            let every = retain.clamp(UPKEEP_EVERY, DELETE_EVERY);
            self.repeat(every, Arc::clone(games), move |games| async move {
                games.delete_old(retain).await
            });
        }
    }

    /// Each round is a task of its own, so that a panic in one does not end the rest.
    fn repeat<T, Round>(
        &self,
        every: Duration,
        with: Arc<T>,
        round: impl Fn(Arc<T>) -> Round + Send + 'static,
    ) where
        T: Send + Sync + 'static,
        Round: Future<Output: Send> + Send + 'static,
    {
        tokio::spawn(self.upkeep.clone().run_until_cancelled_owned(async move {
            loop {
                tokio::spawn(round(Arc::clone(&with))).await.ok();
                sleep(every).await;
            }
        }));
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.stop();
    }
}
