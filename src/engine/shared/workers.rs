//! Long computations, kept off the async threads and bounded in number.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::common::budget::{Account, Budget, GuestId, Limit, Permit};
use crate::common::task;
use crate::engine::Error;

/// More at once would multiply the memory that the largest analysis needs.
const MAX_RUNNING: usize = 4;
const GUEST_QUEUES: usize = 256;
const MAX_QUEUED: usize = 32;
const COMPUTATIONS: Limit =
    Limit { name: "computations", message: "too many long computations are under way" };

pub struct Workers {
    running: Arc<Semaphore>,
    /// Guests leave a worker to trusted callers, if there are two.
    guests: Arc<Semaphore>,
    /// Each guest's work waits in one of these first, so that only one piece of it at a time
    /// competes with other guests'.
    guest_queues: [Arc<Semaphore>; GUEST_QUEUES],
    queued: Budget,
}

impl Workers {
    pub(in crate::engine) fn new(cores: usize, reserve: bool) -> Self {
        let running = cores.min(MAX_RUNNING);
        Self {
            running: Semaphore::new(running).into(),
            guests: Semaphore::new((running - usize::from(reserve)).max(1)).into(),
            guest_queues: std::array::from_fn(|_| Semaphore::new(1).into()),
            queued: Budget::new(&COMPUTATIONS, MAX_QUEUED, reserve),
        }
    }

    /// Takes a place in the queue for a worker, or is refused at once.
    pub fn enqueue(&self, account: Account) -> Result<Ticket, Error> {
        let mut ticket = self.enqueue_for_many(account)?;
        if let Account::Guest(GuestId(id)) = account {
            let [queue, ..] = id.to_le_bytes();
            ticket.semaphores.insert(0, Arc::clone(&self.guest_queues[usize::from(queue)]));
        }
        Ok(ticket)
    }

    /// The same for work that other callers wait for too. It counts against `account`, but does not
    /// wait behind that guest's other work, or the guest could keep them all waiting.
    pub fn enqueue_for_many(&self, account: Account) -> Result<Ticket, Error> {
        let _permit = self.queued.take(account, 1)?;
        let semaphores = match account {
            Account::Trusted => vec![&self.running],
            Account::Guest(_) => vec![&self.guests, &self.running],
        };
        Ok(Ticket { semaphores: semaphores.into_iter().cloned().collect(), _permit })
    }
}

pub struct Ticket {
    /// The work runs once it has a permit of each, taken in order.
    semaphores: Vec<Arc<Semaphore>>,
    _permit: Permit,
}

impl Ticket {
    /// Work that has begun keeps its permits until it ends, even if its caller has gone.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        let mut permits = Vec::new();
        for semaphore in &self.semaphores {
            permits.push(Arc::clone(semaphore).acquire_owned().await);
        }
        let work = move || {
            let _kept = (permits, self);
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
        let tickets = [greedy; 10].map(|greedy| ("greedy", workers.enqueue(greedy)));
        let others = [
            ("other", workers.enqueue(other)),
            ("trusted", workers.enqueue(Account::Trusted)),
            ("for many", workers.enqueue_for_many(greedy)),
        ];
        let all = tickets.into_iter().chain(others).map(|(name, ticket)| {
            let begun = begun.clone();
            ticket.unwrap().run(move || begun.send(name))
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
        for name in ["other", "trusted", "for many"] {
            assert!(order[..6].contains(&name), "{order:?}");
        }
    }
}
