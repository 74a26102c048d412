//! A game's place in the registry: its lock, and what the lock guards.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use tokio::sync::{Mutex, Notify, OwnedMutexGuard};
use tokio::task::AbortHandle;
use tokio::time::Instant;

use super::feed::Feed;
use super::live::Live;
use super::{Error, Game};
use crate::rules::faults::Corrupt;
use crate::store::{GameId, Tenure};

pub struct Slot<G: Game> {
    pub id: GameId,
    pub feed: Feed<G>,
    /// Tells the game's alarm that its time has come forward.
    pub poke: Notify,
    /// Tokio's mutex serves waiters in order of arrival: that is the buzzer.
    inside: Arc<Mutex<Inside<G>>>,
}

pub struct Inside<G: Game> {
    /// Out of the slot while it changes, so a panic or an unconfirmed write leaves `None`, and
    /// the next user loads the truth from the store.
    pub live: Option<Box<Live<G>>>,
    /// That of the last load. It outlives `live`, for the sake of the watchers.
    pub tenure: Option<Tenure>,
    /// The newest record that the store is known to have had.
    pub confirmed: u32,
    /// Why loading failed, kept until eviction so that it is not tried at every call.
    pub corrupt: Option<Corrupt>,
    /// The slot has left the registry. Whoever was waiting for it looks the game up again.
    pub dead: bool,
    pub used: Instant,
    pub alarm: Option<Alarm>,
}

/// The task that runs a game's timers, bots or clock, and when it next looks at the game.
pub struct Alarm {
    pub task: AbortHandle,
    pub at: Instant,
}

impl<G: Game> Slot<G> {
    pub fn new(id: GameId) -> Arc<Self> {
        let inside = Inside {
            live: None,
            tenure: None,
            confirmed: 0,
            corrupt: None,
            dead: false,
            used: Instant::now(),
            alarm: None,
        };
        Arc::new(Self {
            id,
            feed: Feed::default(),
            poke: Notify::new(),
            inside: Arc::new(Mutex::new(inside)),
        })
    }

    /// `None` if the slot is dead.
    pub async fn lock(self: Arc<Self>) -> Option<Held<G>> {
        let inside = Arc::clone(&self.inside).lock_owned().await;
        (!inside.dead).then_some(Held { slot: self, inside })
    }

    /// `None` if the slot is busy or dead.
    pub fn try_lock(self: &Arc<Self>) -> Option<Held<G>> {
        let inside = Arc::clone(&self.inside).try_lock_owned().ok()?;
        (!inside.dead).then(|| Held { slot: Arc::clone(self), inside })
    }
}

/// A game's lock, held.
pub struct Held<G: Game> {
    pub slot: Arc<Slot<G>>,
    inside: OwnedMutexGuard<Inside<G>>,
}

impl<G: Game> Held<G> {
    /// Whether the game was loaded here, but may be another server's by now.
    pub fn has_lapsed(&self) -> bool {
        self.tenure.as_ref().is_some_and(Tenure::has_lapsed)
    }

    /// The game, which the holder has loaded.
    pub fn loaded(&mut self) -> Result<&mut Live<G>, Error> {
        self.live.as_deref_mut().ok_or(Error::Panicked)
    }
}

impl<G: Game> Deref for Held<G> {
    type Target = Inside<G>;

    fn deref(&self) -> &Inside<G> {
        &self.inside
    }
}

impl<G: Game> DerefMut for Held<G> {
    fn deref_mut(&mut self) -> &mut Inside<G> {
        &mut self.inside
    }
}
