//! Whose credentials can have made an event.

use super::calls::Result;
use crate::games::ladders::codec::Metadata;
use crate::games::ladders::rules::{Change, Game, JoinPolicy, PlayerId};
use crate::v1::Actor;

pub fn check_creation(game: &Game, actor: Actor) -> Result {
    check(game, actor, &[Actor::Player, Actor::Trusted])
}

/// For an event that no call can make.
pub fn check_automatic(game: &Game, actor: Actor) -> Result {
    check(game, actor, &[Actor::Server])
}

/// For a `change` that a call made in `game`.
pub fn check_call(game: &Game, metadata: &Metadata, change: &Change, actor: Actor) -> Result {
    let is_person = |id| game.active_player(id).is_some_and(|player| !player.bot);
    let is_matched = game.join_policy != JoinPolicy::Anyone;
    let (a_player_may, the_host_may) = match change {
        Change::DiceHeld(player, _) => {
            check_here(game, *player)?;
            (is_person(*player), false)
        }
        Change::Moved(roll) => {
            check_here(game, roll.player)?;
            (is_person(roll.player), false)
        }
        // An event with no actor may be the server's, which does seat bots there.
        Change::Joined(player) if player.bot && is_matched && actor != Actor::Unspecified => {
            return check_automatic(game, actor);
        }
        Change::Joined(_) if is_matched => (true, false),
        Change::Joined(player) => (!player.bot && !metadata.members_only, true),
        Change::Left(player) => (is_person(*player), true),
        Change::StartedEarly(_) => {
            (game.rules.players_may_start && game.join_policy != JoinPolicy::Rematch, true)
        }
        _ => (false, true),
    };
    // Without tokens there is no host, and a signed-in user of an open server may make any call.
    let has_host = metadata.require_tokens && game.join_policy != JoinPolicy::Pool;
    let allowed = [
        (a_player_may || !metadata.require_tokens).then_some(Actor::Player),
        (the_host_may && has_host).then_some(Actor::Host),
        Some(Actor::Trusted),
    ];
    check(game, actor, &Vec::from_iter(allowed.into_iter().flatten()))
}

/// A person's own hold or roll brings them back first, in an event of its own.
fn check_here(game: &Game, id: PlayerId) -> Result {
    match game.active_player(id) {
        Some(player) if player.away => Err(format!("player {id} plays while away")),
        _ => Ok(()),
    }
}

/// An event may lack its actor if a release from before actors could have played the game.
fn check(game: &Game, actor: Actor, allowed: &[Actor]) -> Result {
    let may_predate_actors =
        game.rules.presence.is_none() && !game.rules.quiz && !game.rules.late_join;
    let found = match actor {
        _ if allowed.contains(&actor) => return Ok(()),
        Actor::Unspecified if may_predate_actors => return Ok(()),
        Actor::Unspecified => "unset",
        actor => actor.as_str_name(),
    };
    let allowed = Vec::from_iter(allowed.iter().map(Actor::as_str_name)).join(" or ");
    Err(format!("actor is {found}, and should be {allowed}"))
}
