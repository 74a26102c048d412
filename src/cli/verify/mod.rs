//! `snakepit verify`: checks a finished game against its commitment and the rules.

mod actors;
mod automatic;
mod calls;
mod checker;
mod ladders;
mod seed;
mod snake;

use std::path::PathBuf;

use crate::cli::failure::{Failure, Result};
use crate::cli::remote::ServerFlags;
use crate::cli::remote::follow::{self, AnyGame};
use crate::v1;

#[derive(clap::Args)]
#[command(after_help = "Without --server, it connects to http://127.0.0.1:50051. \
    The exit status is 0 only if every check passes.")]
pub struct Args {
    /// The game's id
    #[arg(required_unless_present = "history")]
    id: Option<String>,
    /// Check a game of Snakes and Ladders that `watch --json` saved, without a server
    #[arg(long, env = "SNAKEPIT_HISTORY", value_name = "FILE", conflicts_with = "id")]
    history: Option<PathBuf>,
    /// The commitment that you noted before the game, in case the server has changed it since
    #[arg(long, env = "SNAKEPIT_COMMITMENT", value_name = "HEX", value_parser = seed::commitment)]
    commitment: Option<String>,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    let noted = args.commitment.as_deref();
    if let Some(path) = &args.history {
        return ladders::check_file(path, noted);
    }
    let remote = args.server.connect().await?;
    match follow::find(&remote, args.id.as_deref().unwrap_or_default()).await? {
        AnyGame::Ladders(game) if game.status() == v1::GameStatus::Over => {
            ladders::check_on_server(&remote, *game, noted).await
        }
        AnyGame::Snake(game) if game.status() == v1::SnakeStatus::Over => {
            snake::check(&remote, &game, noted).await
        }
        _ => Err(Failure::new("the game is not over, so its seed is still secret")),
    }
}
