//! What all the games of a server share.

mod health;
pub mod storage_rate;
pub mod workers;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::health::StoreHealth;
use self::storage_rate::StorageRate;
use self::workers::Workers;
use crate::common::budget::{Budget, Limit};
use crate::common::metrics::Metrics;
use crate::common::signer::Signer;
use crate::common::unstoppable::Unstoppable;
use crate::engine::{Clock, Error, Random};
use crate::store::{Store, StoreError};

/// How many steps a second guests' games may take on the server's clock, for each core. That is a
/// little under half of the core's time.
const STEPS_A_CORE: usize = 100_000;
const CLOCKS: Limit = Limit { name: "clocks", message: "too many games are on the server's clock" };

pub struct Shared {
    pub clock: Clock,
    pub random: Random,
    pub workers: Workers,
    pub store: Arc<dyn Store>,
    pub(in crate::engine) health: StoreHealth,
    pub(in crate::engine) storage_rate: StorageRate,
    /// The steps a second of guests' games that are on the server's clock.
    pub clocks: Budget,
    pub metrics: Arc<Metrics>,
    /// Changes on their way to the store, which stopping waits for.
    pub(in crate::engine) commits: TaskTracker,
    pub(in crate::engine) stopping: AtomicBool,
    /// Cancelled when the server stops, or some time before, so that work goes elsewhere.
    pub draining: CancellationToken,
    /// Wakes the feed's readers, in the order in which they began to wait.
    pub(in crate::engine) feed_grown: Arc<Notify>,
    /// Whether any caller can be trusted, so that each limit keeps a reserve.
    reserve: bool,
}

impl Shared {
    pub(in crate::engine) fn new(
        store: Arc<dyn Store>,
        clock: Clock,
        random: Random,
        reserve: bool,
        metrics: Arc<Metrics>,
    ) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            clock,
            random,
            workers: Workers::new(cores, reserve),
            store,
            health: StoreHealth::new(clock, metrics.store_up.clone()),
            metrics,
            commits: TaskTracker::new(),
            stopping: AtomicBool::new(false),
            draining: CancellationToken::new(),
            feed_grown: Arc::default(),
            clocks: Budget::new(&CLOCKS, STEPS_A_CORE * cores, false),
            storage_rate: StorageRate::default(),
            reserve,
        }
    }

    pub fn budget(&self, limit: &'static Limit, total: usize) -> Budget {
        Budget::new(limit, total, self.reserve)
    }

    pub fn check_running(&self) -> Result<(), Error> {
        if self.stopping.load(Ordering::SeqCst) { Err(Error::ShuttingDown) } else { Ok(()) }
    }

    pub fn signer(&self) -> Signer {
        Signer(self.store.secret())
    }

    /// Notes what a read says of the store's health, and turns its error into one for a caller.
    pub fn read<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        self.health.read(result)
    }

    /// As `read`, for a write.
    pub fn wrote<T>(&self, result: Result<T, StoreError>) -> Result<T, Error> {
        self.health.wrote(result)
    }

    /// Runs a commit to its end, even if its caller hangs up or the server is stopping.
    pub(in crate::engine) fn run_to_completion<T, E, F>(
        &self,
        commit: F,
    ) -> impl Future<Output = Result<T, E>> + use<T, E, F>
    where
        T: Send,
        E: From<Error> + Send,
        F: Future<Output = Result<T, E>> + Send + 'static,
    {
        let commit = Unstoppable::new(self.commits.track_future(commit));
        async { commit.await.map_err(Error::from)? }
    }
}
