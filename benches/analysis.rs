//! Times the analysis of the hardest legal boards: `cargo bench --bench analysis`.
//!
//! Without `--bench`, as under `cargo test`, the boards are a hundredth of the size.

use std::error::Error;
use std::time::Instant;

use snakepit::internals::games::ladders::rules::{
    Board, BoardSetup, Cell, Movement, Overshoot, analyze,
};

type Jumps = Vec<(i32, i32)>;

/// Each is a name, whether jumps chain, and the jumps: one for every ten cells at most.
fn boards(cells: i32) -> Vec<(&'static str, bool, Jumps)> {
    let jumps = cells / 10;
    // Every tail lies below every mouth, so the rows are at their widest for most of the board.
    let snakes = move |count: i32| (0..count).map(move |i| (cells - 10 - 2 * i, 2 * i + 1));
    // Every ladder passes every tail, so each tail is substituted into each ladder's row.
    let crossed = |ladders: i32| -> Jumps {
        let high = snakes(jumps - ladders).map(|(from, to)| (from, to + 2 * ladders + 6));
        high.chain((0..ladders).map(|i| (2 * i + 1, cells / 2 + 3 * i))).collect()
    };
    let pit = (1..=6).map(|i| (cells * 3 / 4 + i, cells * 3 / 4));
    let over_pit = (cells * 3 / 4 - 1, cells * 3 / 4 + 7);
    let chain = (0..jumps).map(|i| (cells - 10 - 8 * i, cells - 18 - 8 * i));
    let uphill = (0..jumps).map(|i| (cells - 10 - i, cells - 15 - i));
    let scattered = (1..=jumps).map(|i| (i * 10 - 5, (i * 7919 % jumps) * 10));
    vec![
        ("no jumps", false, Vec::new()),
        ("long snakes", false, snakes(jumps).collect()),
        ("long snakes and a trap", false, snakes(jumps - 7).chain(pit).chain([over_pit]).collect()),
        ("a third ladders, crossing the snakes", false, crossed(jumps / 3)),
        ("half ladders, crossing the snakes", true, crossed(jumps / 2)),
        ("one chain of snakes", true, chain.collect()),
        ("uphill all the way", false, uphill.collect()),
        ("scattered", true, scattered.collect()),
    ]
}

fn main() -> Result<(), Box<dyn Error>> {
    let cells = if std::env::args().any(|arg| arg == "--bench") { 10_000 } else { 100 };
    for (name, chain_jumps, jumps) in boards(cells) {
        let (snakes, ladders) = jumps.into_iter().partition(|(from, to)| to < from);
        let movement =
            Movement { overshoot: Overshoot::Bounce, chain_jumps, ..Movement::default() };
        let setup = BoardSetup { board_size: 0, cell_count: cells, snakes, ladders };
        let board = Board::new(&setup, movement)?;
        let began = Instant::now();
        let found = analyze(&board, movement, Cell::START, &[]);
        println!(
            "{name:<38} {:>6.3} s  chance {:.3e}, {:.3e} rolls expected, {} listed",
            began.elapsed().as_secs_f64(),
            found.finish_probability,
            found.expected_rolls.unwrap_or(f64::INFINITY),
            found.finish_on_roll.len(),
        );
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }
    Ok(())
}
