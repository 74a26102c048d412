//! A cluster on a PostgreSQL of its own. Each measurement prints a line of JSON.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod common;
#[path = "../../tests/cluster/postgres.rs"]
#[allow(dead_code, reason = "the cluster's tests use the rest")]
mod postgres;
mod servers;
mod store;

use clap::{Parser, ValueEnum};

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// 128 games at one server and at three
    Turns,
    /// 128, 320 and 12,800 games at one server, over 8 connections
    Games,
    /// Stopping and killing the owner of 1,000 games
    Failover,
    /// From a creation at one server to its entry in the feed at another
    Feed,
    /// The store's pages of lists, the feed and a leaderboard, among 100,000 and 1,000,000
    Stored,
}

#[derive(Parser)]
struct Flags {
    /// All of them, if none is named
    cases: Vec<Case>,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Flags { cases, .. } = Flags::parse();
    common::run(async {
        for case in if cases.is_empty() { Case::value_variants() } else { &cases } {
            match case {
                Case::Turns => servers::turns().await,
                Case::Games => servers::games().await,
                Case::Failover => servers::failovers().await,
                Case::Feed => servers::feed().await,
                Case::Stored => store::stored().await,
            }
        }
    });
}
