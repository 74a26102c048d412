//! Group commit: the writes that are waiting share a transaction, and so a sync.

mod pace;
#[cfg(test)]
mod tests;

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::time::Duration;

use futures_util::FutureExt;
use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::{mpsc, oneshot};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use self::pace::{ENOUGH, Pace};
use super::StoreError;
use crate::common::task;

const MAX_BATCH: usize = 512;
/// How long a batch stays open, at most, while calls that have already arrived keep joining it.
const GATHER_FOR: Duration = Duration::from_millis(5);

/// After a batch this large, its callers are about to write again. So the next batch waits until it
/// is half that size, for `GATHER_FOR` at most, or the first few would get a sync of their own.
/// Writes that came while `Pace` held the batch open do not count, or urgent ones would wait for it.
const BUSY_BATCH: usize = 32;

pub type Outcome<W> = Result<<W as Writer>::Written, StoreError>;

pub trait Writer: Send + Sized + 'static {
    type Write: Send + Sync;
    type Written: Send;

    /// Whether it must not wait just so that others can share its sync.
    fn is_urgent(write: &Self::Write) -> bool;

    /// Makes all the writes or none, and gives a result for each, in order. `batch` is left as it was.
    fn commit(
        &mut self,
        batch: &mut Vec<Self::Write>,
    ) -> impl Future<Output = Result<Vec<Self::Written>, StoreError>> + Send;

    /// Called after the last batch.
    fn finish(self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

type Job<W> = (<W as Writer>::Write, oneshot::Sender<Outcome<W>>);
/// The writes, and at the same index the caller of each.
type Batch<W> = (Vec<<W as Writer>::Write>, Vec<oneshot::Sender<Outcome<W>>>);

pub struct Batches<W: Writer> {
    /// The engine bounds the queue: each game has one write under way at most.
    jobs: mpsc::UnboundedSender<Job<W>>,
    closing: CancellationToken,
}

impl<W: Writer> Batches<W> {
    pub fn start(writer: W, sizes: Histogram) -> Self {
        let ((jobs, queue), closing) = (mpsc::unbounded_channel(), CancellationToken::new());
        task::spawn(run(writer, queue, sizes, closing.clone()));
        Self { jobs, closing }
    }

    pub fn write(&self, write: W::Write) -> impl Future<Output = Outcome<W>> + use<W> {
        let (done, outcome) = oneshot::channel();
        self.jobs.send((write, done)).ok();
        async { outcome.await.map_err(|_| StoreError::closed())? }
    }

    /// Returns when the writes that were waiting are done, and the writer is gone.
    pub async fn close(&self) {
        self.closing.cancel();
        self.jobs.closed().await;
    }
}

async fn run<W: Writer>(
    mut writer: W,
    mut queue: mpsc::UnboundedReceiver<Job<W>>,
    sizes: Histogram,
    closing: CancellationToken,
) {
    let (mut batch, mut pace): (Batch<W>, _) = (Default::default(), Pace::new());
    let (mut expected, mut expected_by) = (0, Instant::now());
    while let Some(first) = next(&mut queue, &closing).await {
        batch.extend([first]);
        gather::<W>(&mut batch, &mut queue, expected_by, |writes| writes.len() >= expected).await;
        let unpaced = batch.0.len();
        if let Some(until) = pace.open_until() {
            let is_ready =
                |writes: &[W::Write]| writes.len() >= ENOUGH || writes.iter().any(W::is_urgent);
            if let Some(late) = gather::<W>(&mut batch, &mut queue, until, is_ready).await {
                pace.waited(late);
            }
        }
        let paced = batch.0.len() - unpaced;
        let (closed, mut gathered) = (Instant::now(), 0);
        while gathered < batch.0.len() && closed.elapsed() < GATHER_FOR {
            gathered = batch.0.len();
            yield_now().await;
            batch.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(MAX_BATCH - gathered));
        }
        let (writes, callers) = &mut batch;
        expected = if writes.len() - paced >= BUSY_BATCH { writes.len() / 2 } else { 0 };
        sizes.observe(u32::try_from(writes.len()).map_or(f64::MAX, f64::from));
        let outcome = commit(&mut writer, writes).await;
        pace.written(closed, !queue.is_empty());
        match outcome {
            // One game's damaged page must not fail the games that shared its transaction.
            Err(StoreError::Damaged(_)) => {
                for (write, caller) in writes.drain(..).zip(callers.drain(..)) {
                    answer([caller], commit(&mut writer, &mut vec![write]).await);
                }
            }
            outcome => answer(callers.drain(..), outcome),
        }
        writes.clear();
        expected_by = Instant::now() + GATHER_FOR;
    }
    writer.finish().await;
}

/// Adds writes as they come, until the batch `is_ready`. If `until` comes first, it gives how many
/// of them came in the second half of the wait.
async fn gather<W: Writer>(
    batch: &mut Batch<W>,
    queue: &mut mpsc::UnboundedReceiver<Job<W>>,
    until: Instant,
    is_ready: impl Fn(&[W::Write]) -> bool,
) -> Option<usize> {
    if is_ready(&batch.0) {
        return None;
    }
    let halfway = until - until.saturating_duration_since(Instant::now()) / 2;
    let (mut timer, mut late) = (pin!(sleep_until(until)), 0);
    while !is_ready(&batch.0) {
        tokio::select! {
            biased;
            job = queue.recv() => batch.extend([job?]),
            () = &mut timer => return Some(late),
        }
        late += usize::from(Instant::now() > halfway);
    }
    None
}

fn answer<T>(
    callers: impl IntoIterator<Item = oneshot::Sender<Result<T, StoreError>>>,
    outcome: Result<Vec<T>, StoreError>,
) {
    let callers = callers.into_iter();
    match outcome {
        Ok(written) => callers.zip(written).for_each(|(caller, it)| drop(caller.send(Ok(it)))),
        Err(error) => callers.for_each(|caller| drop(caller.send(Err(error.clone())))),
    }
}

/// A panic fails its own batch, and not every later one.
async fn commit<W: Writer>(
    writer: &mut W,
    batch: &mut Vec<W::Write>,
) -> Result<Vec<W::Written>, StoreError> {
    AssertUnwindSafe(writer.commit(batch)).catch_unwind().await.unwrap_or(Err(StoreError::Panicked))
}

async fn next<T>(queue: &mut mpsc::UnboundedReceiver<T>, closing: &CancellationToken) -> Option<T> {
    tokio::select! {
        biased;
        job = queue.recv() => job,
        () = closing.cancelled() => None,
    }
}
