//! Banning a user, and forgetting one.
//!
//! Both change the user's row first. Every write that seats a user depends on that row, so the
//! games that are listed afterwards are all that the user is in. In a cluster each server changes
//! its own games, and the call then goes on to a server that has more.

use tonic::{Code, Status};

use crate::common::time::Time;
use crate::engine::{Error, Remainder, Removal, Shared};
use crate::games::Games;
use crate::store::UserChange;
use crate::transport::status;
use crate::v1::ErrorReason;

/// A pass is the last unless somebody has seated the user during it.
const MAX_PASSES: usize = 16;

pub async fn ban(shared: &Shared, games: &Games, user: &str, until: Time) -> Result<(), Status> {
    shared.change_user(user, UserChange::BanUntil(until.0)).await?;
    pass(games, user, Removal::Ban).await?;
    // An earlier attempt may have made changes that are visible but not yet durable.
    Ok(shared.read(shared.store.confirm().await)?)
}

/// The row changes again before each pass. That fails any rematch which has read the user from an
/// old game and not yet stored them in the new one, so a pass that finds nothing is the last.
pub async fn forget(shared: &Shared, games: &Games, user: &str) -> Result<(), Status> {
    for _ in 0..MAX_PASSES {
        shared.change_user(user, UserChange::VoidTokens).await?;
        if !pass(games, user, Removal::Forget).await? {
            // Only now, since a game may end and count while the user is leaving it.
            return Ok(shared.wrote(shared.store.delete_standings(None, Some(user)).await)?);
        }
    }
    Err(Error::LostRace.into())
}

/// Gives whether it found any game.
async fn pass(
    Games { ladders, snake }: &Games,
    user: &str,
    removal: Removal,
) -> Result<bool, Status> {
    let mut remainder = Remainder::default();
    ladders.remove_user(user, removal, &mut remainder).await?;
    snake.remove_user(user, removal, &mut remainder).await?;
    match remainder {
        Remainder { damaged: Some((game, cause)), .. } => {
            let message = format_args!(
                "the user's game {game} cannot be read: {cause}; delete that game, and then call again"
            );
            let metadata = [("game_id".into(), game.to_string())].into();
            Err(status::with_metadata(
                Code::DataLoss,
                ErrorReason::GameCorrupt,
                message,
                None,
                metadata,
            ))
        }
        Remainder { owner: Some(peer), .. } => Err(Error::NotOwner(peer).into()),
        Remainder { found_games, .. } => Ok(found_games),
    }
}
