//! A game's newest updates, shared by all its watchers. Each is a cursor, and none is waited for.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Poll, Waker};

use slab::Slab;

use crate::common::ids::GameId;
use crate::common::lock::lock;
use crate::common::metrics::GaugeGuard;
use crate::common::task;
use crate::engine::{Error, Game};
use crate::store::Key;

/// Watchers are woken this many at a time, so that a player's call never queues behind all of them.
const WAKE_AT_ONCE: usize = 32;
/// Many watchers take longer to serve, so the tail grows by this much for each.
const TAIL_BYTES_EACH: usize = 32;

struct Tail<U> {
    /// How many updates there have been. The last of `updates` is this one.
    position: u64,
    updates: VecDeque<U>,
    bytes: usize,
    ended: Option<Box<Error>>,
    /// An entry for each cursor, which holds its waker while it waits.
    cursors: Slab<Option<Waker>>,
    waking: Waking,
}

/// The state of the task that wakes the cursors beyond the first `WAKE_AT_ONCE`.
#[derive(PartialEq, Eq)]
enum Waking {
    Idle,
    LastPass,
    /// An update has come since the pass began, so the cursors already passed need another.
    OneMorePass,
}

impl<U> Tail<U> {
    fn skip_to(&mut self, position: u64) {
        self.position = position;
        self.updates = VecDeque::new();
        self.bytes = 0;
    }

    /// Wakes `WAKE_AT_ONCE` cursors from index `first` on, and gives the next index if there are
    /// more.
    fn wake_from(&mut self, first: usize) -> Option<usize> {
        let end = self.cursors.capacity().min(first + WAKE_AT_ONCE);
        (first..end).filter_map(|index| self.cursors.get_mut(index)?.take()).for_each(Waker::wake);
        (end < self.cursors.capacity()).then_some(end)
    }
}

pub struct Watchers<G: Game>(Arc<Mutex<Tail<G::Update>>>);

impl<G: Game> Default for Watchers<G> {
    fn default() -> Self {
        Self(Arc::new(Mutex::new(Tail {
            position: 0,
            updates: VecDeque::new(),
            bytes: 0,
            ended: None,
            cursors: Slab::new(),
            waking: Waking::Idle,
        })))
    }
}

impl<G: Game> Watchers<G> {
    pub fn is_watched(&self) -> bool {
        !self.tail().cursors.is_empty()
    }

    /// Adds `updates` to the tail, and drops the oldest that no longer fit. The new ones all stay,
    /// however large.
    pub fn publish(&self, updates: Vec<G::Update>) {
        if updates.is_empty() {
            return;
        }
        let (count, mut tail) = (updates.len(), self.tail());
        let position = tail.position + count as u64;
        if tail.cursors.is_empty() {
            return tail.skip_to(position);
        }
        if tail.waking == Waking::Idle && tail.cursors.iter().all(|(_, waiting)| waiting.is_some())
        {
            // Every cursor is waiting, so all have read the tail to its end.
            tail.updates.clear();
            tail.bytes = 0;
        }
        tail.position = position;
        tail.bytes += updates.iter().map(G::update_bytes).sum::<usize>();
        tail.updates.extend(updates);
        let max_bytes = G::TAIL_BYTES + TAIL_BYTES_EACH * tail.cursors.len();
        while tail.bytes > max_bytes && tail.updates.len() > count {
            tail.bytes -= tail.updates.pop_front().as_ref().map_or(0, G::update_bytes);
        }
        let kept = tail.updates.len();
        tail.updates.shrink_to(4 * kept);
        self.wake(tail);
    }

    /// Starts afresh from a game that was loaded with that many records.
    pub fn restart(&self, records: u32) {
        let mut tail = self.tail();
        let position = if G::UPDATES_ARE_RECORDS { records.into() } else { tail.position + 1 };
        tail.skip_to(position);
        self.wake(tail);
    }

    /// Ends every cursor with `error`, those made later too.
    pub fn end(&self, error: Error) {
        let mut tail = self.tail();
        tail.ended = Some(Box::new(error));
        tail.cursors.iter_mut().filter_map(|(_, waiting)| waiting.take()).for_each(Waker::wake);
    }

    pub fn cursor(&self, game: (GameId, Key), gauge: GaugeGuard) -> Cursor<G> {
        let mut tail = self.tail();
        let (position, index) = (tail.position, tail.cursors.insert(None));
        Cursor { position, game, index, watchers: Self(Arc::clone(&self.0)), _gauge: gauge }
    }

    fn tail(&self) -> MutexGuard<'_, Tail<G::Update>> {
        lock(&self.0)
    }

    fn wake(&self, mut tail: MutexGuard<'_, Tail<G::Update>>) {
        if tail.wake_from(0).is_some()
            && std::mem::replace(&mut tail.waking, Waking::OneMorePass) == Waking::Idle
        {
            task::spawn(Self(Arc::clone(&self.0)).wake_the_rest());
        }
    }

    async fn wake_the_rest(self) {
        while self.begin_pass() {
            let mut next = Some(WAKE_AT_ONCE);
            while let Some(first) = next {
                tokio::task::yield_now().await;
                next = self.tail().wake_from(first);
            }
        }
    }

    fn begin_pass(&self) -> bool {
        let mut tail = self.tail();
        tail.waking =
            if tail.waking == Waking::OneMorePass { Waking::LastPass } else { Waking::Idle };
        tail.waking == Waking::LastPass
    }
}

pub enum Next<U> {
    Update(U),
    /// The next update has left memory. The cursor has not moved.
    Behind {
        newest: u64,
    },
}

/// A watcher's position in a game's updates. While a cursor exists, its game stays in memory.
pub struct Cursor<G: Game> {
    /// The last update that was read.
    pub position: u64,
    /// Where the updates that have left memory are stored.
    pub(in crate::engine) game: (GameId, Key),
    index: usize,
    watchers: Watchers<G>,
    _gauge: GaugeGuard,
}

impl<G: Game> Cursor<G> {
    pub fn advance(&mut self) -> impl Future<Output = Result<Next<G::Update>, Error>> {
        poll_fn(|context| {
            let mut tail = self.watchers.tail();
            if let Some(error) = &tail.ended {
                return Poll::Ready(Err(Error::clone(error)));
            }
            if tail.position <= self.position {
                tail.cursors[self.index] = Some(context.waker().clone());
                return Poll::Pending;
            }
            let unread = usize::try_from(tail.position - self.position).unwrap_or(usize::MAX);
            let next =
                tail.updates.len().checked_sub(unread).and_then(|index| tail.updates.get(index));
            Poll::Ready(Ok(match next {
                Some(update) => {
                    self.position += 1;
                    Next::Update(update.clone())
                }
                None => Next::Behind { newest: tail.position },
            }))
        })
    }
}

impl<G: Game> Drop for Cursor<G> {
    fn drop(&mut self) {
        let mut tail = self.watchers.tail();
        tail.cursors.remove(self.index);
        if tail.cursors.is_empty() {
            tail.cursors = Slab::new();
            let position = tail.position;
            tail.skip_to(position);
        }
    }
}
