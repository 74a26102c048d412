//! What a turn costs the server. The last line printed is JSON.

#[path = "../common/mod.rs"]
mod common;
mod floor;

use std::io::Write;
use std::time::{Duration, Instant};

use clap::Parser;
use serde_json::json;

use self::common::process::{Process, cpu, cpu_of_family, data_folder};
use self::common::workload::{Connections, Workload};
use self::common::{percentile, round};

#[derive(Parser)]
struct Flags {
    /// sqlite, memory, or the URL of an empty PostgreSQL database
    #[arg(long, default_value = "sqlite")]
    store: String,
    /// Share this many connections to each server, instead of one for each player
    #[arg(long)]
    connections: Option<usize>,
    /// Connect anew for each game
    #[arg(long, conflicts_with = "connections")]
    reconnect: bool,
    #[arg(long, default_value_t = 8)]
    seconds: u64,
    /// Make this many turns a second, and time each from when it was due
    #[arg(long)]
    rate: Option<u32>,
    /// Run against a bare tonic server with no rules and no store
    #[arg(long)]
    floor: bool,
    /// With PostgreSQL: how many servers share the first core
    #[arg(long, default_value_t = 1)]
    servers: usize,
    /// With several servers: play each game at a server that does not own it
    #[arg(long)]
    forward: bool,
    /// With PostgreSQL on this machine: its main process, to measure its CPU
    #[arg(long)]
    database_pid: Option<u32>,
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
            measure(&Flags { floor: true, reconnect: true, rate: Some(200), ..flags }).await;
        }
    });
}

async fn measure(flags: &Flags) {
    let data = data_folder();
    let start = |_| match flags.floor {
        true => Process::start(
            &std::env::current_exe().expect("this program"),
            &["--serve-floor".as_ref()],
        ),
        false => Process::snakepit(&flags.store, data.path()),
    };
    let servers: Vec<Process> = (0..flags.servers).map(start).collect();
    let workload = Workload {
        servers: servers.iter().map(|server| server.address).collect(),
        play_elsewhere: flags.forward,
        connections: match flags.connections {
            Some(shared) => Connections::Shared(shared),
            None if flags.reconnect => Connections::NewForEachGame,
            None => Connections::OnePerPlayer,
        },
        rate: flags.rate,
        ..Workload::on(servers[0].address, flags.seconds)
    };
    if flags.rate.is_some() {
        let mut syncs = sync_times(data.path());
        println!(
            "disk sync: p50 {} ms, p99 {} ms",
            percentile(&mut syncs, 50),
            percentile(&mut syncs, 99)
        );
    }

    let epoch = Instant::now();
    let sample = || -> [Duration; 4] {
        let database = flags.database_pid.map(cpu_of_family).unwrap_or_default();
        [
            epoch.elapsed(),
            servers.iter().map(|server| cpu(server.pid())).sum(),
            cpu(std::process::id()),
            database,
        ]
    };
    let (mut turns, before, after) = workload.run(sample).await;
    let [wall, server, client, database] =
        [0, 1, 2, 3].map(|i| after[i].saturating_sub(before[i]).as_secs_f64());
    let per_turn = |seconds: f64| round(seconds * 1e6 / turns.len() as f64, 1);
    let mut report = json!({
        "peer": if flags.floor { "floor" } else { "snakepit" },
        "version": env!("CARGO_PKG_VERSION"),
        "turns_per_s": (turns.len() as f64 / wall) as u64,
        "server_cpu_us_per_turn": per_turn(server),
        "server_cpu_share": round(server / wall, 2),
        "rss_mb": (servers.iter().map(|server| server.memory("VmRSS")).sum::<f64>() / 1024.0).round() as u64,
        "client_cpu_share": round(client / wall, 2),
    });
    if flags.database_pid.is_some() {
        report["database_cpu_us_per_turn"] = per_turn(database).into();
    }
    report["p50_ms"] = percentile(&mut turns, 50).into();
    report["p99_ms"] = percentile(&mut turns, 99).into();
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
