//! What callers share, such as streams or memory, and how it is divided among them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::common::lock::lock;

/// The reserve for trusted callers is the total divided by this.
const RESERVED_PART: usize = 4;

/// Whose share of a limit something counts against.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Account {
    Trusted,
    Guest(GuestId),
}

/// Stands for all the untrusted callers at one address, without revealing the address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GuestId(pub u64);

/// Something that the server can run out of. Its text is what a refused caller reads.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Limit {
    /// Its label in metrics and logs.
    pub name: &'static str,
    pub message: &'static str,
}

/// Guests together leave a reserve to trusted callers, and no guest holds more of the rest than
/// it leaves free. So one guest gets half at most, and a few guests cannot shut out a newcomer.
#[derive(Clone)]
pub struct Budget {
    limit: &'static Limit,
    total: usize,
    reserve: usize,
    usage: Arc<Mutex<Usage>>,
}

#[derive(Default)]
struct Usage {
    trusted: usize,
    guests: usize,
    by_guest: HashMap<GuestId, usize>,
}

impl Budget {
    /// `reserve` says whether any caller can be trusted, and so whether to keep a reserve.
    pub fn new(limit: &'static Limit, total: usize, reserve: bool) -> Self {
        let reserve = if reserve { total / RESERVED_PART } else { 0 };
        Self { limit, total, reserve, usage: Arc::default() }
    }

    pub fn total(&self) -> usize {
        self.total
    }

    pub fn can_take(&self, account: Account, amount: usize) -> bool {
        amount <= self.available(&self.usage(), account)
    }

    /// Whether trusted callers hold more than their reserve, so that guests could use what they free.
    pub fn is_past_reserve(&self) -> bool {
        self.usage().trusted > self.reserve
    }

    /// Never waits: past the limit it refuses at once.
    pub fn take(&self, account: Account, amount: usize) -> Result<Permit, &'static Limit> {
        let mut usage = self.usage();
        if amount > self.available(&usage, account) {
            return Err(self.limit);
        }
        usage.change(account, 0, amount);
        Ok(Permit { usage: Arc::clone(&self.usage), account, amount })
    }

    /// A permit for something that already exists, and so cannot be refused. If it exceeds the
    /// limit, `take` refuses until enough is given back.
    pub fn overdraw(&self, account: Account, amount: usize) -> Permit {
        self.usage().change(account, 0, amount);
        Permit { usage: Arc::clone(&self.usage), account, amount }
    }

    fn usage(&self) -> MutexGuard<'_, Usage> {
        lock(&self.usage)
    }

    fn available(&self, usage: &Usage, account: Account) -> usize {
        match account {
            Account::Trusted => self
                .total
                .saturating_sub(usage.guests)
                .max(self.reserve)
                .saturating_sub(usage.trusted),
            Account::Guest(guest) => {
                let free =
                    self.total.saturating_sub(usage.guests + usage.trusted.max(self.reserve));
                // What it takes is then both its own and no longer free, so it counts twice.
                free.saturating_sub(usage.by_guest.get(&guest).copied().unwrap_or(0)).div_ceil(2)
            }
        }
    }
}

impl Usage {
    fn change(&mut self, account: Account, from: usize, to: usize) {
        let Account::Guest(guest) = account else {
            self.trusted = self.trusted - from + to;
            return;
        };
        self.guests = self.guests - from + to;
        let own = self.by_guest.entry(guest).or_default();
        *own = *own - from + to;
        if *own == 0 {
            self.by_guest.remove(&guest);
        }
    }
}

/// A part of a budget, given back when dropped.
pub struct Permit {
    usage: Arc<Mutex<Usage>>,
    account: Account,
    amount: usize,
}

impl Permit {
    pub fn amount(&self) -> usize {
        self.amount
    }

    pub fn account(&self) -> Account {
        self.account
    }

    /// Like `overdraw`, it is never refused.
    pub fn resize(&mut self, amount: usize) {
        if amount != self.amount {
            lock(&self.usage).change(self.account, self.amount, amount);
            self.amount = amount;
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.resize(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LIMIT: Limit = Limit { name: "", message: "" };

    fn guest(n: u64) -> Account {
        Account::Guest(GuestId(n))
    }

    fn take_all(budget: &Budget, account: Account) -> Vec<Permit> {
        std::iter::from_fn(|| budget.take(account, 1).ok()).collect()
    }

    #[test]
    fn each_guest_leaves_as_much_as_it_takes_and_all_of_them_leave_the_reserve() {
        let budget = Budget::new(&LIMIT, 64, true);
        let guests: Vec<_> = (0..7).map(|n| take_all(&budget, guest(n))).collect();
        assert_eq!(guests.iter().map(Vec::len).collect::<Vec<_>>(), [24, 12, 6, 3, 2, 1, 0]);
        assert_eq!(take_all(&budget, Account::Trusted).len(), 16);
        drop(guests);
        assert_eq!(take_all(&budget, Account::Trusted).len(), 64);
        assert!(budget.usage().by_guest.is_empty());
    }

    #[test]
    fn a_guest_leaves_as_much_as_it_takes_however_much_it_asks_for_at_once() {
        let budget = Budget::new(&LIMIT, 32, true);
        assert!(!budget.can_take(guest(0), 13));
        let _half = budget.take(guest(0), 12).unwrap();
        assert!(!budget.can_take(guest(1), 7));
        let _some = budget.take(guest(1), 2).unwrap();
        assert!(budget.can_take(guest(1), 4) && !budget.can_take(guest(1), 5));
    }

    #[test]
    fn with_nobody_to_trust_nothing_is_reserved() {
        assert_eq!(take_all(&Budget::new(&LIMIT, 64, false), guest(0)).len(), 32);
    }

    #[test]
    fn a_guests_overdraft_keeps_guests_out_and_leaves_the_reserve() {
        let budget = Budget::new(&LIMIT, 64, true);
        let mut grown = budget.overdraw(guest(0), 1);
        grown.resize(1_000);
        assert!(!budget.can_take(guest(1), 1));
        assert_eq!(take_all(&budget, Account::Trusted).len(), 16);
    }
}
