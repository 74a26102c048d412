//! A message whose length shows only as it arrives or is decompressed. Its permit grows with it.

use bytes::Bytes;
use tonic::Status;

use super::framing::{PREFIX, write_prefix};
use super::request::{self, MAX_REQUEST_BYTES};
use crate::common::budget::{Account, Budget, Permit};

pub struct MessageBuffer<'a> {
    framed: Vec<u8>,
    permit: Option<Permit>,
    budget: (&'a Budget, Account),
}

impl<'a> MessageBuffer<'a> {
    pub fn new(expected: usize, budget: &'a Budget, account: Account) -> Result<Self, Status> {
        let permit = request::permit_for(expected, budget, account)?;
        let mut framed = Vec::with_capacity(PREFIX + expected);
        framed.resize(PREFIX, 0);
        Ok(Self { framed, permit, budget: (budget, account) })
    }

    pub fn push(&mut self, more: &[u8]) -> Result<(), Status> {
        let length = self.framed.len() - PREFIX + more.len();
        if length > MAX_REQUEST_BYTES {
            return Err(Status::out_of_range(
                "the request is too long; send at most 4 MiB, counted after decompression",
            ));
        }
        if PREFIX + length > self.framed.capacity() {
            let (capacity, (budget, account)) = (length.next_power_of_two(), self.budget);
            self.permit = None;
            self.permit = request::permit_for(capacity, budget, account)?;
            self.framed.reserve_exact(PREFIX + capacity - self.framed.len());
        }
        self.framed.extend_from_slice(more);
        Ok(())
    }

    /// The message behind a prefix with this flag, and its permit.
    pub fn finish(mut self, flag: u8) -> (Bytes, Option<Permit>) {
        write_prefix(flag, &mut self.framed);
        (self.framed.into(), self.permit)
    }
}
