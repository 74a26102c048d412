//! How many ticks `FILL_BOARD` takes to fill a square board.
//!
//! `cargo bench --bench fill_board -- [--seeds N] [--size S]`

use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use snakepit::internals::common::draws::Seed;
use snakepit::internals::games::snake::rules::{
    Autopilot, End, Game, Progress, Settings, SettingsSetup, Status, World,
};

const USAGE: &str = "usage: cargo bench --bench fill_board -- [--seeds N] [--size S]";

struct Options {
    seeds: u16,
    size: u16,
}

fn main() -> ExitCode {
    match options().and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("fill_board: {error}");
            ExitCode::FAILURE
        }
    }
}

/// Without `--bench` this is a brief run under `cargo test`, whose own arguments are let pass.
fn options() -> Result<Options, String> {
    let measuring = std::env::args().any(|argument| argument == "--bench");
    let mut options =
        if measuring { Options { seeds: 100, size: 30 } } else { Options { seeds: 2, size: 8 } };
    let mut arguments = std::env::args().skip(1);
    while let Some(flag) = arguments.next() {
        let option = match flag.as_str() {
            "--seeds" => &mut options.seeds,
            "--size" => &mut options.size,
            _ if flag == "--bench" || !measuring => continue,
            _ => return Err(format!("unknown argument {flag:?}\n{USAGE}")),
        };
        *option = (arguments.next().and_then(|value| value.parse().ok()))
            .filter(|&value| value > 0)
            .ok_or_else(|| format!("{flag} needs a whole number from 1 to 65535\n{USAGE}"))?;
    }
    Ok(options)
}

fn run(Options { seeds, size }: Options) -> Result<(), String> {
    let setup = SettingsSetup {
        rows: size.into(),
        columns: size.into(),
        autopilot: Autopilot::FillBoard,
        ..SettingsSetup::default()
    };
    let settings = Settings::new("settings", setup)
        .map(Arc::new)
        .map_err(|faults| format!("--size {size}: {faults}"))?;

    let started = Instant::now();
    let games: Vec<Progress> =
        (1..=seeds).map(|seed| play(&settings, seed)).collect::<Result<_, _>>()?;
    let seconds = started.elapsed().as_secs_f64();

    let count = f64::from(seeds);
    let ticks = || games.iter().map(|game| game.tick);
    let mean = ticks().map(f64::from).sum::<f64>() / count;
    let squares: f64 = ticks().map(|ticks| (f64::from(ticks) - mean).powi(2)).sum();
    println!("FILL_BOARD filled {size} x {size} with each of the seeds 1 to {seeds}");
    println!("mean ticks      {mean:.0}");
    if seeds > 1 {
        println!("standard error  {:.0}", (squares / (count - 1.0) / count).sqrt());
    }
    println!("min ticks       {}", ticks().min().unwrap_or(0));
    println!("max ticks       {}", ticks().max().unwrap_or(0));
    println!("max turns       {}", games.iter().map(|game| game.inputs_taken).max().unwrap_or(0));
    println!("seconds a game  {:.3}", seconds / count);
    Ok(())
}

fn play(settings: &Arc<Settings>, seed: u16) -> Result<Progress, String> {
    let world = World::new(Arc::clone(settings), Seed::new(seed.to_string(), true));
    let mut game = Game::new(world, Status::Running, [].into());
    let mut inputs = Vec::new();
    while game.tick(&mut inputs).is_some() {}
    match game.world.progress() {
        last if last.end == Some(End::BoardFull) => Ok(last.clone()),
        Progress { end, tick, .. } => Err(format!("seed {seed} ended in {end:?} on tick {tick}")),
    }
}
