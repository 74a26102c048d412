//! `snakepit leaderboard`: a ranking of users, best first, or the list of those rankings.

use clap::builder::BoolishValueParser;

use super::flags::{GameKind, LimitFlags};
use super::pages::Pages;
use super::table::Table;
use crate::cli::failure::Result;
use crate::cli::remote::{Remote, ServerFlags};
use crate::cli::text::json;
use crate::cli::text::output::{eprint, isolate, print, utc};
use crate::v1::{self, LeaderboardEntry, LeaderboardKind};

#[derive(clap::Args)]
#[command(after_help = "Without --server, it connects to http://127.0.0.1:50051.")]
pub struct Args {
    /// The leaderboard's name, as its games were created with it [default: list the leaderboards]
    name: Option<String>,
    /// Wins at Snakes and Ladders, or best scores at Snake [default: ladders, or with no NAME both]
    #[arg(long, env = "SNAKEPIT_KIND", ignore_case = true)]
    kind: Option<GameKind>,
    /// Also print this user's entry, wherever it stands; with no NAME, list only the leaderboards that they are on [default: a user token's own]
    #[arg(long, env = "SNAKEPIT_USER", value_name = "ID")]
    user: Option<String>,
    #[command(flatten)]
    limit: LimitFlags,
    /// Print each entry or leaderboard as a line of JSON
    #[arg(long, env = "SNAKEPIT_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

impl From<GameKind> for LeaderboardKind {
    fn from(kind: GameKind) -> Self {
        match kind {
            GameKind::Ladders => Self::LaddersWins,
            GameKind::Snake => Self::SnakeScore,
        }
    }
}

pub async fn run(mut args: Args) -> Result {
    args.user.take_if(|user| user.is_empty());
    let remote = args.server.connect().await?;
    match &args.name {
        Some(name) => rank(&remote, name, &args).await,
        None => list(&remote, &args).await,
    }
}

async fn list(remote: &Remote, args: &Args) -> Result {
    let mut boards = Pages::new(async |page_token| {
        let request = v1::ListLeaderboardsRequest { page_size: args.limit.page_size(), page_token };
        let page = remote.call(request).await?;
        Ok((page.leaderboards, page.next_page_token))
    });
    let mut table = Table::new(["KIND", "NAME"]);
    let mut printed = 0;
    while let Some(board) = boards.next().await? {
        if !is_wanted(remote, &board, args).await? {
            continue;
        }
        if printed == args.limit.rows() {
            return table.flush().map(|()| eprint(LimitFlags::THERE_IS_MORE));
        }
        printed += 1;
        if args.json {
            print(json::write(&board)?)?;
        } else {
            let kind = match board.kind() {
                LeaderboardKind::LaddersWins => "ladders",
                LeaderboardKind::SnakeScore => "snake",
                LeaderboardKind::Unspecified => "",
            };
            table.push([kind.to_owned(), isolate(&board.name)])?;
        }
    }
    if printed == 0 && !args.json {
        eprint("No leaderboards");
    }
    table.flush()
}

/// Whether `board` is of the `--kind` and has the `--user`, of those that are given.
async fn is_wanted(remote: &Remote, board: &v1::Leaderboard, args: &Args) -> Result<bool> {
    if args.kind.is_some_and(|kind| board.kind() != kind.into()) {
        return Ok(false);
    }
    let Some(user_id) = args.user.clone() else { return Ok(true) };
    let v1::Leaderboard { kind, name } = board.clone();
    let request =
        v1::GetLeaderboardRequest { kind, name, user_id, page_size: 1, ..Default::default() };
    Ok(remote.call(request).await?.user_entry.is_some())
}

async fn rank(remote: &Remote, name: &str, args: &Args) -> Result {
    let kind = args.kind.unwrap_or(GameKind::Ladders);
    let (score, nothing) = match kind {
        GameKind::Ladders => ("WINS", "No entries; for Snake's, give --kind snake"),
        GameKind::Snake => ("SCORE", "No entries"),
    };
    let mut users_entry = None;
    let mut entries = Pages::new(async |page_token: String| {
        let first = page_token.is_empty();
        let request = v1::GetLeaderboardRequest {
            kind: LeaderboardKind::from(kind).into(),
            name: name.to_owned(),
            page_size: args.limit.page_size(),
            page_token,
            user_id: args.user.clone().unwrap_or_default(),
        };
        let page = remote.call(request).await?;
        if first {
            users_entry = page.user_entry;
        }
        Ok((page.entries, page.next_page_token))
    });

    let mut table = Table::new(["RANK", score, "GAMES", "NAME", "USER", "REACHED"]);
    let mut show = |entry: &LeaderboardEntry| {
        if args.json { print(json::write(entry)?) } else { table.push(row(entry)) }
    };
    let mut last_rank = 0;
    for _ in 0..args.limit.rows() {
        let Some(entry) = entries.next().await? else { break };
        last_rank = entry.rank;
        show(&entry)?;
    }
    let more = entries.peek().await?.is_some();
    // The server gives the rank 0 to a user who is too far down to count.
    let below = |entry: &&LeaderboardEntry| more && !(1..=last_rank).contains(&entry.rank);
    users_entry.iter().filter(below).try_for_each(&mut show)?;
    table.flush()?;

    if more {
        eprint(LimitFlags::THERE_IS_MORE);
    } else if last_rank == 0 && !args.json {
        eprint(nothing);
    }
    if let Some(user) = args.user.as_ref().filter(|_| users_entry.is_none()) {
        eprint(format_args!("The user {} has no entry", isolate(user)));
    }
    Ok(())
}

/// Only the user's id tells namesakes apart, and those who have no name.
fn row(entry: &LeaderboardEntry) -> [String; 6] {
    [
        if entry.rank == 0 { "-".to_owned() } else { entry.rank.to_string() },
        entry.score.to_string(),
        entry.games.to_string(),
        if entry.name.is_empty() { "(no name)".to_owned() } else { isolate(&entry.name) },
        isolate(&entry.user_id),
        utc(entry.time),
    ]
}
