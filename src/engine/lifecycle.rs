//! Starting and stopping the engine, and the periodic jobs that it runs in between.

use std::sync::Arc;
use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::sync::{SetOnce, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::memory::adoption::SURVEY_EVERY;
use super::upkeep::AnyRegistry;
use super::{Clock, Error, Game, Random, Registries, Registry, Shared};
use crate::common::lock::lock;
use crate::common::metrics::Metrics;
use crate::common::task;
use crate::common::time::Time;
use crate::store::upgrade::Upgrade;
use crate::store::{Mark, Store};

/// How often due games are woken.
const SWEEP_EVERY: Duration = Duration::from_millis(500);
/// How often due games are woken in a cluster. This leaves most of a second to load the games of a
/// server that stops.
const SWEEP_SHARED_EVERY: Duration = Duration::from_millis(200);
/// How often idle games are evicted, a failing store probed, and a cluster's loads compared.
const UPKEEP_EVERY: Duration = Duration::from_secs(1);
const DETECT_HANG_EVERY: Duration = Duration::from_millis(250);
const EVICT_AFTER: Duration = Duration::from_secs(30);
const DELETE_EVERY: Duration = Duration::from_mins(1);
/// How often a server of a cluster looks for new entries in the feed.
const POLL_FEED_EVERY: Duration = Duration::from_millis(100);

#[derive(Debug, Clone)]
pub struct Settings {
    /// The memory for the loaded games of each kind.
    pub max_game_bytes: usize,
    pub retain: Option<Duration>,
    /// Whether any caller can be trusted, so that each limit keeps a reserve.
    pub reserve: bool,
    pub clock: Clock,
    pub random: Random,
}

pub struct Engine {
    pub shared: Arc<Shared>,
    pub registries: Registries,
    settings: Settings,
    /// No periodic job runs before this is set.
    started: Arc<SetOnce<()>>,
    upkeep: CancellationToken,
}

impl Engine {
    pub fn new(store: Arc<dyn Store>, settings: Settings, metrics: Arc<Metrics>) -> Self {
        Self {
            shared: Arc::new(Shared::new(
                store,
                settings.clock,
                settings.random.clone(),
                settings.reserve,
                metrics,
            )),
            registries: Registries::default(),
            settings,
            started: Arc::default(),
            upkeep: CancellationToken::new(),
        }
    }

    pub fn register<G: Game>(&self) -> Arc<Registry<G>> {
        let games = Registry::new(Arc::clone(&self.shared), self.settings.max_game_bytes);
        self.schedule_game_upkeep(&games);
        self.registries.add(games.clone());
        games
    }

    /// Once every kind is registered: finishes upgrading the store, and sets due games moving.
    pub async fn start(&self, upgrade: Option<&dyn Upgrade>) -> Result<(), Error> {
        if let Some(store) = upgrade {
            self.registries.upgrade(&self.shared, store).await?;
        }
        self.schedule_store_upkeep();
        self.started.set(()).ok();
        Ok(())
    }

    /// `Some` while the store takes writes.
    pub fn health(&self) -> watch::Receiver<Option<Time>> {
        self.shared.health.up_since.subscribe()
    }

    /// Evicts every game that may be evicted.
    #[cfg(feature = "internals")]
    pub fn evict(&self) {
        self.registries.all().iter().for_each(|games| games.evict(Duration::ZERO));
    }

    /// Refuses new calls, and ends streams, timers, bots and clocks.
    pub fn stop(&self) {
        self.shared.stopping.store(true, Ordering::SeqCst);
        self.shared.draining.cancel();
        self.upkeep.cancel();
        self.shared.feed_grown.notify_waiters();
        self.registries.all().iter().for_each(|games| games.stop());
    }

    /// After `stop`: suspends the games, waits for every change, and frees them for other servers.
    pub async fn release(&self) {
        self.registries.all().into_iter().for_each(AnyRegistry::suspend);
        self.shared.commits.close();
        self.shared.commits.wait().await;
        self.shared.store.release().await;
    }

    /// After `release`, when no call is left.
    pub async fn close(&self) {
        self.shared.commits.wait().await;
        self.shared.store.close().await;
    }

    fn schedule_store_upkeep(&self) {
        self.repeat(UPKEEP_EVERY, Arc::clone(&self.shared), |shared| async move {
            shared.storage_rate.forget_idle();
            if shared.health.needs_probe() {
                shared.health.write(shared.store.probe()).await.ok();
            }
        });
        self.repeat(DETECT_HANG_EVERY, Arc::clone(&self.shared), |shared| async move {
            shared.health.detect_hang();
        });
        self.repeat(self.delete_every(), Arc::clone(&self.shared), |shared| async move {
            shared.read(shared.store.maintain().await)
        });
        if self.shared.store.is_shared() {
            let all = Arc::new((self.registries.clone(), Arc::clone(&self.shared)));
            self.repeat(UPKEEP_EVERY, all, |all| async move { all.0.balance(&all.1).await });
            let polled = Arc::new((Arc::clone(&self.shared), Mutex::new(Mark::default())));
            self.repeat(POLL_FEED_EVERY, polled, |polled| async move {
                let (shared, seen) = &*polled;
                if let Ok(end) = shared.store.feed_end().await
                    && std::mem::replace(&mut *lock(seen), end) != end
                {
                    shared.feed_grown.notify_waiters();
                }
            });
        }
    }

    fn delete_every(&self) -> Duration {
        self.settings.retain.map_or(DELETE_EVERY, |retain| retain.clamp(UPKEEP_EVERY, DELETE_EVERY))
    }

    /// A job that fails has logged why, and its next run tries again.
    fn schedule_game_upkeep<G: Game>(&self, games: &Arc<Registry<G>>) {
        self.repeat(UPKEEP_EVERY, Arc::clone(games), |games| async move {
            games.evict(EVICT_AFTER);
            games.reload_watched();
        });
        let sweep = if self.shared.store.is_shared() { SWEEP_SHARED_EVERY } else { SWEEP_EVERY };
        self.repeat(sweep, Arc::clone(games), |games| async move { games.wake_due().await });
        if self.shared.store.is_shared() {
            self.repeat(SURVEY_EVERY, Arc::clone(games), |games| async move {
                games.adoptions.survey(&*games.shared.store, G::KIND, games.shared.clock).await
            });
        }
        if let Some(retain) = self.settings.retain {
            self.repeat(self.delete_every(), Arc::clone(games), move |games| async move {
                games.delete_old(retain).await
            });
        }
    }

    /// Runs `job` from the engine's start to its stop, with a pause of `every` between runs.
    /// Each run is a task of its own, so that a panic in one does not end the schedule.
    pub fn repeat<T, Job>(
        &self,
        every: Duration,
        with: Arc<T>,
        job: impl Fn(Arc<T>) -> Job + Send + 'static,
    ) where
        T: Send + Sync + 'static,
        Job: Future<Output: Send> + Send + 'static,
    {
        let started = Arc::clone(&self.started);
        task::spawn(self.upkeep.clone().run_until_cancelled_owned(async move {
            started.wait().await;
            loop {
                AbortOnDropHandle::new(task::spawn(job(Arc::clone(&with)))).await.ok();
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
