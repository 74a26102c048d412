//! A call's place among those under way.

use std::sync::{Arc, Mutex};

use tokio::sync::mpsc::UnboundedSender;

use crate::common::budget::Permit;
use crate::common::ids::GameId;
use crate::common::lock::lock;

#[derive(Clone)]
pub struct Place(Arc<(Mutex<Permit>, Option<Turn>)>);

/// Where to say that a call no longer holds up the later ones on its game.
pub(super) struct Turn(pub UnboundedSender<CallId>, pub CallId);

/// One call of a multiplexed stream. A client may use a tag again, but no serial comes twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct CallId {
    pub tag: u64,
    pub serial: u64,
    pub game: Option<GameId>,
}

impl Place {
    pub(super) fn new(permit: Permit) -> Self {
        Self(Arc::new((permit.into(), None)))
    }

    pub(super) fn in_turn(permit: Permit, turn: Turn) -> Self {
        Self(Arc::new((permit.into(), Some(turn))))
    }

    /// The call has had its game's lock, and now waits for something else.
    pub fn end_turn(&self) {
        if let (_, Some(Turn(turns, call))) = &*self.0 {
            turns.send(*call).ok();
        }
    }

    fn resize(&self, amount: usize) {
        let (permit, _) = &*self.0;
        lock(permit).resize(amount);
    }

    /// Leaves the place to other calls during a wait that some other limit bounds. The call has it
    /// again, whether or not there is room, once the result is dropped.
    pub fn step_aside(&self) -> impl Drop + use<> {
        struct Aside(Place);

        impl Drop for Aside {
            fn drop(&mut self) {
                self.0.resize(1);
            }
        }

        self.resize(0);
        Aside(self.clone())
    }
}
