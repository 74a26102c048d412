//! What a match and a rematch both ask of the games.

use std::sync::Arc;

use crate::common::ids::GameId;
use crate::engine::{self, Call, Recalled, Registry};
use crate::games::ladders::codec::Draft;
use crate::games::ladders::error::Error;
use crate::games::ladders::game::{Command, Ladders};
use crate::games::ladders::seating::{Party, Seated, seat};
use crate::store::{Alias, Effects, Name};
use crate::v1::game_event::Kind;

pub type LaddersGames = Arc<Registry<Ladders>>;

/// How many races one call may lose. Each means that another call has been answered.
pub const MAX_TRIES: usize = 64;
pub const LOST_RACE: Error = Error::Engine(engine::Error::LostRace);

/// The seats that an earlier attempt at the party's request took, if one did.
pub async fn recall(games: &LaddersGames, party: &Party) -> Result<Option<Seated>, Error> {
    let Some((key, alias)) = party.request else { return Ok(None) };
    let size = party.players.len().try_into().unwrap_or(u32::MAX);
    Ok(games.recall(alias, &key, size).await?.map(|Recalled { id, secrets, facts, .. }| {
        let joined = facts.into_iter().filter_map(|event| match event.kind {
            Some(Kind::Joined(player)) => Some(seat(player, secrets.token_key.as_ref())),
            _ => None,
        });
        Seated { game: id, seats: joined.collect() }
    }))
}

/// Acts in game `id` for a caller who would otherwise have created the draft `caller`.
pub async fn join(
    games: &LaddersGames,
    id: GameId,
    caller: &Draft,
    command: Command,
) -> Result<Vec<Option<Seated>>, Error> {
    let mut call = Call::internal(Some(id), caller.secrets.creator);
    call.authorizer = caller.actor;
    Ok(games.act(call, |_| Ok(command)).await?.seated())
}

/// A series of games under one tag. However many servers race to create the game after `newest`,
/// only one succeeds.
pub struct Succession {
    pub tag: Name,
    /// The newest game with that tag, read before the caller looked for open seats.
    pub newest: Option<GameId>,
}

/// Creates a game with its first players in it.
pub async fn create(
    games: &LaddersGames,
    draft: Draft,
    tags: &[Name],
    succession: Option<Succession>,
    command: Command,
) -> Result<Vec<Option<Seated>>, Error> {
    let mut effects = Effects { tags: tags.into(), ..Effects::default() };
    if let Some(Succession { tag, newest }) = succession {
        let name =
            Name::new("next", &[&tag.0, newest.map(|id| id.0).unwrap_or_default().as_bytes()]);
        effects.tags.push(tag);
        effects.aliases.push(Alias { name, number: 1, outlives_deletion: false });
    }
    let secrets = draft.secrets.clone();
    let first_fact = |id| draft.first_fact(id);
    Ok(games.create_and_act(secrets, first_fact, effects, draft.actor, command).await?.seated())
}
