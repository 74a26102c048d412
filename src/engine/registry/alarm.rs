//! What moves a loaded game when nobody calls: a task for each game that has something due.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use super::Registry;
use super::commit::PendingChange;
use super::slots::Purpose;
use crate::common::task;
use crate::engine::memory::slot::{Alarm, Slot, SlotGuard};
use crate::engine::shared::storage_rate::Priority;
use crate::engine::stored::history::History;
use crate::engine::{Error, Game};

/// How long timers, bots and the clock wait while the store is failing, or the guest who created
/// their game is over the storage rate.
const BACK_OFF: Duration = Duration::from_millis(500);

impl<G: Game> Registry<G> {
    /// Sets the game's alarm for when the game is next due. If the game is not loaded, the alarm
    /// loads it at once.
    pub(in crate::engine) fn arm(self: &Arc<Self>, guard: &mut SlotGuard<G>) {
        let Some(at) = self.next_wake(guard) else { return };
        let slot = Arc::clone(&guard.slot);
        match guard.alarm.as_mut().filter(|alarm| !alarm.task.is_finished()) {
            Some(alarm) if alarm.at <= at => {}
            Some(alarm) => {
                alarm.at = at;
                slot.reschedule.notify_one();
            }
            None => {
                guard.alarm = Some(Alarm {
                    task: task::spawn(Arc::clone(self).run_alarm(slot)).abort_handle(),
                    at,
                })
            }
        }
    }

    pub(super) fn next_wake(&self, guard: &SlotGuard<G>) -> Option<Instant> {
        match &guard.live {
            Some(live) => live.wake(|| self.moment(guard)),
            None => Some(Instant::now()),
        }
    }

    /// Whether the game's timers and bots must wait because its creator is over the storage rate.
    /// In a quick match that people play they never wait, or its creator could stall the other
    /// players.
    fn is_throttled(&self, guard: &SlotGuard<G>) -> bool {
        let Some(live) = &guard.live else { return false };
        let History { game, secrets, .. } = &live.history;
        if secrets.pool.is_some() && !game.plays_itself() {
            return false;
        }
        let checked = self.shared.storage_rate.check(secrets.creator, Priority::Background);
        checked.inspect_err(|limit| self.shared.metrics.refusals.count(limit, None)).is_err()
    }

    /// Each step takes the lock afresh, behind any callers who are waiting.
    async fn run_alarm(self: Arc<Self>, slot: Arc<Slot<G>>) {
        while self.shared.check_running().is_ok()
            && let Some(mut guard) =
                Arc::clone(&slot).lock().await.and_then(|guard| self.unless_expired(guard))
        {
            let loaded = if guard.live.is_none() {
                Box::pin(self.load(&mut guard, Purpose::Play, None)).await
            } else {
                Ok(())
            };
            let moment = self.moment(&guard);
            let wake = match loaded {
                Ok(()) => guard.live.as_ref().and_then(|live| live.wake(|| moment)),
                Err(Error::Corrupt(_)) => None,
                Err(_) if guard.dead => None,
                Err(_) => Some(moment.instant + BACK_OFF),
            };
            let at = match wake {
                None => {
                    guard.alarm = None;
                    return;
                }
                Some(at) if at > moment.instant => at,
                Some(_) if moment.up_since.is_none() || self.is_throttled(&guard) => {
                    moment.instant + BACK_OFF
                }
                Some(_) => {
                    guard.used = moment.instant;
                    let random = self.shared.random.clone();
                    let change = PendingChange::automatic(guard, moment);
                    let commit = Arc::clone(&self).commit(change, move |live, out| {
                        live.history.game.step(moment, &random, out);
                        Ok::<_, G::Error>(())
                    });
                    match self.shared.run_to_completion(commit).await {
                        Ok(()) => tokio::task::consume_budget().await,
                        Err(_) => tokio::time::sleep(BACK_OFF).await,
                    }
                    continue;
                }
            };
            if let Some(alarm) = &mut guard.alarm {
                alarm.at = at;
            }
            drop(guard);
            timeout_at(at, slot.reschedule.notified()).await.ok();
        }
    }
}
