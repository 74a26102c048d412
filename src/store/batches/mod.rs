//! Group commit: the writes that are waiting share a transaction, and so a sync.

use std::panic::AssertUnwindSafe;
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use prometheus_client::metrics::histogram::Histogram;
use tokio::sync::{mpsc, oneshot};
use tokio::task::yield_now;
use tokio::time::timeout_at;
use tokio_util::sync::CancellationToken;

use super::StoreError;
use crate::common::task;

const MAX_BATCH: usize = 512;
/// How long a batch stays open, at most, while calls that have already arrived keep joining it.
const GATHER_FOR: Duration = Duration::from_millis(5);

/// After a batch this large, its callers are about to write again. So the next batch waits until it
/// is half that size, for `GATHER_FOR` at most, or the first few would get a sync of their own.
const BUSY_BATCH: usize = 32;

pub type Outcome<W> = Result<<W as Writer>::Written, StoreError>;

pub trait Writer: Send + Sized + 'static {
    type Write: Send + Sync;
    type Written: Send;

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
    // The writes, and at the same index the caller of each.
    let mut batch = (Vec::new(), Vec::new());
    let (mut expected, mut expected_by) = (0, tokio::time::Instant::now());
    while let Some(first) = next(&mut queue, &closing).await {
        batch.extend([first]);
        while batch.0.len() < expected
            && let Ok(Some(job)) = timeout_at(expected_by, queue.recv()).await
        {
            batch.extend([job]);
        }
        let (began, mut gathered) = (Instant::now(), 0);
        while gathered < batch.0.len() && began.elapsed() < GATHER_FOR {
            gathered = batch.0.len();
            yield_now().await;
            batch.extend(std::iter::from_fn(|| queue.try_recv().ok()).take(MAX_BATCH - gathered));
        }
        let (writes, callers) = &mut batch;
        expected = if writes.len() >= BUSY_BATCH { writes.len() / 2 } else { 0 };
        sizes.observe(u32::try_from(writes.len()).map_or(f64::MAX, f64::from));
        match commit(&mut writer, writes).await {
            // One game's damaged page must not fail the games that shared its transaction.
            Err(StoreError::Damaged(_)) => {
                for (write, caller) in writes.drain(..).zip(callers.drain(..)) {
                    answer([caller], commit(&mut writer, &mut vec![write]).await);
                }
            }
            outcome => answer(callers.drain(..), outcome),
        }
        writes.clear();
        expected_by = tokio::time::Instant::now() + GATHER_FOR;
    }
    writer.finish().await;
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

#[cfg(test)]
mod tests {
    use super::*;

    struct Divider;

    impl Writer for Divider {
        type Write = u8;
        type Written = u8;

        async fn commit(&mut self, batch: &mut Vec<u8>) -> Result<Vec<u8>, StoreError> {
            Ok(batch.iter().map(|divisor| 6 / divisor).collect())
        }
    }

    #[tokio::test]
    async fn a_batch_that_panics_says_so_and_the_next_is_written() {
        let batches = Batches::start(Divider, Histogram::new([1.0]));
        assert_eq!(batches.write(0).await, Err(StoreError::Panicked));
        assert_eq!(batches.write(2).await, Ok(3));
    }
}
