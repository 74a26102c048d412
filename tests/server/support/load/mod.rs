//! Players and watchers that ride out any failure, and an audit of all that they were told.
//!
//! A scenario is an `async fn(Run) -> Checked` in a file of its own. It plays until the run stops,
//! and leaves audits to be made once every game is over.

mod answers;
pub mod endings;
pub mod feed;
pub mod leaderboards;
pub mod lobbies;
pub mod matches;
pub mod presence;
pub mod quiz;
pub mod race;
pub mod removals;
mod run;
pub mod snake;
mod stored;
mod table;
pub mod timers;
pub mod windows;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, SystemTime};

use futures_util::future::try_join_all;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

pub use self::run::Run;
use self::run::Shared;
use super::Client;
use super::model::{Checked, violation};

/// Gives a client of some server. It is asked again for each attempt.
pub type Dial = Arc<dyn Fn() -> Client + Send + Sync>;

const PATIENCE: Duration = Duration::from_mins(2);

pub struct Load {
    /// The games that [`Load::start`] made.
    pub games: Vec<String>,
    shared: Arc<Shared>,
    progress: Vec<watch::Receiver<u32>>,
    scenarios: JoinSet<Checked>,
}

impl Load {
    /// Starts `count` games, each with three players racing for the dice and a watcher.
    pub async fn start(dial: Dial, count: usize, pause: Duration) -> Self {
        let mut load = Self::new(dial, pause);
        for seed in 0..count {
            let run = load.run(seed as u64);
            let table = race::create(&run).await.unwrap();
            load.games.push(table.id.clone());
            load.scenarios.spawn(race::race(table));
        }
        load
    }

    /// `pause` is the unit of the time that players take.
    pub fn new(dial: Dial, pause: Duration) -> Self {
        let shared = Arc::new(Shared::new(dial, pause));
        Self { games: Vec::new(), shared, progress: Vec::new(), scenarios: JoinSet::new() }
    }

    pub fn add<F>(&mut self, seed: u64, scenario: impl FnOnce(Run) -> F)
    where
        F: Future<Output = Checked> + Send + 'static,
    {
        let run = self.run(seed);
        self.scenarios.spawn(scenario(run));
    }

    fn run(&mut self, seed: u64) -> Run {
        let (progress, seen) = watch::channel(0);
        self.progress.push(seen);
        Run::new(Arc::clone(&self.shared), progress, seed)
    }

    /// Has callers retry after `SERVER_FAULT`, which is otherwise a violation.
    pub fn expect_panics(&self) {
        self.shared.expects_panics.store(true, SeqCst);
    }

    /// For a server whose clock is not the system's.
    pub fn set_time(&self, now: SystemTime) {
        *self.shared.epoch.lock().unwrap() = (now, tokio::time::Instant::now());
    }

    /// Tells the audits that there was no server for this time, by the server's clock.
    pub fn note_outage(&self, outage: Range<SystemTime>) {
        self.shared.outages.lock().unwrap().push(outage);
    }

    /// Waits until every scenario has made that many more steps. In a race, a step is an event.
    pub async fn try_advance(&mut self, steps: u32) -> Checked {
        let advancing = self.progress.iter_mut().map(|progress| {
            let goal = *progress.borrow() + steps;
            async move { progress.wait_for(|&now| now >= goal).await.map(drop) }
        });
        tokio::select! {
            biased;
            Ok(_) = try_join_all(advancing) => Ok(()),
            Some(ended) = self.scenarios.join_next() => {
                Err(ended.unwrap().expect_err("a scenario ended before the run did"))
            }
            () = tokio::time::sleep(PATIENCE) => Err(violation!(Recovery, "the games stopped moving")),
        }
    }

    pub async fn advance(&mut self, steps: u32) {
        self.try_advance(steps).await.unwrap();
    }

    /// Has the scenarios end their games.
    pub async fn stop(&mut self) -> Checked {
        self.shared.stopping.store(true, SeqCst);
        let stuck = |_| violation!(Recovery, "a game or a stream never ended");
        while let Some(ended) =
            timeout(PATIENCE, self.scenarios.join_next()).await.map_err(stuck)?
        {
            ended.unwrap()?;
        }
        Ok(())
    }

    /// After [`Load::stop`], holds all that anybody was told against what is stored.
    /// Gives the cases that the scenarios [covered](Run::cover).
    pub async fn audit(self) -> Checked<BTreeSet<String>> {
        let audits = std::mem::take(&mut *self.shared.audits.lock().unwrap());
        let stuck = |_| violation!(Recovery, "a stored history cannot be read to its end");
        for audit in audits {
            timeout(PATIENCE, audit).await.map_err(stuck)??;
        }
        Ok(std::mem::take(&mut self.shared.covered.lock().unwrap()))
    }

    pub async fn check(mut self) {
        self.stop().await.unwrap();
        self.audit().await.unwrap();
    }
}
