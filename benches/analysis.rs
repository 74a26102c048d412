//! Times random boards, and the analysis of the hardest legal boards: `cargo bench --bench analysis`.
//!
//! Without `--bench`, as under `cargo test`, the boards are small and no time is a target.

use std::error::Error;
use std::time::{Duration, Instant};

use snakepit::internals::common::draws::Seed;
use snakepit::internals::common::violations::Violations;
use snakepit::internals::games::ladders::rules::{
    Board, BoardSetup, Cell, Movement, Overshoot, RandomBoard, RandomBoardSetup, ThirdSix, analyze,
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
    // Four dice cannot pass 24 snakes in a row.
    let wall = 24.min(jumps - 4);
    let pit = (1..=wall).map(|i| (cells * 3 / 4 + i, cells * 3 / 4));
    let over_pit = (cells * 3 / 4 - 1, cells * 3 / 4 + wall + 1);
    let chain = (0..jumps).map(|i| (cells - 10 - 8 * i, cells - 18 - 8 * i));
    let uphill = (0..jumps).map(|i| (cells - 10 - i, cells - 15 - i));
    let scattered = (1..=jumps).map(|i| (i * 10 - 5, (i * 7919 % jumps) * 10));
    // Spread out, no two jumps share the states that follow a six.
    let spread = |ladders: i32| -> Jumps {
        let (snakes, quarter) = (jumps - ladders, cells / 4);
        let snake = |i| (cells - 10 - i * quarter / (snakes + 4), quarter + i * quarter / snakes);
        let ladder = |i| (1 + i * (quarter - 1) / ladders, 2 * quarter + i * quarter / ladders);
        (0..snakes).map(snake).chain((0..ladders).map(ladder)).collect()
    };
    vec![
        ("no jumps", false, Vec::new()),
        ("long snakes", false, snakes(jumps).collect()),
        (
            "long snakes and a trap",
            false,
            snakes(jumps - wall - 1).chain(pit).chain([over_pit]).collect(),
        ),
        ("a third ladders, crossing the snakes", false, crossed(jumps / 3)),
        ("half ladders, crossing the snakes", true, crossed(jumps / 2)),
        ("crossing, and spread out", false, spread(jumps / 3)),
        ("one chain of snakes", true, chain.collect()),
        ("uphill all the way", false, uphill.collect()),
        ("scattered", true, scattered.collect()),
    ]
}

/// One die, and then four with each rule for the third six.
fn mixes() -> [(&'static str, Movement); 4] {
    let plain = Movement::default();
    let four = |rule| Movement { dice: Some(4), third_six: Some(rule), ..plain };
    [
        ("1 die", plain),
        ("4 dice, stay", four(ThirdSix::Stay)),
        ("4 dice, undo", four(ThirdSix::Undo)),
        ("4 dice, to start", four(ThirdSix::ToStart)),
    ]
}

fn wanted(cell_count: i32, expected_rolls: i32) -> Result<RandomBoard, Violations> {
    let mut violations = Violations::default();
    let setup = RandomBoardSetup { expected_rolls, ..RandomBoardSetup::default() };
    let mut board = BoardSetup { cell_count, ..BoardSetup::default() };
    let wanted = RandomBoard::new(setup, &mut board, &mut violations);
    violations.or_some(wanted)
}

struct Run {
    is_full: bool,
    missed: Vec<String>,
}

impl Run {
    fn report(&mut self, what: String, took: Duration, target: Duration, remark: &str) {
        println!("{what:<58} {:>9.3} ms  {remark}", took.as_secs_f64() * 1e3);
        self.missed.extend((self.is_full && took >= target).then_some(what));
    }

    /// Each figure is the time within which 19 draws in 20 were done.
    fn random_boards(&mut self) -> Result<(), Box<dyn Error>> {
        let [plain, _, undo, _] = mixes();
        let lengths = [(plain, &[0, 10, 20, 40, 100, 1_000][..]), (undo, &[0, 12, 20, 40])];
        for ((mix, movement), lengths) in lengths {
            for &length in lengths {
                let (wanted, mut times) = (wanted(100, length)?, Vec::new());
                for seed in 0..if self.is_full { 100 } else { 1 } {
                    let began = Instant::now();
                    wanted.draw(&Seed::new(format!("bench {seed}"), true), movement, &[])?;
                    times.push(began.elapsed());
                }
                times.sort();
                let what = format!("random board, expected_rolls {length}; {mix}");
                let target = Duration::from_millis(if length == 0 { 1 } else { 50 });
                let median = format!("median {:.2?}", times[times.len() / 2]);
                self.report(what, times[times.len() * 19 / 20], target, &median);
            }
        }
        Ok(())
    }

    fn refusals(&mut self) -> Result<(), Box<dyn Error>> {
        let full = [(100, 1), (100, i32::MAX), (400, 1), (10_000, 0)];
        for &(cells, length) in if self.is_full { &full[..] } else { &[(10, 1)] } {
            // With no length to miss, a board is refused only if closed cells bar its finish.
            let wall = (cells - 30..cells).filter(|_| length == 0).map(u16::try_from);
            let closed = wall.map(|cell| cell.map(Cell)).collect::<Result<Vec<_>, _>>()?;
            for (mix, movement) in mixes() {
                let began = Instant::now();
                let drawn =
                    wanted(cells, length)?.draw(&Seed::new("bench", true), movement, &closed);
                let what = format!("refusal, {cells} cells, {length} rolls; {mix}");
                self.report(what, began.elapsed(), Duration::from_secs(1), "");
                drawn.err().ok_or("a board was found")?;
            }
        }
        Ok(())
    }

    fn analyses(&mut self) -> Result<(), Box<dyn Error>> {
        let cells = if self.is_full { 10_000 } else { 100 };
        let drawn = wanted(cells, 0)?.draw(&Seed::new("bench", true), Movement::default(), &[])?;
        let drawn = drawn.jumps().iter().map(|jump| (jump.from.0.into(), jump.to.0.into()));
        let random = ("a random board", false, drawn.collect());
        for (name, chain_jumps, jumps) in boards(cells).into_iter().chain([random]) {
            let (snakes, ladders) = jumps.into_iter().partition(|(from, to)| to < from);
            let setup = BoardSetup { board_size: 0, cell_count: cells, snakes, ladders };
            for (mix, movement) in mixes() {
                let movement = Movement { overshoot: Overshoot::Bounce, chain_jumps, ..movement };
                let board = Board::new(&setup, movement)?;
                let began = Instant::now();
                let found = analyze(&board, movement, Cell::START, &[]);
                let remark = format!(
                    "chance {:.3e}, {:.3e} rolls expected, {} listed",
                    found.finish_probability,
                    found.expected_rolls.unwrap_or(f64::INFINITY),
                    found.finish_on_roll.len(),
                );
                self.report(
                    format!("{name}; {mix}"),
                    began.elapsed(),
                    Duration::from_secs(5),
                    &remark,
                );
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut run = Run { is_full: std::env::args().any(|arg| arg == "--bench"), missed: Vec::new() };
    run.random_boards()?;
    run.refusals()?;
    run.analyses()?;
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    if let Some(peak) = status.lines().find_map(|line| line.strip_prefix("VmHWM:")) {
        println!("peak memory: {}", peak.trim());
    }
    assert!(run.missed.is_empty(), "targets were missed: {:?}", run.missed);
    Ok(())
}
