//! Taking a user out of their games, for a ban or to forget them.

use std::sync::Arc;

use futures_util::{StreamExt, stream};

use crate::common::budget::Account;
use crate::common::corrupt::Corrupt;
use crate::common::ids::GameId;
use crate::common::labels::Labels;
use crate::engine::memory::slot::SlotGuard;
use crate::engine::registry::commit::PendingChange;
use crate::engine::registry::slots::{Purpose, Registry};
use crate::engine::stored::history::History;
use crate::engine::{Actor, Error, Game, tags};
use crate::store::{Name, Order, Peer};

const PAGE: u32 = 256;
/// Games are changed this many at a time: enough to share syncs, and too few to crowd others out.
const AT_ONCE: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Removal {
    /// The user leaves their unfinished games, and hosts none of those any more.
    Ban,
    /// The same in all their games, and nothing that those store names the user any more.
    Forget,
}

/// What a pass over a user's games has met.
#[derive(Default)]
pub struct Remainder {
    pub found_games: bool,
    /// One of the games that cannot be read.
    pub damaged: Option<(GameId, Corrupt)>,
    /// A server that owns games in which something is left to do.
    pub owner: Option<Arc<Peer>>,
}

impl<G: Game> Registry<G> {
    /// Passes once over the user's games, and changes those that this server can.
    pub async fn remove_user(
        self: &Arc<Self>,
        user: &str,
        removal: Removal,
        remainder: &mut Remainder,
    ) -> Result<(), Error> {
        let Some(&tag) = tags::of::<G>(&Labels::new(), [user]).first() else { return Ok(()) };
        let (mut after, mut more) = (None, true);
        while more {
            // Lists by status would miss a game that changed its status between them.
            let page;
            (page, more) = self.tagged(&[tag], None, Order::OldestFirst, after, PAGE).await?;
            after = page.last().map(|game| game.key);
            let wanted =
                page.iter().filter(|it| removal == Removal::Forget || it.status != G::OVER);
            let ids = Vec::from_iter(wanted.map(|game| game.id));
            remainder.found_games |= !ids.is_empty();
            let remove = |id| async move {
                match removal {
                    Removal::Ban => (id, self.ban_from(id, user).await),
                    Removal::Forget => (id, self.forget_in(id, user, tag).await),
                }
            };
            let mut removals = stream::iter(ids).map(remove).buffer_unordered(AT_ONCE);
            while let Some((id, removed)) = removals.next().await {
                match removed {
                    Ok(()) | Err(Error::GameNotFound) => {}
                    Err(Error::Corrupt(cause)) => remainder.damaged = Some((id, cause)),
                    Err(Error::NotOwner(peer)) => remainder.owner = Some(peer),
                    Err(error) => return Err(error),
                }
            }
        }
        Ok(())
    }

    async fn ban_from(self: &Arc<Self>, id: GameId, user: &str) -> Result<(), Error> {
        let hosts = |it: &History<G>| G::HAS_HOST && it.secrets.host.as_deref() == Some(user);
        let mut guard = match self.lock_for_removal(id).await {
            // The game keeps the user's tag, so its owner would be asked again and again unless
            // this server looks whether anything is left to do.
            Err(elsewhere @ Error::NotOwner(_)) => {
                let stored = self.catch_up(self.find(id).await?, id, None).await?;
                let is_in = hosts(&stored) || stored.game.departure(user).is_some();
                return if is_in { Err(elsewhere) } else { Ok(()) };
            }
            locked => locked?,
        };
        // The host goes first. Leaving may end the game, and a repeat would then pass it over.
        if hosts(&guard.loaded()?.history) {
            self.rewrite(guard, user, None).await?;
            guard = self.lock_for_removal(id).await?;
        }
        self.unseat(guard, user).await
    }

    /// A user who has a seat again after leaving keeps it, and their tag, for the next pass.
    async fn forget_in(self: &Arc<Self>, id: GameId, user: &str, tag: Name) -> Result<(), Error> {
        self.unseat(self.lock_for_removal(id).await?, user).await?;
        let mut guard = self.lock_for_removal(id).await?;
        match guard.loaded()?.history.game.departure(user) {
            Some(_) => Ok(()),
            None => self.rewrite(guard, user, Some(tag)).await,
        }
    }

    async fn lock_for_removal(self: &Arc<Self>, id: GameId) -> Result<SlotGuard<G>, Error> {
        self.lock_loaded(id, Purpose::Remove, Some(Account::Trusted)).await
    }

    async fn unseat(self: &Arc<Self>, mut guard: SlotGuard<G>, user: &str) -> Result<(), Error> {
        let Some(command) = guard.loaded()?.history.game.departure(user) else { return Ok(()) };
        let moment = self.moment(&guard);
        let change = PendingChange {
            caller: Some(Account::Trusted),
            actor: Actor::Trusted,
            ..PendingChange::automatic(guard, moment)
        };
        let commit = Arc::clone(self).commit(change, move |live, out| {
            // It is refused only if the game has just run out of time, and so is over anyway.
            live.history.game.act(command, moment, out).ok();
            Ok(())
        });
        self.shared.run_to_completion(commit).await
    }
}
