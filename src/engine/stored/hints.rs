//! A game's memory of every request id: a hint of 4 bytes for each, which says in which records to
//! look. A new id almost never matches a hint, so an ordinary call reads nothing.

use std::mem::{replace, take};

use super::envelope::stored::HintBlock;
use crate::engine::idempotency::short_hash;
use crate::engine::{IdempotencyKey, Secrets};

/// Every record whose number is a multiple of this stores the hints since the last such record.
pub const BLOCK: u32 = 1_000;
const NO_ID: u32 = 0;

pub struct Hints {
    /// Turns an id into its hint. It is secret if a guest can play, so that no guest can choose ids
    /// whose hints are all the same.
    multiplier: u128,
    /// The newest block, which is searched from end to end.
    recent: HintBlock,
    /// The hint and the record's number for each id of earlier blocks.
    older: Vec<(u32, u32)>,
    is_sorted: bool,
    /// The hints of the records up to this one are still to be read from the store.
    unread: u32,
}

impl Hints {
    /// For a game that is loaded from a checkpoint at record `number`, or with 0 from its start.
    pub fn after(number: u32, secrets: &Secrets) -> Self {
        let secret = short_hash(&[b"hints", &secrets.token_key.unwrap_or_default()]);
        Self {
            multiplier: u128::from_le_bytes(secret) | 1,
            recent: HintBlock { after: number, hints: Vec::new() },
            older: Vec::new(),
            is_sorted: true,
            unread: number,
        }
    }

    /// Adds the next record's hint. If the record ends a block, gives that block to be stored in
    /// it.
    pub fn add(&mut self, number: u32, key: Option<&IdempotencyKey>) -> Option<HintBlock> {
        if let Some(hint) = key.map(|key| self.hint(key)) {
            let earlier = number.saturating_sub(self.recent.after).saturating_sub(1);
            self.recent.hints.resize(earlier as usize, NO_ID);
            self.recent.hints.push(hint);
        }
        number.is_multiple_of(BLOCK).then(|| {
            let block = replace(&mut self.recent, HintBlock { after: number, hints: Vec::new() });
            self.keep(&block);
            block
        })
    }

    /// The newest record whose hint is missing. Until there is none, a search may miss an id.
    pub fn last_unread(&self) -> Option<u32> {
        Some(self.unread).filter(|&number| number > 0)
    }

    /// Adds the stored block that ends with the last unread record.
    pub fn read_block(&mut self, block: &HintBlock) {
        self.keep(block);
        self.unread = block.after.min(self.unread.saturating_sub(1));
    }

    /// Adds the keys of all the unread records after number `after`.
    pub fn read_keys(&mut self, after: u32, keys: impl Iterator<Item = (u32, IdempotencyKey)>) {
        let mut older = take(&mut self.older);
        older.extend(keys.map(|(number, key)| (self.hint(&key), number)));
        (self.older, self.is_sorted, self.unread) = (older, false, after);
    }

    /// The records that may have been made with the id of `key`, newest first.
    pub fn search(&mut self, key: &IdempotencyKey) -> Vec<u32> {
        if !replace(&mut self.is_sorted, true) {
            // A stable sort only merges the new block into the rest.
            self.older.sort();
            self.older.shrink_to_fit();
        }
        let hint = self.hint(key);
        let first = self.older.partition_point(|&(other, _)| other < hint);
        let older = self.older.iter().skip(first).take_while(|&&(other, _)| other == hint);
        let mut numbers: Vec<_> = older.map(|&(_, number)| number).collect();
        if self.recent.hints.contains(&hint) {
            let recent = numbered(&self.recent).filter(|&(other, _)| other == hint);
            numbers.extend(recent.map(|(_, number)| number));
        }
        numbers.reverse();
        numbers
    }

    pub fn bytes(&self) -> usize {
        4 * self.recent.hints.capacity() + 8 * self.older.len()
    }

    fn keep(&mut self, block: &HintBlock) {
        self.older.extend(numbered(block));
        self.is_sorted = false;
    }

    /// Hints are stored, so this must never change.
    fn hint(&self, key: &IdempotencyKey) -> u32 {
        let product = u128::from_le_bytes(key.id).wrapping_mul(self.multiplier);
        let [a, b, c, d, ..] = product.to_be_bytes();
        u32::from_be_bytes([a, b, c, d]).max(NO_ID + 1)
    }
}

fn numbered(block: &HintBlock) -> impl Iterator<Item = (u32, u32)> {
    let numbers = block.after.saturating_add(1)..=u32::MAX;
    block.hints.iter().copied().zip(numbers).filter(|&(hint, _)| hint != NO_ID)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::common::budget::Account;
    use crate::common::draws::Seed;
    use crate::common::violations::Violations;
    use crate::engine::Random;

    fn key(number: u32) -> IdempotencyKey {
        IdempotencyKey::new(&number.to_string(), "", &(), &mut Violations::default()).unwrap()
    }

    fn hints_after(number: u32) -> Hints {
        Hints::after(
            number,
            &Secrets::new(
                Seed::new(String::new(), false),
                false,
                Account::Trusted,
                &Random::default(),
            ),
        )
    }

    #[test]
    fn each_id_leads_to_its_record_whether_it_was_added_or_read_from_a_stored_block() {
        let has_id = |number: u32| !number.is_multiple_of(7);
        let (mut played, mut loaded) = (hints_after(0), hints_after(3_000));
        let mut blocks = Vec::new();
        for number in 1..=3_500 {
            let key = has_id(number).then(|| key(number));
            blocks.extend(played.add(number, key.as_ref()));
            if number > 3_000 {
                loaded.add(number, key.as_ref());
            }
        }
        while loaded.last_unread().is_some() {
            loaded.read_block(&blocks.pop().unwrap());
        }
        for number in 1..=4_000 {
            let expected = Vec::from_iter((number <= 3_500 && has_id(number)).then_some(number));
            assert_eq!(played.search(&key(number)), expected);
            assert_eq!(loaded.search(&key(number)), expected);
        }
    }

    #[test]
    fn a_stored_hint_keeps_its_value() {
        assert_eq!(hints_after(0).hint(&key(1)), 348_902_842);
    }
}
