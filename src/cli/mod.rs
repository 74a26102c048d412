//! The command line: flags and subcommands.

mod backup;
pub mod client;
mod process;
mod serve;
mod values;

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{Parser, Subcommand};
use tokio::runtime::{Builder, Runtime};
use tower::BoxError;

/// A game server for Snakes and Ladders and Snake, where a game is never lost and never wrong.
///
/// With no subcommand it runs the server.
#[derive(Parser)]
#[command(name = "snakepit", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: Box<serve::Flags>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve games over gRPC, and the web page, on one port
    Serve(Box<serve::Flags>),
    #[command(flatten)]
    Client(Box<client::Command>),
    /// Copy a store, even while a server is using it
    Backup(backup::Flags),
}

/// Runs the `snakepit` program with the process's arguments.
pub fn run_command_line() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => without_urls(error).exit(),
    };
    let outcome = runtime().map_err(BoxError::from).and_then(|runtime| {
        let outcome =
            runtime.block_on(run(arguments.command.unwrap_or(Command::Serve(arguments.serve))));
        // An analysis that is still running must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    match outcome {
        Ok(code) => code,
        Err(failure) => {
            eprintln!("snakepit: {failure}");
            ExitCode::FAILURE
        }
    }
}

/// With one core there is no work to steal, and the plain queue lets more answers share a write.
fn runtime() -> std::io::Result<Runtime> {
    let one_core = std::thread::available_parallelism().is_ok_and(|cores| cores.get() == 1);
    if one_core { Builder::new_current_thread() } else { Builder::new_multi_thread() }
        .enable_all()
        .build()
}

async fn run(command: Command) -> Result<ExitCode, BoxError> {
    match command {
        Command::Serve(flags) => serve::run(*flags).await?,
        Command::Client(command) => return Ok(command.run().await),
        Command::Backup(flags) => backup::run(flags).await?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A usage error quotes the argument at fault, which may be a database's URL in the wrong place.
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
