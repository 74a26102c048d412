//! The subcommands for people. Each is a plain gRPC client, of a server or of one in memory.

mod analyze;
mod api_key;
mod channel;
mod demo;
mod failure;
mod follow;
mod game_loop;
mod json;
mod narrate;
mod output;
mod play;
mod press;
mod records;
mod remote;
mod replica;
mod resume;
mod retry;
mod rpc;
mod screen;
mod snake;
mod text_file;
mod verify;
mod watch;

use std::process::ExitCode;

use self::failure::Failure;
use self::records::{delete, feed, leaderboard, list};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Watch two games of Snakes and Ladders play at once, with nothing to set up
    Demo(demo::Args),
    /// Play Snakes and Ladders in the terminal
    Play(play::Args),
    /// Play Snake in the terminal
    Snake(snake::Args),
    /// Follow a game of Snakes and Ladders or Snake to its end
    Watch(watch::Args),
    /// Check a finished game against its seed and the rules
    Verify(verify::Args),
    /// Work out how long a board takes to finish
    Analyze(analyze::Args),
    /// List a server's games, newest first
    List(list::Args),
    /// Follow the beginnings and ends of all of a server's games
    Feed(feed::Args),
    /// Erase games, with their histories
    Delete(delete::Args),
    /// Print a leaderboard
    Leaderboard(leaderboard::Args),
}

impl Command {
    pub async fn run(self) -> ExitCode {
        let outcome = match self {
            Self::Demo(args) => demo::run(args).await,
            Self::Play(args) => play::run(args).await,
            Self::Snake(args) => snake::run(args).await,
            Self::Watch(args) => watch::run(args).await,
            Self::Verify(args) => verify::run(args).await,
            Self::Analyze(args) => analyze::run(args).await,
            Self::List(args) => list::run(args).await,
            Self::Feed(args) => feed::run(args).await,
            Self::Delete(args) => delete::run(args).await,
            Self::Leaderboard(args) => leaderboard::run(args).await,
        };
        match outcome {
            Ok(()) | Err(Failure::ClosedPipe) => ExitCode::SUCCESS,
            Err(Failure::Signal(number)) => ExitCode::from(128 + number),
            Err(failure) => {
                output::eprint(format_args!("snakepit: {failure}"));
                ExitCode::FAILURE
            }
        }
    }
}
