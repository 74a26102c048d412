//! The fuzz targets, on seeded mutations of inputs that they accept.

use std::path::Path;

use rand::prelude::*;

#[path = "../fuzz/src/lib.rs"]
mod targets;

fn mutate(bytes: &mut Vec<u8>, rng: &mut StdRng) {
    let at = rng.random_range(0..bytes.len().max(1));
    match (rng.random_range(0..10), bytes.get_mut(at)) {
        (0..4, Some(byte)) => {
            *byte = *[0, 1, 2, 3, 6, 100, 127, 255, byte.wrapping_add(1)].choose(rng).unwrap()
        }
        (4..7, Some(byte)) => *byte ^= 1 << rng.random_range(0..8),
        (7, Some(_)) => drop(bytes.drain(at..rng.random_range(at..=bytes.len()))),
        (8, Some(_)) => bytes.extend_from_within(at..rng.random_range(at..=bytes.len())),
        _ => drop(bytes.splice(at..at, [0xff, 0xff, 0xff, 0xff, 0x07])),
    }
}

/// With `SNAKEPIT_FUZZ_CORPUS` set, the samples are also written there, for cargo-fuzz to start from.
fn fuzz(name: &str, target: fn(&[u8]) -> bool, samples: Vec<Vec<u8>>) {
    let mut rng = StdRng::seed_from_u64(7);
    for (i, sample) in samples.into_iter().enumerate() {
        assert!(target(&sample), "{name} refuses sample {i}");
        if let Some(corpus) = std::env::var_os("SNAKEPIT_FUZZ_CORPUS") {
            let folder = Path::new(&corpus).join(name);
            std::fs::create_dir_all(&folder)
                .and_then(|()| std::fs::write(folder.join(format!("sample-{i}")), &sample))
                .unwrap();
        }
        let accepted = (0..3_000).filter(|_| {
            let mut bytes = sample.clone();
            (0..rng.random_range(1..4)).for_each(|_| mutate(&mut bytes, &mut rng));
            target(&bytes)
        });
        assert!(
            (10..2_990).contains(&accepted.count()),
            "mutations of {name} sample {i} all fare alike"
        );
    }
}

#[test]
fn no_request_panics() {
    fuzz("request", targets::request, targets::request_samples());
}

#[test]
fn no_stored_record_panics() {
    fuzz("records", targets::records, targets::record_samples());
}

#[test]
fn no_board_file_panics() {
    fuzz("board_file", targets::board_file, targets::board_file_samples());
}

#[test]
fn no_multiplexed_stream_panics_or_is_misread() {
    fuzz("multiplex", targets::multiplex, targets::multiplex_samples());
}
