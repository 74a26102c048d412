//! What the server's benchmarks share: the binary on a core of its own, and a light client.

pub mod client;
pub mod multiplex;
pub mod process;
pub mod report;
pub mod table;
#[allow(dead_code, reason = "not every benchmark has targets")]
pub mod targets;
pub mod workload;

use std::time::Duration;

/// The server's allocator, so that the floor has it too.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Without `--bench`, as under `cargo test --benches`, a benchmark only shows that it runs.
pub fn is_brief() -> bool {
    !std::env::args().any(|argument| argument == "--bench")
}

/// Pins this process to the second core, and runs `work` on one thread.
pub fn run<T>(work: impl Future<Output = T>) -> T {
    process::pin_self();
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime");
    runtime.block_on(work)
}

/// In milliseconds. It sorts `samples`.
pub fn percentile(samples: &mut [Duration], percent: usize) -> f64 {
    samples.sort_unstable();
    let sample = samples.get((samples.len() * percent / 100).min(samples.len().saturating_sub(1)));
    round(sample.expect("nothing was measured").as_secs_f64() * 1e3, 2)
}

pub fn round(value: f64, digits: i32) -> f64 {
    (value * 10_f64.powi(digits)).round() / 10_f64.powi(digits)
}
