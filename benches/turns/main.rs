//! What a turn costs the server. The last line printed is JSON.

#[path = "../common/mod.rs"]
mod common;
mod floor;

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::Parser;

use self::common::process::{Process, SNAKEPIT, data_folder};
use self::common::workload::{Connections, Workload};
use self::common::{percentile, report};

#[derive(Parser)]
struct Flags {
    /// sqlite, memory, or the URL of an empty PostgreSQL database
    #[arg(long, default_value = "sqlite")]
    store: String,
    /// Share this many connections, instead of one for each player
    #[arg(long)]
    connections: Option<usize>,
    /// Connect anew for each game
    #[arg(long, conflicts_with = "connections")]
    reconnect: bool,
    /// Make the calls and the watches over Multiplex, on one stream for each connection
    #[arg(long, conflicts_with_all = ["reconnect", "floor"])]
    multiplex: bool,
    /// How many games are in play
    #[arg(long, default_value_t = 128)]
    games: usize,
    /// Play without tokens or a turn timer
    #[arg(long)]
    plain: bool,
    /// Measure this build of the server instead
    #[arg(long)]
    server: Option<PathBuf>,
    #[arg(long, default_value_t = 8)]
    seconds: u64,
    /// Make this many turns a second, and time each from when it was due
    #[arg(long)]
    rate: Option<u32>,
    /// Space those turns at random, and not evenly
    #[arg(long, requires = "rate")]
    random: bool,
    /// Run against a bare tonic server with no rules and no store
    #[arg(long)]
    floor: bool,
    #[arg(long, hide = true)]
    serve_floor: bool,
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let flags = Flags::parse();
    if flags.serve_floor {
        return floor::serve();
    }
    common::run(async {
        measure(&flags).await;
        if common::is_brief() {
            let flags = Flags { multiplex: true, games: 200, ..flags };
            measure(&flags).await;
            measure(&Flags {
                multiplex: false,
                floor: true,
                reconnect: true,
                rate: Some(200),
                random: true,
                ..flags
            })
            .await;
        }
    });
}

async fn measure(flags: &Flags) {
    let data = data_folder();
    let server = match flags.floor {
        true => Process::start(
            &std::env::current_exe().expect("this program"),
            &["--serve-floor".as_ref()],
        ),
        false => {
            // Two of each for a game, and as much again for those that are just ending.
            let most = (4 * flags.games).max(12_000).to_string();
            let limits = ["--max-streams", &most, "--max-connections", &most];
            let program = flags.server.as_deref().unwrap_or(SNAKEPIT.as_ref());
            Process::serve(program, &flags.store, data.path(), &limits)
        }
    };
    let workload = Workload {
        connections: match flags.connections {
            streams if flags.multiplex => Connections::Multiplexed(streams.unwrap_or(1)),
            Some(shared) => Connections::Shared(shared),
            None if flags.reconnect => Connections::NewForEachGame,
            None => Connections::OnePerPlayer,
        },
        games: flags.games,
        plain: flags.plain || flags.floor,
        rate: flags.rate,
        random: flags.random,
        ..Workload::on(server.address, flags.seconds)
    };
    if flags.rate.is_some() {
        let mut syncs = sync_times(data.path());
        println!(
            "disk sync: p50 {} ms, p99 {} ms",
            percentile(&mut syncs, 50),
            percentile(&mut syncs, 99)
        );
    }

    let mut report = report::measure(&workload, &[server], None).await;
    if flags.floor {
        report["peer"] = "floor".into();
    }
    println!("{report}");
}

/// How long this disk takes to append a page and sync it.
fn sync_times(folder: &std::path::Path) -> Vec<Duration> {
    let mut file = tempfile::tempfile_in(folder).expect("a file");
    let sync = |_| {
        let began = Instant::now();
        file.write_all(&[1; 4_096]).and_then(|()| file.sync_all()).expect("a synced write");
        began.elapsed()
    };
    (0..300).map(sync).collect()
}
