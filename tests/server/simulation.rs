//! Seeded runs of players, watchers, evictions, store faults and restarts on Tokio's paused
//! clock. `Load::check` then holds all that anybody was told against the guarantees.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rand::prelude::*;

use crate::support::load::Load;
use crate::support::*;

const MS: Duration = Duration::from_millis(1);

fn unreliable(seed: u64, lies: bool) -> impl FnMut() -> Fault + Send {
    let mut rng = StdRng::seed_from_u64(seed);
    move || match rng.random_range(0..100) {
        0..4 => Fault::Refuse,
        4..8 => Fault::LoseAnswer,
        8 if lies => Fault::Lie,
        // Longer than a caller waits, so the caller hangs up and retries meanwhile.
        9 => Fault::Delay(3_000 * MS),
        _ => Fault::Delay(rng.random_range(0..20) * MS),
    }
}

/// Returns how many times a game was loaded.
async fn simulate(seed: u64, lies: bool) -> usize {
    let mut rng = StdRng::seed_from_u64(seed);
    let mut server = Harness::paused().await;
    server.store.plan(unreliable(rng.random(), lies));
    let client = server.connect();
    let mut load = Load::start(Arc::new(move || client.clone()), 2, 10 * MS).await;
    let mut loads = 0;
    for _ in 0..20 {
        load.advance(rng.random_range(1..5)).await;
        for _ in 0..rng.random_range(0..10) {
            tokio::time::sleep(rng.random_range(0..8) * MS).await;
            server.evict();
        }
        if rng.random_bool(0.3) {
            loads += server.store.loads.load(SeqCst);
            server.crash(rng.random_range(0..200) * MS).await;
            server.store.plan(unreliable(rng.random(), lies));
        }
    }
    load.check().await;
    loads
}

/// `SNAKEPIT_SIMULATIONS` asks for more runs.
#[tokio::test(start_paused = true)]
async fn no_run_breaks_a_guarantee() {
    for seed in 0..std::env::var("SNAKEPIT_SIMULATIONS").map_or(4, |runs| runs.parse().unwrap()) {
        println!("seed {seed}");
        assert!(simulate(seed, false).await > 10, "games were hardly ever loaded again");
    }
}

#[tokio::test(start_paused = true)]
async fn a_planted_store_that_forgets_confirmed_writes_is_caught() {
    let failure = tokio::spawn(simulate(0, true)).await.unwrap_err().into_panic();
    let message = failure
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(failure.downcast_ref::<&str>().copied())
        .unwrap();
    assert!(
        !message.contains("gave up") && !message.contains("stopped moving"),
        "caught only by a timeout: {message}"
    );
}
