//! Starting tasks. Tokio's task code is compiled again for each type of future, which makes a build
//! much longer, so these functions box every future into one type.

use std::any::Any;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::task::{JoinError, JoinHandle};

type Erased = Box<dyn Any + Send>;

/// Runs `work`, and forgets its result.
pub fn spawn(work: impl Future + Send + 'static) -> JoinHandle<()> {
    tokio::spawn(erase(work))
}

pub fn erase(work: impl Future + Send + 'static) -> BoxFuture<'static, ()> {
    work.map(drop).boxed()
}

/// Begins `work` now, in a task that goes on whether or not its result is waited for.
pub fn detached<T, F>(work: F) -> impl Future<Output = Result<T, JoinError>> + use<T, F>
where
    T: Send + 'static,
    F: Future<Output = T> + Send + 'static,
{
    restore(tokio::spawn(work.map(|output| Box::new(output) as Erased).boxed()))
}

/// Like `detached`, on a thread that may block.
pub fn blocking<T, F>(work: F) -> impl Future<Output = Result<T, JoinError>> + use<T, F>
where
    T: Send + 'static,
    F: FnOnce() -> T + Send + 'static,
{
    let work: Box<dyn FnOnce() -> Erased + Send> = Box::new(|| Box::new(work()));
    #[cfg(feature = "internals")]
    if STAYS_ON_THIS_THREAD.get() {
        return restore(tokio::spawn(async { work() }.boxed()));
    }
    restore(tokio::task::spawn_blocking(work))
}

#[cfg(feature = "internals")]
thread_local! {
    /// Makes `blocking` an ordinary task. A simulation sets it, since no seed can say when another
    /// thread finishes.
    pub static STAYS_ON_THIS_THREAD: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

async fn restore<T: 'static>(task: JoinHandle<Erased>) -> Result<T, JoinError> {
    Ok(*task.await?.downcast().expect("a task gives the type that it was made for"))
}
