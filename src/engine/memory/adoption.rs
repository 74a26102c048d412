//! In a cluster: when this server first saw that it would have to run each game that is soon due.
//! If that was only a moment before a deadline, the game's last owner has just died, and its players
//! get time back as after any outage.
//!
//! Loading a game cannot tell that from a reload after eviction, since both take a new claim. The
//! store's list of due games can, since it leaves out those of other live servers.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use crate::common::ids::GameId;
use crate::common::lock::lock;
use crate::common::time::Time;
use crate::engine::Clock;
use crate::store::{Kind, Scan, Store, StoreError};

pub const SURVEY_EVERY: Duration = Duration::from_secs(2);
/// How far ahead a survey looks for due games. An outage that ends over a minute before a deadline
/// does not move it, so earlier sightings would change nothing.
const SURVEY_AHEAD: Duration = Duration::from_secs(70);
/// In a longer gap between surveys, this server may have lost its lease.
const STALE_AFTER: Duration = Duration::from_secs(4);
const PAGE: u32 = 1_000;

/// The games soon due that are this server's or nobody's, each with when a survey first found it.
#[derive(Default)]
pub struct Adoptions(Mutex<Survey>);

#[derive(Default)]
struct Survey {
    taken: Time,
    first_seen: HashMap<GameId, Time>,
}

impl Adoptions {
    pub fn since(&self, id: GameId, now: Time) -> Time {
        let survey = self.last();
        let fresh = now.since(survey.taken) < STALE_AFTER;
        survey.first_seen.get(&id).copied().filter(|_| fresh).unwrap_or(now)
    }

    pub async fn survey(
        &self,
        store: &dyn Store,
        kind: Kind,
        clock: Clock,
    ) -> Result<(), StoreError> {
        let mut scan =
            Scan { kind, until: (clock.now() + SURVEY_AHEAD).0, after: None, limit: PAGE };
        let mut games = Vec::new();
        while let page = store.due(scan).await?
            && let Some(&last) = page.last()
        {
            games.extend(page.iter().map(|game| game.id));
            scan.after = Some(last);
        }
        self.note(games, clock.now());
        Ok(())
    }

    fn note(&self, games: impl IntoIterator<Item = GameId>, now: Time) {
        let first_seen = games.into_iter().map(|id| (id, self.since(id, now))).collect();
        *self.last() = Survey { taken: now, first_seen };
    }

    fn last(&self) -> MutexGuard<'_, Survey> {
        lock(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use uuid::Uuid;

    use super::*;

    #[test]
    fn an_adoption_lasts_until_a_survey_misses_the_game_or_comes_late() {
        let [kept, lost, new] = [1, 2, 3].map(|n| GameId(Uuid::from_u128(n)));
        let at = |seconds| Time(0) + Duration::from_secs(seconds);
        let adoptions = Adoptions::default();
        adoptions.note([kept, lost], at(10));
        adoptions.note([kept], at(12));
        adoptions.note([kept, lost], at(14));
        assert_eq!([kept, lost, new].map(|id| adoptions.since(id, at(15))), [10, 14, 15].map(at));
        assert_eq!(adoptions.since(kept, at(20)), at(20));
        adoptions.note([kept], at(21));
        assert_eq!(adoptions.since(kept, at(22)), at(21));
    }
}
