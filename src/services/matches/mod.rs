//! `MatchService`: bringing players together. Whoever waits has a seat in a stored lobby, so there
//! is no queue to lose.

mod lobbies;
mod merging;
mod pools;
mod rematch;
mod request;
mod seating;
mod waiting;

use std::sync::Arc;

use self::merging::{MERGE_EVERY, merge_lobbies};
use self::pools::Pools;
use self::request::LISTS;
use crate::engine::{Creation, Engine, Registry};
use crate::games::ladders::error::Error;
use crate::games::ladders::game::Ladders;
use crate::games::ladders::seating::Seated;
use crate::transport::{Call, Permission, Service, service};
use crate::v1::*;

/// What an answer can add to its request: the defaults and tokens of every seat.
const SEATS_BYTES: usize = 32 << 10;

service! {
    impl match_service_server::MatchService for Handlers as MatchServiceServer;

    quick_match(QuickMatchRequest) -> QuickMatchResponse: Match, at Discovered, lists LISTS, adds SEATS_BYTES;
    rematch(RematchRequest) -> RematchResponse: Sequel(returner), at Discovered;
}

/// The permission that a rematch needs. With no `player_id`, any token of the game is let through,
/// to be told that the field is missing.
fn returner(request: &RematchRequest) -> Permission {
    request.player_id.map_or(Permission::PlayerOrHost(None), Permission::player)
}

pub fn service(engine: &Engine, games: Arc<Registry<Ladders>>) -> Service {
    engine.repeat(MERGE_EVERY, Arc::clone(&games), merge_lobbies);
    Arc::new(Handlers { pools: Pools::new(Arc::clone(&games)), games }).service()
}

struct Handlers {
    games: Arc<Registry<Ladders>>,
    pools: Arc<Pools>,
}

impl Handlers {
    async fn quick_match(
        &self,
        creation: Creation,
        request: QuickMatchRequest,
    ) -> Result<QuickMatchResponse, Error> {
        let (shared, token) = (&self.games.shared, creation.sender.user.clone());
        let application = request::application(request, creation, shared);
        if application.is_err() {
            // No batch will check this caller's token, and its refusal comes before any other.
            shared.admit(token.as_deref(), &[]).await?;
        }
        let application = application?;
        let Seated { game, seats } = self.pools.seat(application).await?;
        Ok(QuickMatchResponse { game_id: game.to_string(), seats })
    }

    async fn rematch(&self, call: Call, request: RematchRequest) -> Result<RematchResponse, Error> {
        let Seated { game, mut seats } =
            rematch::seat(&self.games, call, request.player_id).await?;
        Ok(RematchResponse { game_id: game.to_string(), seat: seats.pop() })
    }
}
