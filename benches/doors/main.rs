//! What a call of each feature costs in each protocol, made one at a time against SQLite:
//! `cargo bench --bench doors`.

mod cases;
#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod common;
mod door;

use std::time::{Duration, Instant};

use self::cases::Case;
use self::common::is_brief;
use self::common::process::{Process, cpu, data_folder};
use self::door::{Client, Door};

const DOORS: [(&str, Door); 4] =
    [("gRPC", Door::Grpc), ("gRPC-Web", Door::Web), ("JSON", Door::Json), ("TLS", Door::Tls)];
/// For each cell of the table. Linux counts CPU time in hundredths of a second.
const SPAN: Duration = Duration::from_secs(1);

/// The server's mean CPU time, and the median time that the caller waited.
async fn measure(case: &Case, client: &mut Client, server: &Process) -> String {
    let (began, before, mut times) = (Instant::now(), cpu(server.pid()), Vec::new());
    while times.len() < 2 || (began.elapsed() < SPAN && !is_brief()) {
        let mut took = Duration::ZERO;
        for call in (case.calls)(times.len()) {
            took += client.exchange(&call).await.0;
        }
        times.push(took);
    }
    times.sort_unstable();
    let used = (cpu(server.pid()) - before).div_f64(times.len() as f64);
    format!("{} / {}", used.as_micros(), times[times.len() / 2].as_micros())
}

/// Each case's name and cell, from a new server.
async fn column(door: Door) -> Vec<(&'static str, String)> {
    let (data, secrets) = (data_folder(), data_folder());
    let made = rcgen::generate_simple_self_signed(["localhost".into()]).expect("a certificate");
    let [certificate, key] = [("cert", made.cert.pem()), ("key", made.signing_key.serialize_pem())]
        .map(|(name, pem)| {
            let path = secrets.path().join(name);
            std::fs::write(&path, pem).expect("a file");
            format!("--tls-{name}={}", path.display())
        });
    let flags: &[&str] = if door == Door::Tls { &[&certificate, &key] } else { &[] };
    let server = Process::snakepit_with("sqlite", data.path(), flags);
    let mut client = Client::open(door, server.address, made.cert.der()).await;
    let mut cells = Vec::new();
    for case in cases::all(&mut client).await {
        cells.push((case.name, measure(&case, &mut client, &server).await));
    }
    cells
}

fn main() {
    let columns = DOORS.map(|(_, door)| common::run(column(door)));
    println!(
        "| the server's CPU / the caller's wait, in µs | {} |",
        DOORS.map(|it| it.0).join(" | ")
    );
    println!("|---|{}", "---|".repeat(DOORS.len()));
    for (row, (name, _)) in columns[0].iter().enumerate() {
        println!("| {name} | {} |", columns.each_ref().map(|cells| &*cells[row].1).join(" | "));
    }
}
