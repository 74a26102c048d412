//! This server's applicants for each table, that is, each pool and settings. Those who come while a
//! batch is being seated form the next batch, and so share its reads and its syncs.

use std::collections::HashSet;
use std::sync::Arc;

use dashmap::{DashMap, Entry};
use tokio::sync::oneshot;

use super::lobbies::{Applicant, Batch};
use super::request::Application;
use super::seating::LaddersGames;
use super::waiting::WaitingSeats;
use crate::common::task;
use crate::engine;
use crate::games::ladders::error::Error;
use crate::games::ladders::seating::Seated;
use crate::store::Name;

/// The most players in one batch.
const MAX_BATCH: usize = 512;

pub struct Pools {
    games: LaddersGames,
    waiting: Arc<WaitingSeats>,
    /// A table has an entry for as long as a task runs its batches.
    queues: DashMap<Name, Vec<Applicant>>,
}

impl Pools {
    pub fn new(games: LaddersGames) -> Arc<Self> {
        Arc::new(Self {
            waiting: WaitingSeats::new(Arc::clone(&games)),
            games,
            queues: DashMap::new(),
        })
    }

    pub async fn seat(self: &Arc<Self>, application: Application) -> Result<Seated, Error> {
        let (table, (caller, answer)) = (application.table, oneshot::channel());
        let applicant = Applicant { application, caller, held_seats: None };
        match self.queues.entry(table) {
            Entry::Occupied(mut queue) => {
                queue.get_mut().retain(|waiting| !waiting.caller.is_closed());
                queue.get_mut().push(applicant);
            }
            Entry::Vacant(queue) => {
                queue.insert(vec![applicant]);
                task::spawn(Arc::clone(self).run(table));
            }
        }
        answer
            .await
            .map_err(|_| engine::Error::bug("a batch ended without answering an applicant"))?
    }

    /// Each batch is a task of its own, so that a panic in one does not end the rest.
    async fn run(self: Arc<Self>, table: Name) {
        while let Some(applicants) = self.next_batch(table) {
            let (games, waiting) = (Arc::clone(&self.games), Arc::clone(&self.waiting));
            task::spawn(Batch { games, waiting, table, applicants }.run()).await.ok();
        }
    }

    /// Two applicants with the same user or request never share a batch, so the later is checked
    /// against what the earlier stored.
    fn next_batch(&self, table: Name) -> Option<Vec<Applicant>> {
        let Entry::Occupied(mut queue) = self.queues.entry(table) else { return None };
        if queue.get().is_empty() {
            queue.remove();
            return None;
        }
        let (mut seen, mut players) = (HashSet::new(), 0);
        let joins = |applicant: &mut Applicant| {
            players += applicant.size();
            players <= MAX_BATCH && applicant.aliases().all(|name| seen.insert(name))
        };
        Some(queue.get_mut().extract_if(.., joins).collect())
    }
}
