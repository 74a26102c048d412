//! A game's memory of request ids, and of the record that each one made.

use super::Error;
use crate::codec::record::{Caller, Request};

/// Oldest first.
#[derive(Default)]
pub struct Retries(pub Vec<(Request, u32)>);

impl Retries {
    /// The record that an earlier sending of `request` made.
    pub fn find(&self, request: &Request) -> Result<Option<u32>, Error> {
        match self.0.iter().find(|(known, _)| known.id == request.id) {
            None => Ok(None),
            Some((known, number)) if known.fingerprint == request.fingerprint => Ok(Some(*number)),
            Some(_) => Err(Error::RequestIdReused),
        }
    }

    /// Remembers `request`, and forgets all but the `recent` newest of its caller.
    pub fn remember(&mut self, request: Request, number: u32, recent: usize) {
        let same_caller = |(known, _): &(Request, u32)| known.caller == request.caller;
        if request.caller != Caller::Newcomer
            && self.0.iter().filter(|known| same_caller(known)).count() >= recent
            && let Some(oldest) = self.0.iter().position(same_caller)
        {
            self.0.remove(oldest);
        }
        self.0.push((request, number));
    }

    pub fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<(Request, u32)>()
    }
}
