//! Checks a game of Snake by playing its replay.

use super::seed::{self, mismatch};
use crate::cli::failure::{Result, required};
use crate::cli::remote::Remote;
use crate::cli::remote::follow::{self, SnakeUpdate};
use crate::cli::text::output::plural;
use crate::v1;

/// The food follows from the seed, so a replay that ends as the game did had the same food.
pub async fn check(remote: &Remote, game: &v1::SnakeGame, noted: Option<&str>) -> Result {
    let randomness = required(game.randomness.as_ref(), "commitment")?;
    let seed = seed::committed(randomness, noted)?;
    let mut replayed = v1::SnakeGame::default();
    follow::snake_replay(remote, &game.game_id, |update| {
        if let SnakeUpdate::Snapshot(snapshot) = update {
            replayed = snapshot;
        }
        Ok(())
    })
    .await?;
    if replayed.randomness.as_ref().is_none_or(|used| used.commitment != randomness.commitment) {
        return Err(mismatch("the replay has another seed than the game"));
    }
    let ending = |game: &v1::SnakeGame| (game.tick, game.score, game.end, game.body.clone());
    if ending(&replayed) != ending(game) {
        return Err(mismatch(format_args!(
            "the game ended otherwise than its replay, which scores {} in {}",
            replayed.score,
            plural(replayed.tick, "tick")
        )));
    }
    seed::report(&seed, &format!("a score of {} in {}", game.score, plural(game.tick, "tick")))
}
