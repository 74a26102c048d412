//! Long computations, kept off the async threads and bounded in number.

use std::sync::Arc;

use tokio::sync::Semaphore;

use super::Error;
use crate::common::budget::{Account, Budget, Limit, Permit};

/// More at once would multiply the memory that the largest analysis needs.
const MAX_RUNNING: usize = 4;
const MAX_ADMITTED: usize = 32;
const COMPUTATIONS: Limit =
    Limit { name: "computations", message: "too many long computations are under way" };

pub struct Workers {
    running: Arc<Semaphore>,
    admitted: Budget,
}

impl Workers {
    pub(super) fn new(reserve: bool) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            running: Semaphore::new(cores.min(MAX_RUNNING)).into(),
            admitted: Budget::new(&COMPUTATIONS, MAX_ADMITTED, reserve),
        }
    }

    /// A place in the queue, or a refusal at once.
    pub fn admit(&self, account: Account) -> Result<Ticket, Error> {
        Ok(Ticket { running: Arc::clone(&self.running), _permit: self.admitted.take(account, 1)? })
    }
}

pub struct Ticket {
    running: Arc<Semaphore>,
    _permit: Permit,
}

impl Ticket {
    /// Work that has begun keeps its turn and its place until it ends, even if its caller has gone.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = Arc::clone(&self.running).acquire_owned().await;
        let work = move || {
            let _kept = (turn, self);
            work()
        };
        Ok(tokio::task::spawn_blocking(work).await?)
    }
}
