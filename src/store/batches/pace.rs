//! When it pays to keep syncs apart.
//!
//! While many games write independently, a short wait lets a sync serve several of them. But callers
//! who write again as soon as they are answered would only be slowed: they all come at the start of
//! the wait, and then nobody does. So syncs are kept apart only while writes also come late in it.

use std::time::Duration;

use tokio::time::Instant;

/// From the start of one batch to that of the next, so a slow disk is given no wait besides.
const GAP: Duration = Duration::from_millis(4);
/// A batch this large waits no longer, since its sync is a small part of its cost.
pub const ENOUGH: usize = 64;
/// A wait that gathers fewer has not paid.
const WORTHWHILE: usize = 4;
const MAX_CREDIT: u8 = 16;
/// After a trial that fails, the next is at least this much later, and then twice that each time.
const FIRST_BACK_OFF: Duration = Duration::from_millis(50);
const MAX_BACK_OFF: Duration = Duration::from_secs(2);

pub struct Pace {
    /// Each wait that pays adds one, and any other halves it. With none, no batch waits.
    credit: u8,
    /// When the last batch began.
    began: Instant,
    next_trial: Instant,
    back_off: Duration,
}

impl Pace {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { credit: 0, began: now, next_trial: now, back_off: FIRST_BACK_OFF }
    }

    /// Until when the next batch stays open, if it is to wait.
    pub fn open_until(&self) -> Option<Instant> {
        (self.credit > 0).then(|| self.began + GAP)
    }

    /// A batch that had its first write at `opened` has waited to its end.
    pub fn waited(&mut self, opened: Instant, last_write: Instant, writes: usize) {
        let halfway = opened + (self.began + GAP).saturating_duration_since(opened) / 2;
        if writes >= WORTHWHILE && last_write > halfway {
            self.credit = MAX_CREDIT.min(self.credit + 1);
        } else {
            self.credit /= 2;
        }
        if self.credit == MAX_CREDIT {
            self.back_off = FIRST_BACK_OFF;
        }
    }

    /// The batch that `began` is written. If another write `is_waiting`, it has a caller who was not
    /// in that batch, and waiting is tried. A lone caller never causes that.
    pub fn written(&mut self, began: Instant, is_waiting: bool) {
        self.began = began;
        if self.credit == 0 && is_waiting && began >= self.next_trial {
            (self.credit, self.next_trial) = (1, began + self.back_off);
            self.back_off = MAX_BACK_OFF.min(self.back_off * 2);
        }
    }
}
