use std::sync::Arc;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use tokio::time::sleep;

use super::*;

struct Divider;

impl Writer for Divider {
    type Write = u8;
    type Written = u8;

    fn is_urgent(_: &u8) -> bool {
        false
    }

    async fn commit(&mut self, batch: &mut Vec<u8>) -> Result<Vec<u8>, StoreError> {
        Ok(batch.iter().map(|divisor| 6 / divisor).collect())
    }
}

#[tokio::test]
async fn a_batch_that_panics_says_so_and_the_next_is_written() {
    let batches = Batches::start(Divider, Histogram::new([1.0]));
    assert_eq!(batches.write(0).await, Err(StoreError::Panicked));
    assert_eq!(batches.write(2).await, Ok(3));
}

const SYNC: Duration = Duration::from_millis(1);

/// A write is whether it is urgent, and gives the size of its batch.
struct Disk;

impl Writer for Disk {
    type Write = bool;
    type Written = usize;

    fn is_urgent(write: &bool) -> bool {
        *write
    }

    async fn commit(&mut self, batch: &mut Vec<bool>) -> Result<Vec<usize>, StoreError> {
        sleep(SYNC).await;
        Ok(vec![batch.len(); batch.len()])
    }
}

fn disk() -> Arc<Batches<Disk>> {
    Arc::new(Batches::start(Disk, Histogram::new([1.0])))
}

/// How long a write took on the paused clock, and the size of its batch.
async fn timed(disk: &Batches<Disk>, is_urgent: bool) -> (Duration, usize) {
    let began = Instant::now();
    let size = disk.write(is_urgent).await.unwrap();
    (began.elapsed(), size)
}

/// That many writes in two seconds, none of which waits for another.
async fn crowd(disk: &Batches<Disk>, writes: usize) -> Vec<(Duration, usize)> {
    let mut random = StdRng::seed_from_u64(1);
    let write = async |delay| {
        sleep(Duration::from_millis(delay)).await;
        timed(disk, false).await
    };
    join_all((0..writes).map(|_| random.random_range(0..2_000)).map(write)).await
}

async fn one_after_another(disk: &Batches<Disk>, count: usize) -> Vec<Duration> {
    let mut times = Vec::new();
    for _ in 0..count {
        times.push(timed(disk, false).await.0);
    }
    times
}

#[tokio::test(start_paused = true)]
async fn a_crowd_shares_syncs_and_nobody_in_it_waits_long() {
    let writes = crowd(&disk(), 4_000).await;
    let syncs: f64 = writes.iter().map(|&(_, size)| 1.0 / size as f64).sum();
    assert!(syncs < 650.0, "{syncs} syncs, where a wait-free disk makes about 1,700");
    assert!(writes.iter().all(|&(took, _)| took <= Duration::from_millis(6)));
}

#[tokio::test(start_paused = true)]
async fn a_lone_caller_never_waits_and_soon_stops_once_a_crowd_has_gone() {
    let disk = disk();
    assert_eq!(one_after_another(&disk, 500).await, [SYNC; 500]);
    crowd(&disk, 4_000).await;
    assert_eq!(one_after_another(&disk, 540).await[40..], [SYNC; 500]);
}

#[tokio::test(start_paused = true)]
async fn callers_who_write_again_as_soon_as_they_are_answered_are_hardly_slowed() {
    for callers in [2, 8, 24, 100] {
        let (disk, began) = (disk(), Instant::now());
        let caller = async |number: u64| {
            for _ in 0..20 {
                // Out of step with the others, so that its writes come while theirs are synced.
                sleep(SYNC * (number % 2) as u32).await;
                one_after_another(&disk, 50).await;
            }
        };
        join_all((0..callers).map(caller)).await;
        assert!(began.elapsed() < SYNC * 1_100, "{callers}: {:?}", began.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn an_urgent_write_in_a_crowd_waits_only_for_the_sync_under_way() {
    for writes in [4_000, 20_000] {
        let disk = disk();
        let ticking = async {
            for _ in 0..100 {
                sleep(Duration::from_millis(17)).await;
                assert!(timed(&disk, true).await.0 <= 2 * SYNC, "among {writes}");
            }
        };
        tokio::join!(crowd(&disk, writes), ticking);
    }
}
