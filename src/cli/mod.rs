//! The command line. Apart from `serve` and `backup`, each subcommand is a plain gRPC client.

mod analyze;
mod demo;
mod failure;
mod game;
mod play;
mod records;
mod remote;
mod screen;
mod serve;
mod snake;
mod text;
mod verify;
mod watch;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};
use tokio::runtime::{Builder, Runtime};

use self::failure::{Failure, Result};
use self::records::{delete, feed, leaderboard, list, user};
use self::serve::backup;
use self::text::output::eprint;

/// A game server for Snakes and Ladders and Snake, where a game is never lost and never wrong.
///
/// With no subcommand it runs the server.
#[derive(Parser)]
#[command(name = "snakepit", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Serve games over gRPC, and the web page, on one port
    Serve(serve::Args),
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
    /// Delete games and their histories, for all of their players
    Delete(delete::Args),
    /// Print a leaderboard, or list them
    Leaderboard(leaderboard::Args),
    /// Ban a user, lift a ban, or erase a person
    #[command(subcommand)]
    User(user::Command),
    /// Copy a store, even while a server is using it
    Backup(backup::Args),
}

/// Runs the `snakepit` program with the process's arguments.
pub fn run_command_line() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => without_urls(error).exit(),
    };
    let outcome = runtime().map_err(Failure::new).and_then(|runtime| {
        let outcome =
            runtime.block_on(run(arguments.command.unwrap_or(Command::Serve(arguments.serve))));
        // An analysis that is still running must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Signal(number)) => return ExitCode::from(128 + number),
        Err(Failure::Server(error)) => eprintln!("snakepit: {error}"),
        Err(failure) => eprint(format_args!("snakepit: {failure}")),
    }
    ExitCode::FAILURE
}

/// On one core there is no work to steal, and the single-threaded scheduler lets more answers share
/// a write to the socket.
fn runtime() -> std::io::Result<Runtime> {
    let one_core = std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1);
    if one_core { Builder::new_current_thread() } else { Builder::new_multi_thread() }
        .enable_all()
        .build()
}

async fn run(command: Command) -> Result {
    match command {
        Command::Serve(args) => Ok(serve::run(args).await?),
        Command::Demo(args) => demo::run(args).await,
        Command::Play(args) => play::run(args).await,
        Command::Snake(args) => snake::run(args).await,
        Command::Watch(args) => watch::run(args).await,
        Command::Verify(args) => verify::run(args).await,
        Command::Analyze(args) => analyze::run(args).await,
        Command::List(args) => list::run(args).await,
        Command::Feed(args) => feed::run(args).await,
        Command::Delete(args) => delete::run(args).await,
        Command::Leaderboard(args) => leaderboard::run(args).await,
        Command::User(command) => user::run(command).await,
        Command::Backup(args) => Ok(backup::run(args).await?),
    }
}

/// A usage error quotes the argument at fault, which may be a misplaced URL with a password in it.
fn without_urls(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidSubcommand, ContextKind::InvalidValue]
    {
        if let Some((scheme, _)) = error
            .get(kind)
            .map(ToString::to_string)
            .as_deref()
            .and_then(|text| text.split_once("://"))
        {
            error.insert(kind, ContextValue::String(format!("{scheme}://…")));
            error.remove(ContextKind::Suggested);
        }
    }
    error
}
