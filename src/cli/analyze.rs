//! `snakepit analyze`: a board's figures, and a chart of how long its games take.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use tonic::Code;

use super::failure::{Failure, Result, required};
use super::game::releases::check_server;
use super::remote::{Remote, ServerFlags};
use super::text::file::read_board;
use super::text::json;
use super::text::output::{eprint, plural, print};
use crate::games::ladders::board_file::BoardFile;
use crate::games::ladders::rules::{Board, BoardSetup, MAX_CELLS, Movement};
use crate::v1;

const MAX_LISTED_LINES: usize = 10;
const MAX_BARS: usize = 16;
const BAR_WIDTH: u32 = 48;
/// The chart leaves off this share of the listed games at each end.
const TAIL: f64 = 0.005;

#[derive(clap::Args)]
#[command(after_help = "Without --server, the board is analysed here and no file is written.")]
pub struct Args {
    /// A board file (a "from to" pair on each line, or JSON), or - for standard input [default: the classic board]
    file: Option<PathBuf>,
    /// The number of cells on the board [default: as the file says, or 100]
    #[arg(long, env = "SNAKEPIT_CELLS", value_name = "N", requires = "file")]
    #[arg(value_parser = clap::value_parser!(i32).range(1..=MAX_CELLS.into()))]
    cells: Option<i32>,
    /// The cell that the piece starts on
    #[arg(long, env = "SNAKEPIT_START", value_name = "CELL", default_value_t = 0)]
    start: i32,
    /// Print the figures as one line of JSON
    #[arg(long, env = "SNAKEPIT_JSON", value_parser = BoolishValueParser::new())]
    json: bool,
    #[command(flatten)]
    server: ServerFlags,
}

pub async fn run(args: Args) -> Result {
    let file = read_board(args.file.as_deref(), args.cells)?;
    let v1::CreateGameRequest {
        board_size,
        snakes,
        ladders,
        cell_count,
        rules,
        cell_capacities,
        random_board,
        ..
    } = file.request.clone();
    let start_cell = args.start;
    let request = v1::AnalyzeBoardRequest {
        board_size,
        snakes,
        ladders,
        cell_count,
        rules,
        start_cell,
        cell_capacities,
        random_board,
    };
    let analyze = async |remote: Remote| {
        check_server(&remote, &file.request).await?;
        remote.call(request).await
    };
    let found = args.server.connect_or_start(analyze).await;
    let found = found.map_err(|failure| match (failure, file.size_hint()) {
        (Failure::Status(status), Some(hint)) if status.code() == Code::InvalidArgument => {
            Failure::new(format_args!("{}. {hint}", Failure::from(status)))
        }
        (failure, _) => failure,
    })?;
    let drawn = random_board.map(|_| required(found.board.as_ref(), "random board")).transpose()?;
    let read = [summary(&file, drawn)?].into_iter().chain(skipped(&file)).chain(file.size_hint());
    let read: Vec<_> = read.map(|sentence| sentence + ".").collect();
    if args.json {
        // Standard output is the JSON alone, and a file that needs no remark gets none.
        read.iter().filter(|_| read.len() > 1).for_each(eprint);
        return print(json::write(&found)?);
    }
    let dice = file.request.rules.map_or(0, |rules| rules.dice);
    let lines = read.into_iter().chain(drawn.into_iter().flat_map(jumps));
    let lines = lines.chain([String::new()]).chain(figures(&found, dice));
    lines.chain(chart(&found.finish_on_roll)).try_for_each(print)
}

fn summary(file: &BoardFile, drawn: Option<&v1::Board>) -> Result<String> {
    let v1::CreateGameRequest { board_size, cell_count, snakes, ladders, .. } =
        file.request.clone();
    let setup = match drawn.cloned() {
        Some(v1::Board { cell_count, snakes, ladders, .. }) => {
            BoardSetup { board_size: 0, cell_count, snakes, ladders }
        }
        None => BoardSetup { board_size, cell_count, snakes, ladders },
    };
    let board = Board::new(&setup, Movement::default()).map_err(Failure::new)?;
    let snakes = board.jumps().iter().filter(|jump| jump.is_snake()).count();
    let closed = file.request.cell_capacities.values().filter(|&&room| room == 0).count();
    let closed = (closed > 0).then(|| format!(", with {} closed", plural(closed, "cell")));
    Ok(format!(
        "{} {}{}, {} and {}{}",
        match drawn {
            Some(_) => "Drew a random board of",
            None if setup == BoardSetup::default() => "The classic board has",
            None => "Read",
        },
        plural(board.last(), "cell"),
        if file.has_default_size { " (the default of --cells)" } else { "" },
        plural(snakes, "snake"),
        plural(board.jumps().len() - snakes, "ladder"),
        closed.unwrap_or_default(),
    ))
}

/// The jumps of a board that was drawn, as a JSON board file takes them.
fn jumps(board: &v1::Board) -> [String; 3] {
    let pairs = |jumps: &BTreeMap<i32, i32>| {
        Vec::from_iter(jumps.iter().map(|(from, to)| format!("[{from}, {to}]"))).join(", ")
    };
    [
        "Each run draws another. To keep this one, write in place of random_board:".to_owned(),
        format!(r#"  "snakes": [{}],"#, pairs(&board.snakes)),
        format!(r#"  "ladders": [{}]"#, pairs(&board.ladders)),
    ]
}

fn skipped(file: &BoardFile) -> Option<String> {
    let lines = &file.skipped_lines;
    let mut listed: Vec<_> = lines.iter().take(MAX_LISTED_LINES).map(i32::to_string).collect();
    listed.extend((lines.len() > listed.len()).then(|| "and more".to_owned()));
    let count = plural(lines.len(), "line");
    (!lines.is_empty()).then(|| format!("Skipped {count} with no jump: {}", listed.join(", ")))
}

fn figures(found: &v1::AnalyzeBoardResponse, dice: i32) -> Vec<String> {
    let Some(shortest) = found.min_rolls else {
        return vec![
            "This board cannot be won: no sequence of rolls reaches the last cell.".into(),
        ];
    };
    let mut sums: Vec<_> = found.shortest_game.iter().take(20).map(i32::to_string).collect();
    sums.extend((found.shortest_game.len() > sums.len()).then(|| "...".to_owned()));
    let sums = sums.join(" ") + if dice > 1 { ", each the sum of its dice" } else { "" };
    let chance = found.finish_probability();
    let rolls = |figure: Option<i32>, of_all_games: f64| match figure {
        Some(rolls) => plural(rolls, "roll"),
        None if chance < of_all_games => "never".to_owned(),
        None => format!("not known within {}", plural(found.finish_on_roll.len(), "roll")),
    };
    let expected = match found.expected_rolls {
        None => "endless, since a game can be trapped".to_owned(),
        Some(f64::INFINITY) => "over 1e308 rolls".to_owned(),
        Some(rolls) if rolls >= 1e9 => format!("{rolls:.8e} rolls"),
        Some(rolls) => {
            let decimals = 9_usize.saturating_sub(format!("{:.0}", rolls.floor()).len());
            format!("{rolls:.decimals$} rolls")
        }
    };
    let finishing = match chance {
        1.0.. => "certain".to_owned(),
        0.999_999.. => "over 99.9999%, but not certain".to_owned(),
        0.000_1.. => format!("{:.4}%", chance * 100.0),
        ..=f64::MIN_POSITIVE => "under 1e-307".to_owned(),
        _ => format!("{chance:.3e}"),
    };
    [
        ("Chance of finishing", finishing),
        ("Shortest game", format!("{} ({sums})", plural(shortest, "roll"))),
        ("Expected length", expected),
        ("Most likely length", rolls(found.most_likely_rolls, 0.0)),
        ("Half are over by", rolls(found.median_rolls, 0.5)),
        ("95% are over by", rolls(found.p95_rolls, 0.95)),
    ]
    .map(|(name, figure)| format!("{name:<21}{figure}"))
    .into()
}

/// Bars of equal spans of rolls, each with its share of all games.
fn chart(chances: &[f64]) -> Vec<String> {
    let listed: f64 = chances.iter().sum();
    if listed < 0.001 {
        return Vec::new();
    }
    let rolls_until = |share: f64| {
        let mut over = 0.0;
        let before = chances.iter().take_while(|&&chance| {
            over += chance;
            over < share * listed
        });
        before.count()
    };
    let (first, last) = (rolls_until(TAIL), rolls_until(1.0 - TAIL));
    let spans = (0..5).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    let span = spans
        .into_iter()
        .find(|span| (last / span).saturating_sub(first / span) < MAX_BARS)
        .unwrap_or(1);
    let bars: Vec<(usize, f64)> =
        (chances.chunks(span).map(|rolls| rolls.iter().sum()).enumerate())
            .take(last / span + 1)
            .skip(first / span)
            .collect();
    let tallest = bars.iter().map(|&(_, share)| share).fold(0.0, f64::max);

    let mut lines = vec![String::new(), format!("{:>11}   games", "rolls")];
    for (i, share) in bars {
        let (from, to) = (i * span + 1, (i + 1) * span);
        let rolls = if span == 1 { from.to_string() } else { format!("{from}-{to}") };
        let filled =
            (0..BAR_WIDTH).filter(|&x| f64::from(x) + 0.5 < share / tallest * f64::from(BAR_WIDTH));
        let line = format!("{rolls:>11}  {:>5.1}%  {}", share * 100.0, "█".repeat(filled.count()));
        lines.push(line.trim_end().to_owned());
    }
    lines
}
