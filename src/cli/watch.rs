//! `snakepit watch`: a game of either kind as lines of words or of JSON.

use clap::builder::BoolishValueParser;

use super::failure::Result;
use super::game::narrate;
use super::game::replica::Replica;
use super::remote::follow::{self, AnyGame, SnakeUpdate};
use super::remote::{Remote, ServerFlags};
use super::text::json;
use super::text::output::print;
use crate::v1;

#[derive(clap::Args)]
#[command(after_help = "Without --server, it connects to http://127.0.0.1:50051.")]
pub struct Args {
    /// The game's id
    id: String,
    /// Print each event as a line of JSON
    #[arg(long, env = "SNAKEPIT_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    let remote = args.server.connect().await?;
    match follow::find(&remote, args.id.trim()).await? {
        AnyGame::Ladders(game) => ladders(&remote, &game.game_id, args.json).await,
        AnyGame::Snake(game) => snake(&remote, *game, args.json).await,
    }
}

async fn ladders(remote: &Remote, game_id: &str, as_json: bool) -> Result {
    let mut replica = Replica::default();
    let mut events = follow::ladders(remote, game_id, 0);
    while let Some(item) = events.next().await? {
        match item.or_report() {
            Some(event) if as_json => print(json::write(&event)?)?,
            Some(event) => narrate::story(&mut replica, &event).into_iter().try_for_each(print)?,
            None => {}
        }
    }
    Ok(())
}

async fn snake(remote: &Remote, game: v1::SnakeGame, as_json: bool) -> Result {
    let show = |update| match update {
        _ if as_json => print(json::write(&v1::WatchSnakeGameResponse { update: Some(update) })?),
        SnakeUpdate::Snapshot(game) => print(narrate::snake_state(&game)),
        SnakeUpdate::Step(step) => narrate::snake_meal(&step).map_or(Ok(()), print),
    };
    if game.status() != v1::SnakeStatus::Over {
        let mut updates = follow::snake(remote, &game.game_id);
        while let Some(item) = updates.next().await? {
            item.or_report().map_or(Ok(()), show)?;
        }
        return Ok(());
    }
    // A replay's snapshots have no id, labels or owner, so those are filled in from the game.
    follow::snake_replay(remote, &game.game_id, |update| match update {
        SnakeUpdate::Snapshot(last) if last.status() == v1::SnakeStatus::Over => {
            show(SnakeUpdate::Snapshot(game.clone()))
        }
        SnakeUpdate::Snapshot(first) => show(SnakeUpdate::Snapshot(v1::SnakeGame {
            game_id: game.game_id.clone(),
            settings: game.settings.clone(),
            randomness: game.randomness.clone(),
            require_tokens: game.require_tokens,
            create_time: game.create_time,
            labels: game.labels.clone(),
            leaderboards: game.leaderboards.clone(),
            user_id: game.user_id.clone(),
            player_name: game.player_name.clone(),
            members_only: game.members_only,
            ..first
        })),
        SnakeUpdate::Step(_) => show(update),
    })
    .await
}
