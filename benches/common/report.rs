//! Running the workload, and saying what a turn cost, with the keys that the peers' benchmark uses.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::process::{Process, cpu, family, written};
use super::workload::Workload;
use super::{percentile, round};

/// `database` is the main process of a PostgreSQL on this machine.
pub async fn measure(workload: &Workload, servers: &[Process], database: Option<u32>) -> Value {
    let epoch = Instant::now();
    let sample = || -> [f64; 5] {
        let (servers, database) = (
            Vec::from_iter(servers.iter().map(Process::pid)),
            database.map(family).unwrap_or_default(),
        );
        let cpu_of = |pids: &[u32]| pids.iter().copied().map(cpu).sum::<Duration>().as_secs_f64();
        let bytes: u64 = servers.iter().chain(&database).copied().map(written).sum();
        [
            epoch.elapsed().as_secs_f64(),
            cpu_of(&servers),
            cpu_of(&[std::process::id()]),
            cpu_of(&database),
            bytes as f64,
        ]
    };
    let (mut turns, before, after) = workload.run(sample).await;
    let [wall, server, client, stored, bytes] = std::array::from_fn(|i| after[i] - before[i]);
    let per_turn = |seconds: f64| round(seconds * 1e6 / turns.len() as f64, 1);
    let mut report = json!({
        "peer": "snakepit",
        "version": env!("CARGO_PKG_VERSION"),
        "games": workload.games,
        "turns_per_s": (turns.len() as f64 / wall) as u64,
        "server_cpu_us_per_turn": per_turn(server),
        "disk_bytes_per_turn": (bytes / turns.len() as f64) as u64,
        "server_cpu_share": round(server / wall, 2),
        "rss_mb": (servers.iter().map(|server| server.memory("VmRSS")).sum::<f64>() / 1024.0).round() as u64,
        "client_cpu_share": round(client / wall, 2),
    });
    if database.is_some() {
        report["database_cpu_us_per_turn"] = per_turn(stored).into();
    }
    report["p50_ms"] = percentile(&mut turns, 50).into();
    report["p99_ms"] = percentile(&mut turns, 99).into();
    report
}
