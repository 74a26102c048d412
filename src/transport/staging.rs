//! Messages that a watch has built and not yet handed on, such as a snapshot or a page of events.
//! They wait for as long as the client leaves its stream unread, so large ones take their room now.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::response::LARGE_BYTES;
use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;

/// So many of one stream's watches may be building a message, or holding a large one. The rest wait
/// and are not refused, so a client that reads can open any number at once.
const SLOTS: usize = 32;

#[derive(Clone)]
pub struct Staging(Arc<Rooms>);

struct Rooms {
    large_answers: Budget,
    slots: Option<Arc<Semaphore>>,
}

impl Staging {
    /// For any number of streams that are one watch each.
    pub(super) fn plain(large_answers: Budget) -> Self {
        Self(Arc::new(Rooms { large_answers, slots: None }))
    }

    /// For the watches of one multiplexed stream.
    pub(super) fn multiplexed(large_answers: Budget) -> Self {
        Self(Arc::new(Rooms { large_answers, slots: Some(Arc::new(Semaphore::new(SLOTS))) }))
    }

    /// Comes before building. It may wait for the client, so no lock may be held.
    pub async fn slot(&self, account: Account) -> Slot {
        let shared = match &self.0.slots {
            Some(slots) => Arc::clone(slots).acquire_owned().await.ok(),
            None => None,
        };
        Slot { large_answers: self.0.large_answers.clone(), account, shared }
    }
}

pub struct Slot {
    large_answers: Budget,
    account: Account,
    shared: Option<OwnedSemaphorePermit>,
}

impl Slot {
    /// `bytes` is the length of all the messages.
    pub fn fill<T>(self, messages: Vec<T>, bytes: usize) -> Result<Staged<T>, Error> {
        let room = (bytes > LARGE_BYTES).then(|| self.large_answers.take(self.account, bytes));
        let room = room.transpose()?.map(|room| Box::new((room, self.shared)));
        Ok(Staged { messages: messages.into_iter(), room })
    }
}

/// It gives its room back with its last message, which takes room again on its way out.
pub struct Staged<T> {
    messages: std::vec::IntoIter<T>,
    room: Option<Box<(Permit, Option<OwnedSemaphorePermit>)>>,
}

impl<T> Iterator for Staged<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.room.take_if(|_| self.messages.len() <= 1);
        self.messages.next()
    }
}
