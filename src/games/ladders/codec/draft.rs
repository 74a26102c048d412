//! A game on its way to being created.

use std::time::Duration;

use super::{Metadata, show};
use crate::common::budget::Account;
use crate::common::ids::GameId;
use crate::engine::Secrets;
use crate::games::ladders::rules::Game;
use crate::v1;

const MIN_GUEST_BOT_DELAY: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Draft {
    pub game: Game,
    pub metadata: Metadata,
    pub secrets: Secrets,
}

impl Draft {
    pub fn new(mut game: Game, metadata: Metadata, secrets: Secrets) -> Self {
        if secrets.creator != Account::Trusted {
            game.rules.bot_delay = game.rules.bot_delay.max(MIN_GUEST_BOT_DELAY);
        }
        let (require_tokens, members_only) = (secrets.token_key.is_some(), secrets.members_only);
        Self { game, metadata: Metadata { require_tokens, members_only, ..metadata }, secrets }
    }

    /// The game's event 1.
    pub fn first_fact(&self, id: GameId) -> v1::GameEvent {
        show::created(show::game(&self.game, id.to_string(), &self.metadata))
    }
}
