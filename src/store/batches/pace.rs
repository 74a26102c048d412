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
/// Batches wait while `Pace::late` is above this, as it is from about 400 turns a second.
const WORTHWHILE: f32 = 0.4;
/// `Pace::late` at the start of a trial, which ends after five waits in which nobody came late.
const TRIAL: f32 = 0.55;
/// The weight of each wait in that average, and the most that one wait counts for.
const WEIGHT: f32 = 1.0 / 16.0;
const MAX_LATE: u8 = 4;
/// The least time between trials. It doubles with each that ends sooner than this.
const FIRST_BACK_OFF: Duration = Duration::from_millis(100);
const MAX_BACK_OFF: Duration = Duration::from_secs(2);

pub struct Pace {
    /// A moving average of how many writes have come in the second half of a wait.
    late: f32,
    /// When the last batch began.
    began: Instant,
    /// When the last trial did.
    tried: Instant,
    back_off: Duration,
}

impl Pace {
    pub fn new() -> Self {
        let now = Instant::now();
        Self { late: 0.0, began: now, tried: now, back_off: Duration::ZERO }
    }

    /// Until when the next batch stays open, if it is to wait.
    pub fn open_until(&self) -> Option<Instant> {
        (self.late > WORTHWHILE).then(|| self.began + GAP)
    }

    /// A batch has waited to its end, and this many writes came in the second half of that.
    pub fn waited(&mut self, late: usize) {
        let late = f32::from(u8::try_from(late).unwrap_or(u8::MAX).min(MAX_LATE));
        self.late += (late - self.late) * WEIGHT;
        if self.late <= WORTHWHILE {
            let has_paid = self.tried.elapsed() >= FIRST_BACK_OFF;
            let longer = (self.back_off * 2).clamp(FIRST_BACK_OFF, MAX_BACK_OFF);
            self.back_off = if has_paid { FIRST_BACK_OFF } else { longer };
        }
    }

    /// The batch that `began` is written. If another write `is_waiting`, it has a caller who was not
    /// in that batch, and waiting is tried. A lone caller never causes that.
    pub fn written(&mut self, began: Instant, is_waiting: bool) {
        self.began = began;
        if self.late <= WORTHWHILE && is_waiting && began >= self.tried + self.back_off {
            (self.late, self.tried) = (TRIAL, began);
        }
    }
}
