//! Work on a message that takes time in proportion to its length, such as compressing it.

use std::num::NonZero;
use std::sync::LazyLock;
use std::thread::available_parallelism;

use tokio::sync::Semaphore;

use crate::common::task;
use crate::engine::Error;

/// This much takes about a millisecond.
const MAX_INLINE_BYTES: usize = 64 << 10;

/// Half of the cores, so that long messages leave the others to the games.
static THREADS: LazyLock<Semaphore> =
    LazyLock::new(|| Semaphore::new(available_parallelism().map_or(1, NonZero::get).div_ceil(2)));

/// Does `work` on a message of that `length`: at once if it is short, or else in its turn on a
/// thread that may block. `work` must own the message's permit, since it goes on if its caller leaves.
pub async fn if_long<T: Send + 'static>(
    length: usize,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Error> {
    if length <= MAX_INLINE_BYTES {
        return Ok(work());
    }
    let thread = THREADS.acquire().await;
    let work = move || {
        let _thread = thread;
        work()
    };
    Ok(task::blocking(work).await?)
}
