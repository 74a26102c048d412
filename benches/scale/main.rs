//! How the server holds up with many games, watchers and callers. Each case prints lines of JSON.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "the other benchmark uses the rest")]
mod common;
mod feed;
mod leaderboard;
mod limits;
mod memory;
mod pool;
mod presence;
mod quiz;
mod storage;
mod streams;
mod users;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// Memory for each idle game, unwatched and with two players connected
    Idle,
    /// 100,000 games played to their end against 1,000,000
    Stored,
    /// Filtered pages, and quick, live and stalled readers of the feed, with up to 1,000,000 games
    Feed,
    /// Players seated by one pool, at 1,000 a second and as fast as it goes
    Pool,
    /// A party's call among 100 lobbies that it does not fit, and among 1,000 and 10,000
    Lobbies,
    /// A leaderboard of 100,000 entries against one of 1,000,000
    Leaderboard,
    /// Forgetting a user who is in 1,000 of 1,000,000 games
    Forget,
    /// The cost of a quick match while 10,000 users are banned
    Bans,
    /// 10,000 watchers on one game
    Watchers,
    /// 10,000 games whose players all drop at once
    Presence,
    /// 60 phones that press at once in a quiz
    Quiz,
    /// Loading a game of 1,000,000 events
    Load,
    /// 2,000 games of Snake at 40 ms, each with a watcher
    Snakes,
    /// Time to refuse, and peak memory, past each limit
    Limits,
    /// Ten minutes of games being created, finished and abandoned
    Soak,
}

#[derive(Parser)]
struct Flags {
    /// All of them, if none is named
    cases: Vec<Case>,
    /// For `bans`: a server from before there were any, to compare with
    #[arg(long)]
    baseline: Option<PathBuf>,
    #[arg(long, hide = true)]
    bench: bool,
}

/// The size of a real run, or of a brief one.
fn size(full: usize, brief: usize) -> usize {
    if common::is_brief() { brief } else { full }
}

fn main() {
    let Flags { cases, baseline, .. } = Flags::parse();
    common::run(async {
        for case in if cases.is_empty() { Case::value_variants() } else { &cases } {
            match case {
                Case::Idle => memory::idle().await,
                Case::Stored => storage::stored().await,
                Case::Feed => feed::feed().await,
                Case::Pool => pool::pool().await,
                Case::Lobbies => pool::lobbies().await,
                Case::Leaderboard => leaderboard::leaderboard().await,
                Case::Forget => users::forget().await,
                Case::Bans => users::bans(baseline.as_deref()).await,
                Case::Watchers => streams::watchers().await,
                Case::Presence => presence::presence().await,
                Case::Quiz => quiz::quiz().await,
                Case::Load => storage::load().await,
                Case::Snakes => streams::snakes().await,
                Case::Limits => limits::overload_each().await,
                Case::Soak => memory::soak().await,
            }
        }
    });
    common::targets::conclude();
}
