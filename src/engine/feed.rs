//! A game's newest updates, shared by all its watchers. Each is a cursor, and none is waited for.

use std::collections::VecDeque;

use tokio::sync::watch;

use super::{Error, Game};
use crate::metrics::Counted;

struct Tail<U> {
    /// How many updates there have been. The last of `updates` is this one.
    position: u64,
    updates: VecDeque<U>,
    bytes: usize,
    ended: Option<Box<Error>>,
}

impl<U> Tail<U> {
    fn skip_to(&mut self, position: u64) {
        self.position = position;
        self.updates = VecDeque::new();
        self.bytes = 0;
    }
}

pub struct Feed<G: Game>(watch::Sender<Tail<G::Update>>);

impl<G: Game> Default for Feed<G> {
    fn default() -> Self {
        Self(watch::Sender::new(Tail {
            position: 0,
            updates: VecDeque::new(),
            bytes: 0,
            ended: None,
        }))
    }
}

impl<G: Game> Feed<G> {
    pub fn is_watched(&self) -> bool {
        self.0.receiver_count() > 0
    }

    pub fn position(&self) -> u64 {
        self.0.borrow().position
    }

    /// The newest batch always stays whole, however large.
    pub fn publish(&self, updates: Vec<G::Update>) {
        if updates.is_empty() {
            return;
        }
        let (count, watched) = (updates.len(), self.is_watched());
        self.0.send_if_modified(|tail| {
            tail.position += count as u64;
            if !watched {
                tail.skip_to(tail.position);
                return false;
            }
            tail.bytes += updates.iter().map(G::update_bytes).sum::<usize>();
            tail.updates.extend(updates);
            while tail.bytes > G::TAIL_BYTES && tail.updates.len() > count {
                tail.bytes -= tail.updates.pop_front().as_ref().map_or(0, G::update_bytes);
            }
            tail.updates.shrink_to(4 * tail.updates.len());
            true
        });
    }

    /// Starts afresh from a game that was loaded with that many records.
    pub fn restart(&self, records: u32) {
        self.0.send_modify(|tail| {
            tail.skip_to(if G::UPDATES_ARE_RECORDS { records.into() } else { tail.position + 1 })
        });
    }

    /// Ends every cursor with `error`, those made later too.
    pub fn end(&self, error: Error) {
        self.0.send_modify(|tail| tail.ended = Some(Box::new(error)));
    }

    pub fn cursor(&self, counted: Counted) -> Cursor<G> {
        Cursor { position: self.position(), tail: self.0.subscribe(), _counted: counted }
    }
}

pub enum Next<U> {
    Update(U),
    /// The next update has left memory. The cursor has not moved.
    Behind {
        newest: u64,
    },
}

/// While one exists, its game stays in memory.
pub struct Cursor<G: Game> {
    /// The last update that was read.
    pub position: u64,
    tail: watch::Receiver<Tail<G::Update>>,
    _counted: Counted,
}

impl<G: Game> Cursor<G> {
    pub async fn next(&mut self) -> Result<Next<G::Update>, Error> {
        let position = self.position;
        let tail =
            self.tail.wait_for(|tail| tail.position > position || tail.ended.is_some()).await;
        let tail = tail.map_err(|_| Error::ShuttingDown)?;
        if let Some(error) = &tail.ended {
            return Err(Error::clone(error));
        }
        let unread = usize::try_from(tail.position - position).unwrap_or(usize::MAX);
        Ok(match tail.updates.len().checked_sub(unread).and_then(|index| tail.updates.get(index)) {
            Some(update) => {
                self.position += 1;
                Next::Update(update.clone())
            }
            None => Next::Behind { newest: tail.position },
        })
    }
}
