//! After which failures another attempt is made, how soon, and for how long.

use std::error::Error;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use tonic::{Code, Status};
use tonic_types::StatusExt;

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);

/// The attempts at one call, or at opening one stream.
pub struct Attempts {
    start: Instant,
    limit: Duration,
    pause: Duration,
    last_failure: Status,
}

impl Attempts {
    /// If no attempt ends within the `limit`, the error is `unanswered`.
    pub fn new(limit: Duration, unanswered: Status) -> Self {
        Self { start: Instant::now(), limit, pause: Duration::ZERO, last_failure: unanswered }
    }

    /// Waits until the next attempt is due, and gives the time that is left for it.
    pub async fn next(&mut self) -> Result<Duration, Status> {
        if !self.pause.is_zero() {
            let pause = self.pause.mul_f64(rand::random_range(0.5..1.0));
            sleep(pause.min(self.time_left())).await;
        }
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        match self.time_left() {
            Duration::ZERO => Err(self.last_failure.clone()),
            left => Ok(left),
        }
    }

    /// Notes a failed attempt. A status that is not transient comes back as the error.
    pub fn failed(&mut self, status: Status) -> Result<(), Status> {
        if !is_transient(&status) {
            return Err(status);
        }
        self.last_failure = status;
        Ok(())
    }

    /// A stream that has opened once is resumed for as long as it takes.
    pub fn lift_limit(&mut self) {
        self.limit = Duration::MAX;
    }

    pub fn reset_pause(&mut self) {
        self.pause = FIRST_PAUSE;
    }

    fn time_left(&self) -> Duration {
        self.limit.saturating_sub(self.start.elapsed())
    }
}

fn is_transient(status: &Status) -> bool {
    let from_server = status.get_details_error_info().is_some_and(|info| info.domain == "snakepit");
    match status.code() {
        Code::Unavailable => true,
        // One of the server's own limits, which clears in time. Tonic's "too large" has no details.
        Code::ResourceExhausted if from_server => true,
        // A proxy reports a broken or timed-out stream with these codes, and with no details.
        Code::Unknown | Code::Internal | Code::Cancelled | Code::DeadlineExceeded => !from_server,
        // Only a status that the transport made has a source.
        _ => status.source().is_some(),
    }
}
