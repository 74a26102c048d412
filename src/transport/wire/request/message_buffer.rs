//! A message whose length shows only as it arrives or is decompressed. Its permit grows with it.

use bytes::Bytes;
use tonic::Status;

use super::Allowance;
use crate::common::budget::Permit;
use crate::transport::wire::framing::{PREFIX, write_prefix};

pub struct MessageBuffer<'a> {
    framed: Vec<u8>,
    permit: Option<Permit>,
    allowance: Allowance<'a>,
}

impl<'a> MessageBuffer<'a> {
    pub fn new(expected: usize, allowance: Allowance<'a>) -> Result<Self, Status> {
        let permit = allowance.permit_for(expected)?;
        let mut framed = Vec::with_capacity(PREFIX + expected);
        framed.resize(PREFIX, 0);
        Ok(Self { framed, permit, allowance })
    }

    pub fn push(&mut self, more: &[u8]) -> Result<(), Status> {
        let (length, max) = (self.framed.len() - PREFIX + more.len(), self.allowance.max_bytes);
        if length > max {
            return Err(Status::out_of_range(format!(
                "the request is too long; send at most {} MiB, counted after decompression",
                max >> 20
            )));
        }
        if PREFIX + length > self.framed.capacity() {
            let capacity = length.next_power_of_two().min(max);
            self.permit = None;
            self.permit = self.allowance.permit_for(capacity)?;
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
