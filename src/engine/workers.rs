//! Long computations, kept off the async threads and bounded in number.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Error;

/// More at once would multiply the memory that the largest analysis needs.
const MAX_RUNNING: usize = 4;
const MAX_ADMITTED: usize = 32;

pub struct Workers {
    running: Arc<Semaphore>,
    admitted: Arc<Semaphore>,
}

impl Default for Workers {
    fn default() -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            running: Semaphore::new(cores.min(MAX_RUNNING)).into(),
            admitted: Semaphore::new(MAX_ADMITTED).into(),
        }
    }
}

impl Workers {
    /// A place in the queue, or a refusal at once.
    pub fn admit(&self) -> Result<Ticket, Error> {
        let permit = Arc::clone(&self.admitted).try_acquire_owned();
        let permit =
            permit.map_err(|_| Error::LimitReached("too many long computations are under way"))?;
        Ok(Ticket { running: Arc::clone(&self.running), _permit: permit })
    }
}

pub struct Ticket {
    running: Arc<Semaphore>,
    _permit: OwnedSemaphorePermit,
}

impl Ticket {
    /// Work that has begun keeps its turn until it ends, even if its caller has gone.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let turn = Arc::clone(&self.running).acquire_owned().await;
        let work = move || {
            let _turn = turn;
            work()
        };
        Ok(tokio::task::spawn_blocking(work).await?)
    }
}
