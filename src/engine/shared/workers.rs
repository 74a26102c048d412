//! Long computations, kept off the async threads and bounded in number.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::common::budget::{Account, Budget, GuestId, Limit, Permit};
use crate::common::task;
use crate::engine::Error;

/// More at once would multiply the memory that the largest analysis needs.
const MAX_RUNNING: usize = 4;
const LANES: usize = 256;
const MAX_ADMITTED: usize = 32;
const COMPUTATIONS: Limit =
    Limit { name: "computations", message: "too many long computations are under way" };

pub struct Workers {
    running: Arc<Semaphore>,
    /// Guests leave a worker to trusted callers, if there are two.
    guests: Arc<Semaphore>,
    /// A guest's work waits here first, so it queues among other guests' one piece at a time.
    lanes: [Arc<Semaphore>; LANES],
    admitted: Budget,
}

impl Workers {
    pub(in crate::engine) fn new(cores: usize, reserve: bool) -> Self {
        let running = cores.min(MAX_RUNNING);
        Self {
            running: Semaphore::new(running).into(),
            guests: Semaphore::new((running - usize::from(reserve)).max(1)).into(),
            lanes: std::array::from_fn(|_| Semaphore::new(1).into()),
            admitted: Budget::new(&COMPUTATIONS, MAX_ADMITTED, reserve),
        }
    }

    /// A place in the queue, or a refusal at once.
    pub fn admit(&self, account: Account) -> Result<Ticket, Error> {
        let _permit = self.admitted.take(account, 1)?;
        let gates = match account {
            Account::Trusted => vec![&self.running],
            Account::Guest(GuestId(id)) => {
                let [lane, ..] = id.to_le_bytes();
                vec![&self.lanes[usize::from(lane)], &self.guests, &self.running]
            }
        };
        Ok(Ticket { gates: gates.into_iter().cloned().collect(), _permit })
    }
}

pub struct Ticket {
    /// What it must pass before it runs, in order.
    gates: Vec<Arc<Semaphore>>,
    _permit: Permit,
}

impl Ticket {
    /// Work that has begun keeps its turn and its place until it ends, even if its caller has gone.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let mut turn = Vec::new();
        for gate in &self.gates {
            turn.push(Arc::clone(gate).acquire_owned().await);
        }
        let work = move || {
            let _kept = (turn, self);
            work()
        };
        Ok(task::blocking(work).await?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_guests_queue_delays_the_others_by_one_piece_of_work_at_most() {
        let workers = Workers::new(2, true);
        let (begun, mut order) = tokio::sync::mpsc::unbounded_channel();
        let (greedy, other) = (Account::Guest(GuestId(1)), Account::Guest(GuestId(2)));
        let all = [greedy; 10].into_iter().chain([other, Account::Trusted]).map(|account| {
            let begun = begun.clone();
            workers.admit(account).unwrap().run(move || begun.send(account))
        });
        // No work can end until all of it has been queued.
        let everything = Arc::clone(&workers.running)
            .acquire_many_owned(workers.running.available_permits() as u32)
            .await;
        let mut all = std::pin::pin!(futures_util::future::join_all(all));
        assert!(futures_util::FutureExt::now_or_never(&mut all).is_none());
        drop(everything);
        all.await;
        let order: Vec<_> = std::iter::from_fn(|| order.try_recv().ok()).collect();
        assert!(order[..6].contains(&other) && order[..6].contains(&Account::Trusted), "{order:?}");
    }
}
