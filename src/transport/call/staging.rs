//! Messages that a watch has built and not yet handed on, such as a snapshot or a page of events.
//! They wait for as long as the client leaves its stream unread, so large ones take a permit now.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::gates::LARGE_BYTES;
use crate::common::budget::{Account, Budget, Permit};
use crate::engine::Error;

pub struct Staging {
    pub(super) large_answers: Budget,
    pub(super) account: Account,
    /// Bounds how many watches of one multiplexed stream build or hold a large message at once.
    pub(super) reservations: Option<Arc<Semaphore>>,
}

impl Staging {
    /// Comes before building. It may wait for the client, so no lock may be held.
    pub async fn reserve(&self) -> Reservation {
        let in_stream = match &self.reservations {
            Some(reservations) => Arc::clone(reservations).acquire_owned().await.ok(),
            None => None,
        };
        Reservation { large_answers: self.large_answers.clone(), account: self.account, in_stream }
    }
}

pub struct Reservation {
    large_answers: Budget,
    account: Account,
    in_stream: Option<OwnedSemaphorePermit>,
}

impl Reservation {
    /// `bytes` is the length of all the messages.
    pub fn fill<T>(self, messages: Vec<T>, bytes: usize) -> Result<Staged<T>, Error> {
        let permit = (bytes > LARGE_BYTES).then(|| self.large_answers.take(self.account, bytes));
        let permits = permit.transpose()?.map(|permit| Box::new((permit, self.in_stream)));
        Ok(Staged { messages: messages.into_iter(), permits })
    }
}

/// It gives its permits back with its last message, which is charged to the call on its way out.
pub struct Staged<T> {
    messages: std::vec::IntoIter<T>,
    permits: Option<Box<(Permit, Option<OwnedSemaphorePermit>)>>,
}

impl<T> Iterator for Staged<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.permits.take_if(|_| self.messages.len() <= 1);
        self.messages.next()
    }
}
