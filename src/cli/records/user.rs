//! `snakepit user`: bans a user, lifts a ban, or erases a person.

use std::pin::pin;
use std::time::{Duration, SystemTime};

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser};
use prost_types::Timestamp;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::cli::failure::Result;
use crate::cli::remote::{Remote, ServerFlags, some_time};
use crate::cli::text::output::{eprint, escape, isolate, print, utc};
use crate::v1;

/// How long the server may work before the command says that it is still waiting.
const QUIET_WAIT: Duration = Duration::from_secs(2);
const LONGEST_BAN: Duration = Duration::from_hours(100 * 366 * 24);
const AFTER_HELP: &str = "Without --server, it connects to http://127.0.0.1:50051. \
    If the command fails or is interrupted, part of it may be done: run it again.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Take a user out of their unfinished games, and keep them out; their leaderboard entries stay
    #[command(after_help = AFTER_HELP)]
    Ban {
        /// How long the ban lasts from now, such as 12h or 7d; it replaces any earlier ban [default: for ever]
        #[arg(long = "for", env = "SNAKEPIT_FOR", value_name = "TIME", value_parser = ban_length)]
        length: Option<Duration>,
        #[command(flatten)]
        args: Args,
    },
    /// Lift a user's ban
    #[command(after_help = AFTER_HELP)]
    Unban(Args),
    /// Erase a user's id, name and leaderboard entries for good; other players keep their games
    #[command(after_help = AFTER_HELP)]
    Forget(Args),
}

#[derive(clap::Args)]
pub struct Args {
    /// The user's id, as `list` and `leaderboard` show it
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    id: String,
    /// Print the result as a line of JSON
    #[arg(long, env = "SNAKEPIT_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

fn ban_length(text: &str) -> Result<Duration, &'static str> {
    let length = Some(some_time(text)?).filter(|&length| length <= LONGEST_BAN);
    length.ok_or("give at most 100 years, or leave out --for to ban for ever")
}

pub async fn run(command: Command) -> Result {
    match command {
        Command::Ban { length, args } => ban(&args, length).await,
        Command::Unban(args) => unban(&args).await,
        Command::Forget(args) => forget(&args).await,
    }
}

async fn ban(args: &Args, length: Option<Duration>) -> Result {
    let remote = args.server.connect().await?;
    let end_time = length.map(|length| Timestamp::from(SystemTime::now() + length));
    let request = v1::BanUserRequest { user_id: args.id.clone(), end_time };
    with_notice(remote.call_until_done(request)).await?;
    let end = end_time.map(|time| utc(Some(time)));
    let until = end.as_ref().map_or("for ever".to_owned(), |end| format!("until {end}"));
    args.report(
        &format!("is banned {until}, and is out of every unfinished game."),
        json!({"userId": args.id, "banned": true, "endTime": end}),
    )?;
    point_out_typo(&remote, &args.id).await;
    Ok(())
}

async fn unban(args: &Args) -> Result {
    let remote = args.server.connect().await?;
    remote.call(v1::UnbanUserRequest { user_id: args.id.clone() }).await?;
    args.report("is not banned now.", json!({"userId": args.id, "banned": false}))?;
    point_out_typo(&remote, &args.id).await;
    Ok(())
}

async fn forget(args: &Args) -> Result {
    let remote = args.server.connect().await?;
    let had_games = has_games(&remote, &args.id).await?;
    with_notice(remote.call_until_done(v1::ForgetUserRequest { user_id: args.id.clone() })).await?;
    args.report(
        "is forgotten: no seat or leaderboard names them, and their user tokens are void. Any ban stays.",
        json!({"userId": args.id, "forgotten": true, "hadGames": had_games}),
    )?;
    if !had_games {
        eprint(
            "No game had this user: unless they were forgotten before, check the id, in which capitals matter.",
        );
    }
    Ok(())
}

impl Args {
    fn report(&self, state: &str, json: Value) -> Result {
        if self.json {
            print(escape(json))
        } else {
            print(format_args!("The user {} {state}", isolate(&self.id)))
        }
    }
}

/// It follows a call that has worked, so a failure of its own does not count.
async fn point_out_typo(remote: &Remote, user: &str) {
    if let Ok(false) = has_games(remote, user).await {
        eprint("No game has this user: check the id, in which capitals matter.");
    }
}

/// The server bans or forgets any id at all, so only this reveals a typo.
async fn has_games(remote: &Remote, user: &str) -> Result<bool> {
    let (user_id, page_size) = (user.to_owned(), 1);
    let ladders =
        v1::ListGamesRequest { user_id: user_id.clone(), page_size, ..Default::default() };
    let snake = v1::ListSnakeGamesRequest { user_id, page_size, ..Default::default() };
    Ok(!remote.call(ladders).await?.games.is_empty() || !remote.call(snake).await?.games.is_empty())
}

async fn with_notice<T>(call: impl Future<Output = T>) -> T {
    let mut call = pin!(call);
    if let Ok(answer) = timeout(QUIET_WAIT, &mut call).await {
        return answer;
    }
    eprint("Still waiting for the server. If you stop now, run the command again to finish.");
    call.await
}
